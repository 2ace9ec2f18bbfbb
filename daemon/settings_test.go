package daemon

import (
	"errors"
	"os"
	"strings"
	"testing"

	"snowface/daemon/config"
	"snowface/daemon/web"
)

func TestReloadTouchesOnlyWhatChanged(t *testing.T) {
	t.Parallel()
	r := newRig(t).withBroker()
	status := r.broker.Subscribe(topic + "status")
	r.start().show(occupiedRoom())
	r.awaitTopics("presence", "ON")
	r.awaitPin(true)
	r.settings.Detector.Threshold, r.settings.Detector.MinFace = 0.7, 30
	r.settings.Zones = []config.Zone{{Name: "door", Area: config.Area{W: 0.5, H: 1}}}
	must(t, r.reload())
	r.awaitTopics("threshold", "0.7", "zone/door/count", "1")
	r.awaitStory("arrived")
	status.Sync()
	if opens, changes, connections := r.camera.Opens(), r.pins.History(presencePin), status.Payloads(topic+"status"); opens != 1 || len(changes) != 1 || len(connections) != 1 {
		t.Errorf("camera opened %d times, pin %+v, status %q", opens, changes, connections)
	}

	frames := r.Status().Camera.Frames
	r.settings.Camera.Mirror = true
	must(t, r.reload())
	if now := r.Status().Camera.Frames; now < frames {
		t.Errorf("the count of frames fell from %d to %d", frames, now)
	}
	r.awaitStory("arrived camera arrived")
	r.awaitTopics("count", "1", "zone/door/count", "0")
}

func TestABadReloadKeepsTheOldSettingsAndSaysSo(t *testing.T) {
	t.Parallel()
	r := newRig(t).start()
	for cause, text := range map[string]string{
		`line 3: detector: unknown key "min_fase"`: "detector:\n  threshold: 0.9\n  min_fase: 3",
		"password file": "detector: {threshold: 0.9}\nweb: {password_file: absent}",
	} {
		err := r.Reload(func() (config.Config, error) { return config.Parse(text) })
		r.awaitProblem(cause)
		if err == nil || r.Status().Settings.Threshold != 0.5 || !strings.Contains(r.log.String(), "old settings stay") {
			t.Errorf("%s: %v, leaving %+v", cause, err, r.Status())
		}
	}
	must(t, r.reload())
	if problems := r.Status().Problems; len(problems) > 0 {
		t.Errorf("problems remain: %q", problems)
	}
}

func TestAValueSetAtRunTimeWinsUntilItsKeyChanges(t *testing.T) {
	t.Parallel()
	r := newRig(t).withBroker().start()
	r.awaitTopics("status", "online")
	r.broker.Publish(topic+"threshold/set", "0.8", false)
	r.awaitTopics("threshold", "0.8")
	must(t, r.Apply(web.Change{Rotation: new(90), Masks: &[]config.Area{{W: 1, H: 1}}}))
	expect := func(threshold float64) {
		t.Helper()
		if got := r.Status().Settings; got.Threshold != threshold || got.Rotation != 90 || len(got.Masks) != 1 {
			t.Fatalf("in force: %+v, want a threshold of %v", got, threshold)
		}
	}
	r.settings.Detector.MinFace = 50
	must(t, r.reload())
	expect(0.8)
	r.restart()
	expect(0.8)
	r.settings.Detector.Threshold = 0.6
	must(t, r.reload())
	expect(0.6)
	r.settings.Detector.Threshold = 0.5
	r.restart()
	expect(0.5)
}

func TestABadOrUnsavedChangeIsRefusedWhole(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.settings.Zones = []config.Zone{{Name: "door", Area: config.Area{W: 0.5, H: 1}}}
	r.settings.Pins[0].Zone = "door"
	r.start()
	for _, change := range []web.Change{{Threshold: new(0.7), Rotation: new(45)}, {Threshold: new(0.7), Zones: &[]config.Zone{}}} {
		if err := r.Apply(change); !errors.As(err, new(*config.Error)) {
			t.Errorf("got %v", err)
		}
	}
	if _, err := os.Stat(r.file.Path()); err == nil {
		t.Error("a refused change was saved")
	}
	r.breakDisk()
	for range 3 {
		if err := r.Apply(web.Change{Threshold: new(0.7)}); !errors.Is(err, web.ErrNotSaved) {
			t.Errorf("got %v", err)
		}
	}
	if got := r.Status().Settings; got.Threshold != 0.5 || len(got.Zones) != 1 || strings.Count(r.log.String(), "cannot save") != 1 {
		t.Errorf("in force: %+v", got)
	}
}
