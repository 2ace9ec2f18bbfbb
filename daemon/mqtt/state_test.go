package mqtt

import (
	"image"
	"image/jpeg"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"snowface/daemon/presence"
	"snowface/internal/mqtttest"
)

func TestExactlyTheStateTopicsAreRetained(t *testing.T) {
	broker := mqtttest.Start(t)
	seen := broker.Subscribe(hall + "#")
	config := settings(broker)
	config.Snapshot = true
	r := running(t, broker, config, 2, "Front door")
	r.Event(arrival(7))
	r.Snapshot(image.NewGray(image.Rect(0, 0, 64, 48)))
	if event := seen.Next(hall + "event"); event.QoS != 1 || decode[presence.Event](t, event.Payload).Track != 7 {
		t.Errorf("event %+v", event)
	}
	seen.Next(hall + "arrival")
	seen.Next(hall + "faces")
	if picture, err := jpeg.Decode(strings.NewReader(seen.Next(hall + "snapshot").Payload)); err != nil || picture.Bounds().Dx() != 64 {
		t.Errorf("snapshot: %v", err)
	}
	want := map[string]string{
		hall + "status": "online", hall + "camera": "online", hall + "picture": "ok",
		hall + "presence": "ON", hall + "count": "2", hall + "enabled": "ON", hall + "threshold": "0.5",
		hall + "zone/Front door/presence": "ON", hall + "zone/Front door/count": "2",
		hall + "stats": `{"visits":0,"dwell_s":0,"fps":15,"dropped_frames":0,"dropped_events":0}`,
	}
	if got := broker.Retained("snowface/#"); !maps.Equal(got, want) {
		t.Errorf("retained %q, want %q", got, want)
	}
}

func TestStateIsSentOnlyOnChange(t *testing.T) {
	broker := mqtttest.Start(t)
	seen := broker.Subscribe(hall + "#")
	r := running(t, broker, settings(broker), 0)
	for _, count := range []string{"1", "2", "0"} {
		for range 50 {
			r.Update(room(decode[int](t, count)), healthy)
		}
		seen.Await(hall+"count", count)
	}
	r.Close()
	seen.Await(hall+"status", offline)
	for topic, want := range map[string][]string{
		"presence": {"OFF", "ON", "OFF", ""}, "count": {"0", "1", "2", "0", ""}, "enabled": {"ON"}, "camera": {online, offline},
	} {
		if got := seen.Payloads(hall + topic); !slices.Equal(got, want) {
			t.Errorf("%s had %q, want %q", topic, got, want)
		}
	}
}

func TestCannotSeeClearsPresenceAfterMakingItUnavailable(t *testing.T) {
	for name, c := range map[string]struct {
		spoil          func(*Health)
		topic, payload string
	}{
		"camera gone": {func(h *Health) { h.Camera = false }, "camera", offline},
		"privacy":     {func(h *Health) { h.Enabled = false }, "camera", offline},
		"dark":        {func(h *Health) { h.Picture = "dark" }, "picture", "dark"},
	} {
		t.Run(name, func(t *testing.T) {
			broker := mqtttest.Start(t)
			r := running(t, broker, settings(broker), 1, "door")
			seen := broker.Subscribe(hall + "#")
			health := healthy
			c.spoil(&health)
			r.Update(room(1, "door"), health)
			broker.AwaitRetained(map[string]string{
				hall + "presence": "", hall + "count": "", hall + "zone/door/presence": "", hall + "zone/door/count": "",
				hall + c.topic: c.payload, hall + "status": online,
			})
			r.Update(room(0, "door"), healthy)
			seen.Await(hall+"picture", "ok") // the retained one
			seen.Await(hall+"picture", "ok")
			all := seen.Messages()
			if position(t, all, hall+c.topic, c.payload) > position(t, all, hall+"presence", "") {
				t.Error("presence was cleared while it still counted as available")
			}
			if position(t, all, hall+"picture", "ok") < position(t, all, hall+"presence", off) {
				t.Error("presence became available before it was known")
			}
		})
	}
}

func TestCloseFlushesAndClearsButACrashOnlyChangesStatus(t *testing.T) {
	broker := mqtttest.Start(t)
	running(t, broker, settings(broker), 1).crash()
	broker.AwaitRetained(map[string]string{hall + "status": offline, hall + "presence": on})

	seen := broker.Subscribe(hall + "#")
	r := running(t, broker, settings(broker), 0)
	seen.Await(hall+"status", online)
	if all := seen.Messages(); position(t, all, hall+"status", online) < position(t, all, hall+"presence", off) {
		t.Error("the device came online while the crash's presence still stood")
	}
	for track := range 200 {
		r.Event(arrival(track))
	}
	r.Close()
	got := broker.Retained(hall + "#")
	if got[hall+"status"] != offline || got[hall+"camera"] != offline || got[hall+"presence"]+got[hall+"count"] != "" {
		t.Errorf("retained after Close: %q", got)
	}
	if seen.Sync(); len(seen.Payloads(hall+"event")) != 200 {
		t.Errorf("%d of 200 events were delivered", len(seen.Payloads(hall+"event")))
	}
}

func TestARunShorterThanTheConnectionStillDelivers(t *testing.T) {
	broker := mqtttest.Start(t)
	seen := broker.Subscribe(hall + "event")
	r := newRig(t, settings(broker), patient)
	r.Update(room(1), healthy)
	r.Event(arrival(1))
	r.Close()
	seen.Next(hall + "event")
}

func TestALateWillIsCorrected(t *testing.T) {
	broker := mqtttest.Start(t)
	running(t, broker, settings(broker), 0)
	broker.Publish(hall+"status", offline, true)
	broker.AwaitRetained(map[string]string{hall + "status": online})
}

func TestStatsRepeatAndFollowVisits(t *testing.T) {
	broker := mqtttest.Start(t)
	seen := broker.Subscribe("snowface/+/stats")
	r := running(t, broker, settings(broker), 0)
	state, health := room(1), healthy
	state.Totals, health.FPS, health.Dropped = presence.Totals{Visits: 3, DwellSeconds: 4.2345}, 14.96, 2
	r.Update(state, health)
	seen.Await(hall+"stats", `{"visits":3,"dwell_s":4.2,"fps":15,"dropped_frames":2,"dropped_events":0}`)

	config, often := settings(broker), patient
	config.ID, often.stats = "often", 10*time.Millisecond
	newRig(t, config, often).Update(state, health)
	for range 3 {
		seen.Next("snowface/often/stats")
	}
}

func TestFacesKeepTheirRateAndEndWithOneEmptyList(t *testing.T) {
	for _, c := range []struct{ fps, asked, want float64 }{{15, 5, 5}, {12, 5, 5}, {30, 30, 30}, {30, 100, 30}, {2, 5, 2}, {15, 0, 0}} {
		var feed faceFeed
		state, sent := room(1), 0.0
		first := state.Time
		for frame := range int(10 * c.fps) {
			jitter := time.Duration(frame%3) * time.Millisecond
			state.Time = first.Add(time.Duration(float64(frame)/c.fps*float64(time.Second)) - jitter)
			for range 2 { // an update between frames repeats the last
				if feed.offer(state, true, c.asked); feed.take() != nil {
					sent++
				}
			}
		}
		if sent < 0.95*10*c.want || sent > 10*c.want+1 {
			t.Errorf("%+v: %v messages in 10 s", c, sent)
		}
	}

	var feed faceFeed
	state := room(1)
	state.Time = time.Date(2027, 1, 2, 10, 0, 0, 120e6, time.UTC)
	feed.offer(state, true, 5)
	want := `{"time":"2027-01-02T10:00:00.120Z","width":640,"height":480,"faces":[` +
		`{"track":1,"x":288,"y":96,"w":64,"h":64,"score":0.9,"cx":0.5,"cy":0.25,"size":0.1,"visible":true}]}`
	if got := encode(feed.take()); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if feed.offer(room(0), true, 5); !strings.HasSuffix(encode(feed.take()), `"faces":[]}`) {
		t.Error("no empty list when the last face went")
	}
	if feed.offer(room(0), true, 5); feed.take() != nil {
		t.Error("a second empty list")
	}
}

func TestNoPictureLeavesUnlessAskedForAndEnabled(t *testing.T) {
	broker := mqtttest.Start(t)
	seen := broker.Subscribe(hall + "snapshot")
	config := settings(broker)
	r := running(t, broker, config, 1)
	r.Snapshot(image.NewGray(image.Rect(0, 0, 8, 8)))

	config.Snapshot = true
	r.Reconfigure(config)
	r.Update(room(0), Health{})
	r.Snapshot(image.NewGray(image.Rect(0, 0, 16, 16)))

	r.Update(room(1), healthy)
	r.Snapshot(image.NewGray(image.Rect(0, 0, 24, 24)))
	if size, err := jpeg.DecodeConfig(strings.NewReader(seen.Next(hall + "snapshot").Payload)); err != nil || size.Width != 24 {
		t.Errorf("the first snapshot is %d wide: %v", size.Width, err)
	}
}

func TestAnIdleClientKeepsNothing(t *testing.T) {
	r := newRig(t, Config{ID: "hall"}, patient)
	r.Update(room(1), healthy)
	r.Event(arrival(1))
	if r.WaitConnected(t.Context()) || r.Status() != (Status{}) {
		t.Errorf("status %+v", r.Status())
	}
	if r.Close(); r.logged.String() != "" {
		t.Errorf("log: %s", r.logged.String())
	}
}

func TestUpdatesDoNotAllocate(t *testing.T) {
	broker := mqtttest.Start(t)
	config := settings(broker)
	config.FacesPerSecond = 0
	connected := running(t, broker, config, 2, "door")
	config.Broker, config.FacesPerSecond = "", 5
	for name, r := range map[string]*rig{"connected": connected, "with faces to copy": newRig(t, config, patient)} {
		state := room(2, "door")
		if allocations := testing.AllocsPerRun(10000, func() {
			state.Time = state.Time.Add(time.Second)
			r.Update(state, healthy)
		}); allocations != 0 {
			t.Errorf("%s: %v allocations a frame", name, allocations)
		}
	}
}

// BenchmarkChange times a change of presence from Update to a subscriber.
func BenchmarkChange(b *testing.B) {
	broker := mqtttest.Start(b)
	seen := broker.Subscribe(hall + "presence")
	client := Start(settings(broker), slog.New(slog.DiscardHandler))
	defer client.Close()
	for people := 0; b.Loop(); people = 1 - people {
		client.Update(room(people), healthy)
		seen.Await(hall+"presence", choose(people > 0, on, off))
	}
}

func BenchmarkUpdate(b *testing.B) {
	client := Start(Config{}, slog.New(slog.DiscardHandler))
	defer client.Close()
	state := room(2, "door", "desk")
	for b.Loop() {
		client.Update(state, healthy)
	}
}
