package scan

import (
	"image"
	"slices"
	"testing"
	"time"

	"snowface/daemon/config"
	"snowface/internal/scene"
	"snowface/model"
	"snowface/sensor"
)

// recorder is a Detector that notes where it is asked to look.
type recorder struct {
	options model.Options
	regions []model.Region
	faces   []model.Face
}

func (r *recorder) DetectRegion(_ *image.Gray, region model.Region) ([]model.Face, error) {
	r.regions = append(r.regions, region)
	return r.faces, nil
}
func (*recorder) SetThreshold(float64) error { return nil }
func (*recorder) Close()                     {}

type rig struct {
	*Scanner
	detector recorder
	room     *image.Gray
	frame    sensor.Frame
	noise    float64
	frames   uint64
}

func defaultOptions() Options { return Options{Detector: config.Default().Detector} }

func newRig(o Options, noise float64) *rig {
	r := &rig{room: scene.Room(640, 480), noise: noise}
	r.frame = sensor.Frame{Image: image.NewGray(r.room.Rect), Scale: 1, Time: time.Unix(0, 0)}
	r.Scanner = New(func(o model.Options) (Detector, error) { r.detector.options = o; return &r.detector, nil }, o)
	return r
}

// next scans the room a fifteenth of a second later, and returns the regions.
func (r *rig) next(t *testing.T, known ...model.Face) []model.Region {
	t.Helper()
	copy(r.frame.Image.Pix, r.room.Pix)
	r.frames++
	scene.Noise(r.frame.Image, r.noise, r.frames)
	r.frame.Time, r.detector.regions = r.frame.Time.Add(time.Second/15), nil
	if _, err := r.Scan(&r.frame, known); err != nil {
		t.Fatal(err)
	}
	return r.detector.regions
}

func (r *rig) isFull(regions []model.Region) bool {
	return len(regions) == 1 && regions[0].Rect == r.room.Rect && regions[0].MinFace == r.detector.options.MinFace
}

func covers(regions []model.Region, face scene.Box) bool {
	box := image.Rect(int(face.X), int(face.Y), int(face.X+face.W), int(face.Y+face.H))
	return slices.ContainsFunc(regions, func(r model.Region) bool {
		return box.In(r.Rect) && r.MinFace <= box.Dx() && (r.MaxFace == 0 || r.MaxFace >= box.Dx())
	})
}

func TestAStillNoisyRoomIsScannedOnceASecond(t *testing.T) {
	for _, noise := range []float64{0, 2, 5, 9} {
		r := newRig(defaultOptions(), noise)
		var full []int
		parts := 0
		for i := range 46 {
			if regions := r.next(t); r.isFull(regions) {
				full = append(full, i)
			} else {
				parts += len(regions)
			}
		}
		if !slices.Equal(full, []int{0, 15, 30, 45}) || parts > 1 {
			t.Errorf("noise %v: full scans at %v, and %d others", noise, full, parts)
		}
	}
}

func TestANewFaceIsScannedAtOnce(t *testing.T) {
	for _, light := range []float64{1, 0.2} {
		for i, size := range []float64{40, 47, 64, 110, 230} {
			r := newRig(defaultOptions(), 2)
			scene.Light(r.room, light, 0)
			r.next(t)
			r.room = scene.Room(640, 480)
			face := scene.Person(r.room, scene.Astronaut(), 143+71*float64(i), 317-37*float64(i), size)
			scene.Light(r.room, light, 0)
			if regions := r.next(t); !covers(regions, face) || size == 40 && r.isFull(regions) {
				t.Errorf("light %v: %+v for %+v", light, regions, face)
			}
			if regions := r.next(t); len(regions) > 0 {
				t.Errorf("light %v, size %v: scanned again at %+v", light, size, regions)
			}
		}
	}
}

func TestKnownFacesAreScannedInRegionsThatDoNotOverlap(t *testing.T) {
	r := newRig(defaultOptions(), 2)
	r.next(t)
	known := []model.Face{{X: 20, Y: 20, W: 50, H: 50}, {X: 90, Y: 40, W: 44, H: 44}, {X: 560, Y: 400, W: 60, H: 60}}
	regions := r.next(t, known...)
	for _, f := range known {
		if len(regions) != 2 || regions[0].Rect.Overlaps(regions[1].Rect) || !covers(regions, scene.Box{X: f.X, Y: f.Y, W: f.W, H: f.H}) {
			t.Fatalf("%+v for %+v", regions, f)
		}
	}
}

func TestMaskedChangesAreNotScanned(t *testing.T) {
	o := defaultOptions()
	o.Masks = []config.Area{{W: 0.5, H: 0.5}}
	r := newRig(o, 2)
	r.next(t)
	scene.Fill(r.room, image.Rect(20, 20, 300, 200), 0)
	if regions := r.next(t); len(regions) > 0 {
		t.Errorf("scanned %+v", regions)
	}
}

func TestShrunkenFramesGiveFullSizeBoxes(t *testing.T) {
	o := defaultOptions()
	o.MinFace, o.MaxFace = 80, 300
	r := newRig(o, 0)
	r.frame.Scale, r.detector.faces = 4, []model.Face{{X: 10, Y: 20, W: 30, H: 30, Score: 0.9}}
	faces, err := r.Scan(&r.frame, nil)
	if err != nil || !slices.Equal(faces, []model.Face{{X: 40, Y: 80, W: 120, H: 120, Score: 0.9}}) {
		t.Errorf("got %+v, %v", faces, err)
	}
	if got := r.detector.options; got.MinFace != 20 || got.MaxFace != 75 {
		t.Errorf("detector options %+v", got)
	}
}

func TestTinyFramesAreScanned(t *testing.T) {
	r := newRig(defaultOptions(), 0)
	r.room = image.NewGray(image.Rect(0, 0, 7, 30))
	r.frame.Image = image.NewGray(r.room.Rect)
	if first, second := r.next(t), r.next(t); !r.isFull(first) || len(second) > 0 {
		t.Errorf("scanned %+v, then %+v", first, second)
	}
}
