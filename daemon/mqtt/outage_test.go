package mqtt

import (
	"errors"
	"fmt"
	"image"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"snowface/daemon/presence"
	"snowface/internal/mqtttest"
	"snowface/internal/testkit"
)

// subscribeFirst restarts the broker, and subscribes before the client returns.
func subscribeFirst(r *rig, broker *mqtttest.Broker, filter string) *mqtttest.Subscriber {
	config := settings(broker)
	nowhere := config
	nowhere.Broker = ""
	r.Reconfigure(nowhere)
	testkit.Until(r.t, "the client idle", func() bool { return r.Status().Broker == "" })
	broker.Restart()
	seen := broker.Subscribe(filter)
	r.Reconfigure(config)
	return seen
}

func TestABrokerAbsentAtBootIsLoggedOnceAndGetsTheNewestState(t *testing.T) {
	broker := mqtttest.Start(t)
	broker.Kill()
	r := newRig(t, settings(broker), patient)
	r.Update(room(1), healthy)
	r.logged.Await(t, "connection refused")
	r.Update(room(0), healthy)
	for attempts, last := 0, r.Status().Err; attempts < 3; {
		testkit.Until(r.t, "another attempt", func() bool { return !errors.Is(r.Status().Err, last) })
		attempts, last = attempts+1, r.Status().Err
	}
	if status := r.Status(); status.Connected || strings.Count(r.logged.String(), "\n") != 1 {
		t.Errorf("status %+v; log:\n%s", status, r.logged.String())
	}
	broker.Restart()
	broker.AwaitRetained(map[string]string{hall + "status": online, hall + "presence": off})
}

func TestOfflineEventsKeepTheirOrderAndOverflowIsCounted(t *testing.T) {
	broker := mqtttest.Start(t)
	broker.Kill()
	r := newRig(t, settings(broker), patient)
	r.Update(room(0), healthy)
	const extra = 25
	for track := range maxQueuedEvents + extra {
		r.Event(arrival(track))
	}
	if status := r.Status(); status.QueuedEvents != maxQueuedEvents || status.DroppedEvents != extra {
		t.Errorf("status %+v", status)
	}
	seen := subscribeFirst(r, broker, hall+"#")
	for want := extra; want < maxQueuedEvents+extra; want++ {
		if got := decode[presence.Event](t, seen.Next(hall+"event").Payload).Track; got != want {
			t.Fatalf("event %d came in place of %d", got, want)
		}
	}
	if got := decode[stats](t, seen.Next(hall+"stats").Payload); got.DroppedEvents != extra {
		t.Errorf("stats %+v", got)
	}
	r.logged.Await(t, "events=25")
	testkit.Until(r.t, "an empty queue", func() bool { return r.Status().QueuedEvents == 0 })
}

// age makes the queued events older than any limit.
func (r *rig) age() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range r.events.queue {
		r.events.queue[i].raised = time.Now().Add(-2 * patient.fresh)
	}
}

func TestAStaleArrivalNeverReachesHomeAssistant(t *testing.T) {
	broker := mqtttest.Start(t)
	broker.Kill()
	r := newRig(t, settings(broker), patient)
	r.Update(room(1), healthy)
	r.Event(arrival(1))
	r.age()
	seen := subscribeFirst(r, broker, "#")
	seen.Next(hall + "event")
	departure := arrival(1)
	departure.Type = presence.Left
	r.Event(departure)
	r.Event(arrival(2))
	entity := decode[announcement](t, seen.Next(hallDiscovery).Payload).Components["arrival"]
	if got := decode[presence.Event](t, seen.Next(entity.StateTopic).Payload); got.Track != 2 {
		t.Errorf("the event entity got %+v", got)
	}
}

func TestAnArrivalHeldUpInAStalledBrokerIsStaleToo(t *testing.T) {
	broker := mqtttest.Start(t)
	seen := broker.Subscribe(hall + "#")
	strict := patient
	strict.fresh = 20 * time.Millisecond
	r := newRig(t, settings(broker), strict)
	r.Update(room(1), healthy)
	seen.Await(hall+"status", online)
	broker.Freeze()
	r.Event(arrival(1))
	time.Sleep(2 * strict.fresh) // only needs to be at least this long
	broker.Thaw()
	r.Close()
	seen.Await(hall+"status", offline)
	if events, arrivals := seen.Payloads(hall+"event"), seen.Payloads(hall+"arrival"); len(events) != 1 || len(arrivals) != 0 {
		t.Errorf("events %q, arrivals %q", events, arrivals)
	}
}

func TestAStalledBrokerHoldsUpNothingAndGrowsNothing(t *testing.T) {
	broker := mqtttest.Start(t)
	config := settings(broker)
	config.Snapshot = true
	r := running(t, broker, config, 0)
	broker.Freeze()
	before := heapInUse()
	frame := image.NewGray(image.Rect(0, 0, 64, 48))
	for i := range 20000 { // this loop would hang if any call waited for the broker
		r.Update(room(i%5), healthy)
		r.Event(arrival(i))
		r.Snapshot(frame)
		runtime.Gosched()
	}
	if grown := heapInUse() - before; grown > 1<<20 {
		t.Errorf("the heap grew by %d kB", grown>>10)
	}
	broker.Thaw()
	broker.AwaitRetained(map[string]string{hall + "count": "4", hall + "presence": on})
}

func TestAStalledBrokerIsGivenUpAndNamed(t *testing.T) {
	broker := mqtttest.Start(t)
	hasty := patient
	hasty.answer = time.Second
	r := newRig(t, settings(broker), hasty)
	r.awaitConnected()
	broker.Freeze()
	r.Update(room(1), healthy)
	r.Event(arrival(1))
	testkit.Until(r.t, "the connection given up", func() bool { return !r.Status().Connected })
	r.logged.Await(t, errStalled.Error())
	if status := r.Status(); status.QueuedEvents != 1 {
		t.Errorf("status %+v", status)
	}
	broker.Thaw()
	testkit.Until(r.t, "the event delivered", func() bool { return r.Status().QueuedEvents == 0 })
	broker.AwaitRetained(map[string]string{hall + "status": online, hall + "presence": on})
}

func TestCloseGivesUpOnAStalledBrokerAndTheWillSpeaks(t *testing.T) {
	broker := mqtttest.Start(t)
	hasty := patient
	hasty.goodbye = 10 * time.Millisecond
	r := newRig(t, settings(broker), hasty)
	r.Update(room(1), healthy)
	broker.AwaitRetained(map[string]string{hall + "status": online})
	broker.Freeze()
	r.Event(arrival(1))
	r.Close()
	r.logged.Await(t, "not delivered to the broker\" events=1")
	broker.Thaw()
	broker.AwaitRetained(map[string]string{hall + "status": offline})
}

func heapInUse() int64 {
	runtime.GC()
	runtime.GC() // the first only empties pools
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return int64(memory.HeapAlloc)
}

// noCallLeftBehind is false for a few seconds after a kill that came during a publish.
func noCallLeftBehind() bool {
	time.Sleep(20 * time.Millisecond) // stack dumps are dear
	stacks := make([]byte, 1<<18)
	return !strings.Contains(string(stacks[:runtime.Stack(stacks, true)]), "(*link).request")
}

func descriptors(t *testing.T) int {
	entries, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		t.Fatal(err)
	}
	return len(entries)
}

func TestAHundredBrokerKills(t *testing.T) {
	broker := mqtttest.Start(t)
	r := running(t, broker, settings(broker), 0, "door")
	var heap int64
	var goroutines, files int
	for kill := 1; kill <= 100; kill++ {
		r.Update(room(3, "door"), healthy) // on its way when the broker dies
		r.Event(arrival(kill))
		broker.Kill()
		r.Update(room(kill%3, "door"), healthy)
		broker.Restart()
		count, present := strconv.Itoa(kill%3), choose(kill%3 > 0, on, off)
		broker.AwaitRetained(map[string]string{
			hall + "status": online, hall + "camera": online, hall + "enabled": on,
			hall + "presence": present, hall + "count": count, hall + "zone/door/count": count,
		})
		if kill == 10 {
			testkit.Until(r.t, "paho letting go", noCallLeftBehind)
			heap, goroutines, files = heapInUse(), runtime.NumGoroutine(), descriptors(t)
		}
	}
	testkit.Until(r.t, "paho letting go", noCallLeftBehind)
	testkit.Until(r.t, "flat goroutines and descriptors", func() bool { return runtime.NumGoroutine() <= goroutines && descriptors(t) <= files })
	testkit.Until(r.t, "an empty queue", func() bool { return r.Status().QueuedEvents == 0 })
	grown := heapInUse() - heap
	t.Logf("from kill 10 to kill 100 the heap went from %d kB to %d kB, its log included", heap>>10, (heap+grown)>>10)
	if grown > 256<<10 {
		t.Error("the heap grows")
	}
	if broker.Retained(hallDiscovery)[hallDiscovery] == "" {
		t.Error("discovery was not sent again")
	}
	broker.Publish(hall+"enabled/set", off, false)
	if receive(t, r.EnabledCommands()) {
		t.Error("the wrong command arrived")
	}
}

func TestAHundredDevicesKeepApart(t *testing.T) {
	broker := mqtttest.Start(t)
	seen := broker.Subscribe("snowface/+/event")
	fleet, want := make([]*rig, 100), map[string]string{}
	for i := range fleet {
		config := settings(broker)
		config.ID = fmt.Sprint("pi", i) // some ids are the start of others
		fleet[i] = newRig(t, config, patient)
		fleet[i].Update(room(i, "door"), healthy)
		fleet[i].Event(arrival(i))
		own := topicsOf(config).own
		want[own("status")], want[own("count")], want[own("zone/door/count")] = online, strconv.Itoa(i), strconv.Itoa(i)
	}
	broker.AwaitRetained(want)

	owners := map[string]string{}
	for topic, payload := range broker.Retained("homeassistant/#") {
		announced := decode[announcement](t, payload)
		ids := announced.Device.Identifiers
		for _, c := range announced.Components {
			ids = append(ids, c.UniqueID)
		}
		for _, id := range ids {
			if other, taken := owners[id]; taken {
				t.Errorf("%s and %s share %s", topic, other, id)
			}
			owners[id] = topic
		}
	}
	if len(broker.Retained("homeassistant/#")) != len(fleet) {
		t.Error("not every device was announced")
	}
	for i := range fleet {
		broker.Publish(fmt.Sprintf("snowface/pi%d/threshold/set", i), fmt.Sprint(float64(i)/100), false)
	}
	for i, r := range fleet {
		if got := receive(t, r.ThresholdCommands()); got != float64(i)/100 {
			t.Errorf("device %d got the threshold %v", i, got)
		}
		if got := decode[presence.Event](t, seen.Next(fmt.Sprintf("snowface/pi%d/event", i)).Payload); got.Track != i {
			t.Errorf("device %d sent %+v", i, got)
		}
		if strings.Contains(r.logged.String(), "WARN") {
			t.Errorf("device %d logged:\n%s", i, r.logged.String())
		}
	}
}

func TestASharedIDIsNamedInTheLog(t *testing.T) {
	broker := mqtttest.Start(t)
	watchful := patient
	watchful.steady = time.Hour
	first := newRig(t, settings(broker), watchful)
	newRig(t, settings(broker), watchful)
	first.logged.Await(t, "same id")
}

func TestReconfigureMovesOnlyWhenItMust(t *testing.T) {
	old, next := mqtttest.Start(t), mqtttest.Start(t)
	config := settings(old)
	r := running(t, old, config, 1)
	config.FacesPerSecond, config.Snapshot = 10, true
	seen := old.Subscribe(hallDiscovery)
	seen.Next(hallDiscovery)
	r.Reconfigure(config)
	if _, added := decode[announcement](t, seen.Next(hallDiscovery).Payload).Components["snapshot"]; !added || strings.Count(r.logged.String(), "connected") != 1 {
		t.Errorf("image entity added: %v; log:\n%s", added, r.logged.String())
	}

	config.Broker = next.URL
	r.Reconfigure(config)
	old.AwaitRetained(map[string]string{hall + "status": offline, hall + "presence": ""})
	next.AwaitRetained(map[string]string{hall + "status": online, hall + "presence": on})

	config.ID = "porch"
	r.Reconfigure(config)
	next.AwaitRetained(map[string]string{hall + "status": offline, hallDiscovery: "", "snowface/porch/presence": on})
}
