package daemon

import (
	"image"
	"log/slog"
	"math"
	"runtime"
	"testing"
	"time"

	"snowface/daemon/config"
	"snowface/daemon/presence"
	"snowface/hw"
	"snowface/internal/scene"
	"snowface/sensor"
	"snowface/sensor/sensortest"
)

const sceneFPS = 15

// outcome is what the daemon made of a recording.
type outcome struct {
	events []presence.Event
	times  []float64        // of each event, in seconds
	states []presence.State // after each frame
}

// replay runs the daemon, with the shipped model, on a recording or else on the settings' source.
func replay(t testing.TB, settings config.Config, recording sensor.Opener) (o outcome) {
	t.Helper()
	var start time.Time
	d, err := New(settings, Options{
		Replay: true, Source: recording, Pins: hw.NewSimulator(), Log: slog.New(slog.DiscardHandler),
		OnFrame: func(frame *sensor.Frame, room *presence.State, events []presence.Event) {
			if start.IsZero() {
				start = frame.Time
			}
			o.states = append(o.states, presence.State{})
			o.states[len(o.states)-1].CopyFrom(room)
			for _, e := range events {
				o.events, o.times = append(o.events, e), append(o.times, e.Time.Sub(start).Seconds())
			}
		},
	})
	must(t, err)
	must(t, d.Run(t.Context()))
	return o
}

// film records a noisy room in which draw puts what happens at each second.
func film(seconds float64, draw func(frame *image.Gray, at float64)) sensor.Opener {
	room := scene.Room(400, 300)
	frame := image.NewGray(room.Rect)
	return sensortest.Recording(sceneFPS, int(seconds*sceneFPS), func(number int) *image.Gray {
		copy(frame.Pix, room.Pix)
		draw(frame, float64(number)/sceneFPS)
		scene.Noise(frame, 2, uint64(number))
		return frame
	})
}

func (o outcome) expect(t *testing.T, want string) {
	t.Helper()
	if got := story(o.events); got != want {
		t.Fatalf("events %q at %.2f, want %q: %+v", got, o.times, want, o.events)
	}
}

func (o outcome) at(seconds float64) presence.State { return o.states[int(seconds*sceneFPS)] }

func TestAClearFaceArrivesWithin200ms(t *testing.T) {
	t.Parallel()
	for _, photo := range []*scene.Photo{scene.Astronaut(), scene.Hopper()} {
		for _, size := range []float64{48, 70, 100} {
			const steppedIn = 0.401 // just after a frame, and between two full scans
			o := replay(t, testSettings(), film(1, func(frame *image.Gray, at float64) {
				if at > steppedIn {
					scene.Person(frame, photo, 210, 150, size)
				}
			}))
			if o.expect(t, "arrived"); o.times[0] > steppedIn+0.2 {
				t.Errorf("%v px: %+v came after %.0f ms", size, o.events[0].Face, 1000*(o.times[0]-steppedIn))
			}
		}
	}
}

func TestAFaceInOneFrameNeverArrives(t *testing.T) {
	t.Parallel()
	replay(t, testSettings(), film(3, func(frame *image.Gray, at float64) {
		if int(math.Round(at*sceneFPS))%5 == 0 {
			scene.Person(frame, scene.Astronaut(), 200, 150, 70)
		}
	})).expect(t, "")
}

func TestTwoFacesCross(t *testing.T) {
	t.Parallel()
	for name, turnBack := range map[string]bool{"and walk on": false, "and turn back": true} {
		o := replay(t, testSettings(), film(5, func(frame *image.Gray, at float64) {
			if turnBack {
				at = min(at, 5-at)
			}
			scene.Person(frame, scene.Hopper(), 340-56*at, 140, 60)
			scene.Person(frame, scene.Astronaut(), 60+56*at, 145, 64)
		}))
		o.expect(t, "arrived arrived")
		before, after := o.at(0.9).Tracks, o.at(4.9).Tracks
		swapped := (before[0].X < before[1].X) != (after[0].X < after[1].X)
		if swapped == turnBack || !after[0].Visible || !after[1].Visible || o.at(2.5).Count != 2 {
			t.Errorf("%s: %+v became %+v", name, before, after)
		}
	}
}

func TestAOneSecondOcclusionIsOneVisit(t *testing.T) {
	t.Parallel()
	o := replay(t, testSettings(), film(7.5, func(frame *image.Gray, at float64) {
		if at < 4 {
			scene.Person(frame, scene.Astronaut(), 80+60*at, 150, 60)
		}
		if at >= 1.5 && at < 2.5 {
			scene.Fill(frame, image.Rect(100, 60, 300, 300), 70)
		}
	}))
	o.expect(t, "arrived gone")
	if hidden, stay := o.at(2), o.events[1].Duration.Seconds(); hidden.Count != 1 || hidden.Tracks[0].Visible || math.Abs(stay-4) > 0.2 {
		t.Errorf("a visit of %v s; while hidden, %+v", stay, hidden)
	}
}

func TestAPosterUnderChangingLightBesideAReader(t *testing.T) {
	t.Parallel()
	settings := testSettings()
	settings.Presence.StaticAfter = 6 * time.Second
	o := replay(t, settings, film(16, func(frame *image.Gray, at float64) {
		scene.Poster(frame, scene.Astronaut(), 80, 90, 52)
		scene.Person(frame, scene.Hopper(), 290+2*math.Sin(at), 170, 70)
		scene.Light(frame, 0.85+0.3*math.Sin(at), 0)
		if at > 10 && at < 13 {
			scene.Light(frame, 0.02, 0)
		}
	}))
	o.expect(t, "arrived arrived static camera arrived")
	if poster, reader := o.events[2].Face, o.events[4].Face; poster.X > 200 || reader.X < 200 || o.at(9).Count != 1 || o.at(15.9).Count != 1 {
		t.Errorf("events %+v", o.events)
	}
}

func TestLightsOffIsCannotSee(t *testing.T) {
	t.Parallel()
	o := replay(t, testSettings(), film(5, func(frame *image.Gray, at float64) {
		if at < 3 { // and leaves in the dark
			scene.Person(frame, scene.Astronaut(), 200, 150, 70)
		}
		if at > 1 && at < 4 {
			scene.Light(frame, 0.02, 0)
		}
	}))
	o.expect(t, "arrived camera")
	for i, state := range o.states[sceneFPS : 4*sceneFPS] {
		if state.Seeing && !state.Present {
			t.Errorf("dark frame %d says nobody", i)
		}
	}
	if dark, lit := o.at(3), o.at(4.5); dark.Seeing || dark.Present || !lit.Seeing || lit.Present {
		t.Errorf("dark %+v, then lit %+v", dark, lit)
	}
}

func TestFacesOutsideTheSizeLimitsDoNotCount(t *testing.T) {
	t.Parallel()
	settings := testSettings()
	settings.Detector.MinFace, settings.Detector.MaxFace = 60, 90
	for size, want := range map[float64]string{44: "", 64: "arrived", 85: "arrived", 115: ""} {
		o := replay(t, settings, film(1, func(frame *image.Gray, _ float64) { scene.Person(frame, scene.Astronaut(), 200, 150, size) }))
		if story(o.events) != want {
			t.Errorf("a face of %v px: %+v", size, o.events)
		}
	}
}

// The count is of the whole process, so this test must not run beside others.
func TestAFrameThatRaisesNoEventAllocatesNothing(t *testing.T) {
	const settled, window, windows = 120, 60, 4
	room := scene.Room(320, 240)
	scene.Poster(room, scene.Astronaut(), 60, 60, 48)
	frame := image.NewGray(room.Rect)
	settings := testSettings()
	settings.Presence.StaticAfter = 4 * time.Second
	settings.Zones = []config.Zone{{Name: "all", Area: config.Area{W: 1, H: 1}}}
	var frames, events int
	var memory runtime.MemStats
	fewest := uint64(math.MaxUint64)
	d, err := New(settings, Options{
		Replay: true, Pins: hw.NewSimulator(), Log: slog.New(slog.DiscardHandler),
		Source: sensortest.Recording(sceneFPS, settled+window*windows, func(number int) *image.Gray {
			copy(frame.Pix, room.Pix)
			scene.Person(frame, scene.Hopper(), 220+20*math.Sin(float64(number)/9), 120, 60)
			return frame
		}),
		OnFrame: func(_ *sensor.Frame, _ *presence.State, raised []presence.Event) {
			frames, events = frames+1, events+len(raised)
			if frames >= settled && frames%window == 0 {
				// The runtime allocates now and then by itself, so the best window counts.
				before := memory.Mallocs
				runtime.ReadMemStats(&memory)
				fewest = min(fewest, memory.Mallocs-before)
			}
		},
	})
	must(t, err)
	must(t, d.Run(t.Context()))
	if fewest != 0 || events != 3 {
		t.Errorf("%d allocations in %d frames; %d events", fewest, window, events)
	}
}
