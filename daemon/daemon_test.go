package daemon

import (
	"errors"
	"image"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"snowface/daemon/config"
	"snowface/daemon/presence"
	"snowface/daemon/state"
	"snowface/hw"
	"snowface/sensor/sensortest"
)

func TestAVisitReachesEveryOutput(t *testing.T) {
	t.Parallel()
	r := newRig(t).withBroker()
	r.settings.Presence.Glance, r.settings.Presence.Hold = 50*time.Millisecond, 100*time.Millisecond
	r.settings.Zones = []config.Zone{{Name: "door", Area: config.Area{W: 0.5, H: 1}}}
	bell := config.DefaultPin()
	bell.Pin, bell.Follow, bell.Zone = "27", config.FollowArrival, "door"
	r.settings.Pins, r.settings.MQTT.Snapshot = append(r.settings.Pins, bell), true
	messages := r.broker.Subscribe(topic + "#")
	r.start().show(emptyRoom())
	r.awaitTopics("camera", "online", "picture", "ok", "presence", "OFF")

	r.show(occupiedRoom())
	r.awaitPin(true)
	r.awaitTopics("presence", "ON", "count", "1", "zone/door/presence", "ON")
	r.await("the bell", func() bool { return len(r.pins.History(hw.Pin(27))) > 0 })
	messages.Next(topic + "snapshot")

	r.show(emptyRoom())
	r.awaitPin(false)
	r.awaitTopics("presence", "OFF", "count", "0", "zone/door/presence", "OFF")
	r.awaitStory("arrived gone")
	for line := range strings.Lines(r.printed.String()) {
		if sent := messages.Next(topic + "event").Payload; sent+"\n" != line {
			t.Errorf("printed %s but sent %s", line, sent)
		}
	}
}

func TestCannotSeeIsNeitherNobodyNorSomebody(t *testing.T) {
	t.Parallel()
	r := newRig(t).withBroker()
	messages := r.broker.Subscribe(topic + "presence")
	visit := func() {
		r.show(occupiedRoom())
		r.awaitPin(true)
		r.awaitTopics("presence", "ON")
		messages.Await(topic+"presence", "ON")
	}
	unknown := func(story string, topics ...string) {
		t.Helper()
		r.awaitStory(story)
		r.awaitPin(false)
		r.awaitTopics(append(topics, "presence", "", "count", "")...)
		if next := messages.Next(topic + "presence").Payload; next != "" {
			t.Errorf("%s: presence became %q", story, next)
		}
	}
	r.settings.Presence.Glance = time.Minute // so that a slow machine cannot end the visit first
	r.start()
	visit()
	r.camera.Unplug()
	unknown("arrived camera", "camera", "offline")
	if events := r.printed.events(t); events[1].Time.Sub(events[0].Time) < cameraGrace-time.Millisecond {
		t.Errorf("the camera was given no grace: %+v", events)
	}

	r.camera.Plug()
	visit()
	r.show(sensortest.Flat(160, 120, 3))
	unknown("arrived camera arrived camera", "camera", "online", "picture", "dark")

	visit()
	r.stop()
	unknown("arrived camera arrived camera arrived shutdown", "status", "offline")
	if r.camera.IsOpen() {
		t.Error("the camera is still open")
	}
}

func TestTotalsAreSavedAtOnceButSeldom(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.settings.Presence.Glance = 0
	onDisk := func() presence.Totals {
		saved, err := state.File{Folder: r.options.StateFolder}.Load()
		must(t, err)
		return saved.Totals
	}
	r.start()
	const visits = saveBurst + 2
	for i := range visits {
		r.show(occupiedRoom())
		r.await("an arrival", func() bool { return len(r.printed.events(t)) == 2*i+1 })
		if i == 0 {
			r.await("the first save", func() bool { return onDisk().Visits == 1 })
		}
		r.show(emptyRoom())
		r.await("a departure", func() bool { return len(r.printed.events(t)) == 2*i+2 })
	}
	r.await("saves to be rationed", func() bool { return r.saves.Tokens() < 1 || onDisk().Visits == visits })
	if tokens := r.saves.Tokens(); tokens > saveBurst-1 {
		t.Errorf("saves are not rationed: %v are left", tokens)
	}

	r.restart()
	r.show(occupiedRoom())
	r.await("the next visit", func() bool { return onDisk().Visits == visits+1 && len(r.printed.events(t)) > 2*visits })
	if events := r.printed.events(t); events[0].Visit == events[2*visits].Visit || onDisk().DwellSeconds < 0.1*visits {
		t.Errorf("totals %+v after %+v", onDisk(), events)
	}
}

func TestReplayTakesEveryFrameAndTouchesNoState(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	empty, occupied := emptyRoom(), occupiedRoom()
	r.options.Replay, r.options.Source = true, sensortest.Recording(30, 1800, func(frame int) *image.Gray {
		if frame/300%2 == 1 {
			return occupied
		}
		return empty
	})
	d, err := New(r.settings, r.options)
	must(t, err)
	must(t, d.Run(t.Context()))
	events := r.printed.events(t)
	if story(events) != "arrived gone arrived gone arrived shutdown" || d.Status().Camera.Frames != 1800 {
		t.Fatalf("%+v in %+v", events, d.Status().Camera)
	}
	if stay, apart := events[5].Duration, events[2].Time.Sub(events[0].Time); stay.Round(100*time.Millisecond) != 10*time.Second || apart.Round(10*time.Millisecond) != 20*time.Second {
		t.Errorf("visits of %v, %v apart", stay, apart)
	}
	if files, err := os.ReadDir(r.options.StateFolder); err != nil || len(files) > 0 {
		t.Errorf("state: %v, %v", files, err)
	}
}

func TestAStuckReaderDelaysNoPinAndAClosedOneEndsTheRun(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.settings.Presence.Glance, r.settings.Presence.Hold = 0, 0
	reader, writer := io.Pipe()
	r.options.Events = writer
	d, err := New(r.settings, r.options)
	must(t, err)
	done := make(chan error)
	go func() { done <- d.Run(t.Context()) }()
	for _, active := range []bool{true, false, true} {
		r.show(map[bool]*image.Gray{true: occupiedRoom(), false: emptyRoom()}[active])
		r.awaitPin(active)
	}
	reader.Close()
	if err := <-done; !errors.Is(err, io.ErrClosedPipe) || r.pins.Active(presencePin) {
		t.Errorf("Run returned %v, with the pin at %v", err, r.pins.Active(presencePin))
	}
}

func TestLinesLostToASlowReaderAreCounted(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	o := newOutbox("a pipe", r.options.Log, false)
	stuck, release := make(chan struct{}), make(chan struct{})
	o.post(func() { close(stuck); <-release })
	<-stuck
	for range backlog + 7 {
		o.post(func() {})
	}
	close(release)
	r.await("the count", func() bool { return strings.Contains(r.log.String(), "lines=7") })
	o.close()
}
