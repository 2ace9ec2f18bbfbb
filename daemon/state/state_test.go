package state

import (
	"bytes"
	"os"
	"reflect"
	"strings"
	"testing"

	"snowface/daemon/config"
	"snowface/daemon/presence"
)

func sample() Saved {
	return Saved{
		Overrides: Overrides{
			Threshold: &Override[float64]{0.7, 0.5},
			Zones:     &Override[[]config.Zone]{Value: []config.Zone{{Name: "<desk & é>", Area: config.Area{W: 1, H: 0.5}}}},
		},
		Memory: presence.Memory{Totals: presence.Totals{Visits: 12, DwellSeconds: 34.5}, Portraits: []presence.Portrait{{X: 0.5, Signs: [16]uint16{7}}}},
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestSavedStateComesBack(t *testing.T) {
	file := File{Folder: t.TempDir() + "/new"}
	large := sample()
	large.Portraits = make([]presence.Portrait, 300)
	for i, want := range []Saved{{}, sample(), large, {Privacy: Privacy{Button: true}}, sample()} {
		if i > 0 {
			must(t, file.Save(want))
		}
		if got, err := file.Load(); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%d: got %+v, %v", i, got, err)
		}
	}
}

// Every later release must read this.
func TestFormatOneOpens(t *testing.T) {
	got, err := decode([]byte(`{"version":1,"crc32":3620461971,"state":{"privacy":{"switch":true},"totals":{"visits":3,"dwell_s":4.5},"later":1}}`))
	if err != nil || got.Privacy != (Privacy{Switch: true}) || got.Totals != (presence.Totals{Visits: 3, DwellSeconds: 4.5}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestDamageShutsTheCameraAndIsKept(t *testing.T) {
	good, err := encode(sample())
	must(t, err)
	for cause, data := range map[string][]byte{
		"unexpected end":    good[:len(good)/2],
		"of JSON input":     nil,
		"invalid character": make([]byte, 4096),
		"checksum":          bytes.Replace(good, []byte(":12,"), []byte(":13,"), 1),
		"checksum is wrong": []byte("{}"),
		"newer release":     bytes.Replace(good, []byte(`"version":1`), []byte(`"version":2`), 1),
	} {
		file := File{Folder: t.TempDir()}
		must(t, os.WriteFile(file.Path(), data, 0o600))
		got, err := file.Load()
		if !got.Privacy.Shut() || err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), file.Path()) {
			t.Errorf("%s: got %+v, %v", cause, got, err)
		}
		must(t, file.Save(got))
		must(t, file.Save(got))
		if again, err := file.Load(); err != nil || !again.Privacy.Shut() {
			t.Errorf("%s: after saving, got %+v, %v", cause, again, err)
		}
		if kept, err := os.ReadFile(file.Path() + ".damaged"); err != nil || !bytes.Equal(kept, data) {
			t.Errorf("%s: kept %q, %v", cause, kept, err)
		}
	}
}

// Reusing the same two files at the same size is what lets a save succeed on a full disk.
func TestSavingNeedsNoNewRoom(t *testing.T) {
	file := File{Folder: t.TempDir()}
	must(t, file.Save(Saved{}))
	stat := func(path string) os.FileInfo {
		info, err := os.Stat(path)
		must(t, err)
		return info
	}
	current, spare := stat(file.Path()), stat(file.spare())
	for range 3 {
		must(t, file.Save(sample()))
		current, spare = spare, current
		if now := stat(file.Path()); !os.SameFile(now, current) || now.Size() != current.Size() || !os.SameFile(stat(file.spare()), spare) {
			t.Fatal("a save made or grew a file")
		}
	}
}

func TestAFailedSaveKeepsTheOldState(t *testing.T) {
	file := File{Folder: t.TempDir()}
	must(t, file.Save(sample()))
	must(t, os.Remove(file.spare()))
	must(t, os.Mkdir(file.spare(), 0o700))
	if file.Save(Saved{}) == nil {
		t.Error("no error")
	}
	if got, err := file.Load(); err != nil || !reflect.DeepEqual(got, sample()) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAnOverrideWinsUntilItsKeyChanges(t *testing.T) {
	file := config.Default()
	file.Masks = []config.Area{{W: 1, H: 1}}
	var o Overrides
	o.Threshold, o.Masks = o.Threshold.Set(new(0.7), 0.5), o.Masks.Set(&[]config.Area{}, file.Masks)

	file.Detector.MinFace = 60
	got, o := o.Apply(file)
	if got.Detector.Threshold != 0.7 || len(got.Masks) != 0 {
		t.Errorf("after another key changed: %+v", got)
	}
	for _, threshold := range []float64{0.6, 0.5} { // changing it back revives nothing
		file.Detector.Threshold = threshold
		if got, o = o.Apply(file); got.Detector.Threshold != threshold || !reflect.DeepEqual(o.Keys(), []string{"masks"}) {
			t.Errorf("with %v in the file: %v, overriding %v", threshold, got.Detector.Threshold, o.Keys())
		}
	}
}

func TestAZoneThatAPinFollowsStays(t *testing.T) {
	file := config.Default()
	file.Zones = []config.Zone{{Name: "desk"}, {Name: "door"}}
	o := Overrides{Zones: &Override[[]config.Zone]{Value: []config.Zone{{Name: "sofa"}}, File: file.Zones}}
	file.Pins = []config.Pin{{Zone: "door"}}
	if got, _ := o.Apply(file); !reflect.DeepEqual(got.Zones, []config.Zone{{Name: "sofa"}, {Name: "door"}}) {
		t.Errorf("got %+v", got.Zones)
	}
}
