package daemon

import (
	"os"
	"strings"
	"testing"
	"time"

	"snowface/daemon/state"
	"snowface/hw"
)

// switchTo commands the MQTT switch.
func (r *rig) switchTo(payload string) {
	r.t.Helper()
	r.awaitTopics("status", "online")
	r.broker.Publish(topic+"enabled/set", payload, false)
}

// watchedButton tells when the panel waits for a press. An earlier one would look like a stuck button.
type watchedButton struct {
	hw.Input
	waiting chan struct{}
}

func (b watchedButton) Wait(timeout time.Duration) {
	signal(b.waiting)
	b.Input.Wait(timeout)
}

type buttonDriver struct {
	*hw.Simulator
	waiting chan struct{}
}

func (d *buttonDriver) Input(w hw.Wire) (hw.Input, error) {
	input, err := d.Simulator.Input(w)
	d.waiting = make(chan struct{}, 1)
	return watchedButton{input, d.waiting}, err
}

func (r *rig) press(button *buttonDriver) {
	r.t.Helper()
	<-button.waiting
	presses := func() int { return strings.Count(r.log.String(), "by=button") }
	before := presses()
	r.pins.Press(buttonPin, true)
	r.await("the press", func() bool { return presses() > before })
	r.pins.Press(buttonPin, false)
}

func (r *rig) expectShut(opens int) {
	r.t.Helper()
	r.awaitTopics("status", "online", "enabled", "OFF", "camera", "offline", "presence", "")
	if saved, _ := r.file.Load(); r.camera.IsOpen() || r.camera.Opens() != opens || !saved.Privacy.Shut() {
		r.t.Fatalf("acknowledged with the camera open %v after %d opens, and %+v on disk", r.camera.IsOpen(), r.camera.Opens(), saved.Privacy)
	}
}

func TestPrivacyClosesTheCameraAndSurvivesARestart(t *testing.T) {
	t.Parallel()
	r := newRig(t).withBroker().start()
	r.show(occupiedRoom())
	r.awaitPin(true)
	r.switchTo("OFF")
	r.expectShut(1)
	r.awaitPin(false)
	r.awaitStory("arrived privacy")

	r.settings.Camera.Mirror = true
	must(t, r.reload())
	r.restart()
	r.expectShut(1)
	r.switchTo("ON")
	r.awaitTopics("enabled", "ON", "presence", "ON")
}

func TestMQTTCannotUndoTheButton(t *testing.T) {
	t.Parallel()
	r := newRig(t).withBroker()
	button := &buttonDriver{Simulator: r.pins}
	r.settings.Button.Pin, r.options.Pins = buttonPin.String(), button
	r.start().show(occupiedRoom())
	r.awaitPin(true)
	r.press(button)
	r.expectShut(1)
	r.restart()
	r.switchTo("ON")
	r.awaitProblem("only the button can")
	r.expectShut(1)
	r.press(button)
	r.awaitTopics("enabled", "ON", "presence", "ON")
}

func TestADamagedStateFileLeavesTheCameraShut(t *testing.T) {
	t.Parallel()
	r := newRig(t).withBroker()
	must(t, os.WriteFile(state.File{Folder: r.options.StateFolder}.Path(), []byte(`{"version":1,"cr`), 0o600))
	r.start().show(occupiedRoom())
	r.expectShut(0)
	r.awaitProblem("state file was damaged")
	r.broker.Publish(topic+"threshold/set", "0.6", false) // which rewrites the file
	r.awaitTopics("threshold", "0.6")
	r.restart()
	r.expectShut(0)
	r.awaitProblem("state file was damaged")
	r.switchTo("ON")
	r.awaitPin(true)
	if problems := r.Status().Problems; len(problems) > 0 {
		t.Errorf("problems remain: %q", problems)
	}
}

// breakDisk makes saves fail until the returned function is called.
func (r *rig) breakDisk() (mend func()) {
	spare := r.file.Path() + ".spare"
	r.await("the spare file", func() bool { return os.Remove(spare) == nil })
	must(r.t, os.Mkdir(spare, 0o700))
	return func() { must(r.t, os.Remove(spare)) }
}

func TestPrivacyThatCannotBeSavedShutsButIsNotAcknowledged(t *testing.T) {
	t.Parallel()
	r := newRig(t).withBroker().start()
	r.show(emptyRoom())
	r.awaitTopics("camera", "online")
	mend := r.breakDisk()
	r.switchTo("OFF")
	r.awaitProblem("cannot save the state")
	r.awaitTopics("camera", "offline", "enabled", "ON")
	if r.camera.IsOpen() {
		t.Error("the camera is open")
	}
	mend()
	r.expectShut(1)
}
