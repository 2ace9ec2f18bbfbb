package main

import (
	"image"
	"log/slog"
	"math"
	"strings"
	"testing"
	"time"

	"snowface/daemon"
	"snowface/daemon/config"
	"snowface/hw"
	"snowface/internal/mqtttest"
	"snowface/internal/scene"
	"snowface/internal/testkit"
	"snowface/sensor/sensortest"
)

// job is the real daemon and model on a file from configs/, with a scripted
// camera and simulated pins.
type job struct {
	*daemon.Daemon
	t      *testing.T
	camera *sensortest.Camera
	pins   *hw.Simulator
	events *testkit.Transcript
}

// startJob replaces the file's addresses, so that tests stay on this machine.
func startJob(t *testing.T, name, broker string) *job {
	t.Helper()
	settings, err := config.Load("../../configs/" + name + ".yaml")
	if err != nil {
		t.Fatal(err)
	}
	settings.ID, settings.MQTT.Broker, settings.Web.Listen = "job", broker, "127.0.0.1:0"
	j := &job{t: t, camera: sensortest.NewCamera(), pins: hw.NewSimulator(), events: new(testkit.Transcript)}
	j.Daemon, err = daemon.New(settings, daemon.Options{
		Source: j.camera.Open, Pins: j.pins, Events: j.events, Log: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		t.Fatal(err)
	}
	inBackground(t, j.Run)
	return j
}

// show films a room with whoever draw puts in it.
func (j *job) show(draw func(room *image.Gray)) {
	room := scene.Room(640, 480)
	draw(room)
	j.camera.Show(room, time.Second/30)
}

func (j *job) passFrames(count uint64) {
	j.t.Helper()
	until := j.Status().Camera.Frames + count
	testkit.Until(j.t, "frames", func() bool { return j.Status().Camera.Frames >= until })
}

func oneVisitor(room *image.Gray) { scene.Person(room, scene.Astronaut(), 320, 200, 90) }

func TestJobMirrorIgnoresAPasserByAndWakesForAViewer(t *testing.T) {
	t.Parallel()
	j := startJob(t, "mirror", "")
	j.show(func(room *image.Gray) { scene.Person(room, scene.Astronaut(), 320, 200, 42) })
	_, screen := startWatch(t, watchCommand{URL: j.PageAddress(), On: "echo lit", Off: "echo dark"})
	screen.Await(t, "dark\n")
	j.passFrames(15)
	if got := screen.String(); got != "dark\n" {
		t.Errorf("a passer-by gave %q", got)
	}
	j.show(oneVisitor)
	screen.Await(t, "dark\nlit\n")
	j.show(func(*image.Gray) {})
	j.events.Await(t, `"left"`)
	if got := screen.String(); got != "dark\nlit\n" {
		t.Errorf("the screen did not outlast the visit: %q", got)
	}
}

func TestJobHomeAssistantTellsUnavailableFromNobody(t *testing.T) {
	t.Parallel()
	broker := mqtttest.Start(t)
	j := startJob(t, "home-assistant", broker.URL)
	j.show(oneVisitor)
	broker.AwaitRetained(map[string]string{"snowface/job/presence": "ON", "snowface/job/count": "1"})
	if discovery := broker.Subscribe("homeassistant/#").Next("homeassistant/device/snowface_job/config"); !strings.Contains(discovery.Payload, "snowface/job/presence") {
		t.Errorf("discovery: %s", discovery.Payload)
	}
	broker.Publish("snowface/job/enabled/set", "OFF", false)
	broker.AwaitRetained(map[string]string{"snowface/job/enabled": "OFF", "snowface/job/presence": "", "snowface/job/count": ""})
	testkit.Until(t, "the camera to close", func() bool { return !j.camera.IsOpen() })
}

// The test is the head: it turns by what watch prints, across a wide room, past
// a second and larger face.
func TestJobPanTiltCentresItsTargetAndKeepsToIt(t *testing.T) {
	t.Parallel()
	j := startJob(t, "pan-tilt", "")
	world, frame := scene.Room(1280, 480), image.NewGray(image.Rect(0, 0, 640, 480))
	const first, second = 570, 785
	scene.Person(world, scene.Hopper(), second, 230, 130)
	scene.Person(world, scene.Astronaut(), first, 200, 80)
	lines, _ := startWatch(t, watchCommand{URL: j.PageAddress(), JSON: true})
	lines.Await(t, `"lost":true`)

	var pan float64
	var last target
	// steer moves the head once for each frame, until the given face is in the middle.
	steer := func(face float64, check func(target)) {
		for step, steady := uint64(0), 0; steady < 5; step++ {
			if step > 1000 {
				t.Fatalf("the head is at %.0f, not on the face at %.0f", pan+320, face)
			}
			scene.Pan(frame, world, pan, 0)
			scene.Noise(frame, 2, step)
			j.camera.Show(&image.Gray{Pix: append([]uint8(nil), frame.Pix...), Stride: frame.Stride, Rect: frame.Rect}, time.Second/30)
			before := last.Time
			testkit.Until(t, "a line", func() bool { last = lastTarget(t, lines); return last.Time != before })
			check(last)
			if !last.Lost {
				pan += min(max(0.25*640*(*last.CentreX-0.5), -10), 10)
			}
			if steady++; last.Lost || math.Abs(pan+320-face) > 12 {
				steady = 0
			}
		}
	}
	track := 0
	steer(first, func(now target) {
		if track == 0 {
			track = now.Track
		} else if now.Track != track {
			t.Fatalf("the target jumped from track %d: %+v", track, now)
		}
	})
	if arrivals := strings.Count(j.events.String(), "arrived"); arrivals != 2 {
		t.Errorf("%d arrivals during the pan, want 2:\n%s", arrivals, j.events)
	}

	scene.Fill(world, image.Rect(first-90, 0, first+90, 480), 90)
	steer(second, func(target) {})
	if !strings.Contains(lines.String(), `"reason":"hidden"`) || last.Track == track {
		t.Errorf("the first target was never reported lost:\n%s", lines)
	}
}

func TestJobSignageCountsAViewerOnceAndTheAdvertNever(t *testing.T) {
	t.Parallel()
	j := startJob(t, "signage", "")
	advert := func(room *image.Gray) { scene.Person(room, scene.Hopper(), 575, 90, 70) }
	viewing := func(room *image.Gray) { advert(room); oneVisitor(room) }
	j.show(viewing)
	atFront, _ := startWatch(t, watchCommand{URL: j.PageAddress(), Zone: "front"})
	atFront.Await(t, "on\n")
	j.show(advert)
	j.passFrames(5)
	j.show(viewing)
	j.passFrames(5)
	j.show(advert)
	j.events.Await(t, `"reason":"gone"`)
	if events := j.events.String(); strings.Count(events, "\n") != 2 || !strings.Contains(events, `"duration_s"`) {
		t.Errorf("want one visit:\n%s", events)
	}
}

func TestJobGPIOAlertPulsesHoldsAndLetsGoWhenBlind(t *testing.T) {
	t.Parallel()
	const chime, lamp, led = 17, 27, 22
	activations := func(j *job, pin hw.Pin) (count int) {
		for _, change := range j.pins.History(pin) {
			if change.Active {
				count++
			}
		}
		return count
	}
	j := startJob(t, "gpio-alert", "")
	j.show(func(*image.Gray) {})
	j.passFrames(5)
	if activations(j, chime)+activations(j, lamp) > 0 {
		t.Error("a relay clicked in an empty room")
	}
	j.show(oneVisitor)
	testkit.Until(t, "one chime", func() bool { return activations(j, chime) == 1 && !j.pins.Active(chime) })
	testkit.Until(t, "the lamp", func() bool { return j.pins.Active(lamp) })
	j.camera.Unplug()
	j.events.Await(t, `"reason":"camera"`)
	testkit.Until(t, "the lamp to go off", func() bool { return !j.pins.Active(lamp) })
	blinks := activations(j, led)
	testkit.Until(t, "the fault blink", func() bool { return activations(j, led) >= blinks+2 })
}
