//go:build accept

package daemon

import (
	"image"
	"math"
	"os"
	"path/filepath"
	"testing"

	"snowface/internal/imagefile"
	"snowface/internal/scene"
	"snowface/model/dataset"
	"snowface/sensor/sensortest"
)

func dataPath(t *testing.T, name string) string {
	t.Helper()
	if os.Getenv("DATA") == "" {
		t.Fatal("set DATA to the absolute path of the data folder")
	}
	return filepath.Join(os.Getenv("DATA"), name)
}

func TestAcceptClipsGiveTheSameVisitsAsFullScans(t *testing.T) {
	for _, clip := range []string{"signing-book.mkv", "signing-night.mkv", "signing-walk.mkv", "room.mp4"} {
		settings := testSettings()
		settings.Camera.Source = dataPath(t, "clips/"+clip)
		sparing := replay(t, settings, nil)
		settings.Detector.FullScanEvery = 0
		full := replay(t, settings, nil)
		t.Logf("%s: %q at %.2f s; with full scans %q at %.2f s", clip, story(sparing.events), sparing.times, story(full.events), full.times)
		sparing.expect(t, story(full.events))
		for i := range full.times {
			if math.Abs(sparing.times[i]-full.times[i]) > 0.2 {
				t.Errorf("%s: event %d differs", clip, i)
			}
		}
	}
}

// paintOut covers a face with an ellipse of its own mean grey, which fades out at the rim.
func paintOut(photo *image.Gray, face dataset.Rect) {
	x, y := face.Centre()
	across, down := 0.65*face.Side(), 0.85*face.Side()
	area := image.Rect(int(x-across), int(y-down), int(x+across)+1, int(y+down)+1).Intersect(photo.Rect)
	each := func(visit func(pixel *uint8, cover float64)) {
		for row := area.Min.Y; row < area.Max.Y; row++ {
			for column := area.Min.X; column < area.Max.X; column++ {
				radius := math.Hypot((float64(column)-x)/across, (float64(row)-y)/down)
				visit(&photo.Pix[photo.PixOffset(column, row)], min(max(5*(1-radius), 0), 1))
			}
		}
	}
	var sum, weight float64
	each(func(pixel *uint8, cover float64) { sum, weight = sum+cover*float64(*pixel), weight+cover })
	each(func(pixel *uint8, cover float64) {
		if cover > 0 {
			*pixel = uint8(cover*sum/weight + (1-cover)*float64(*pixel))
		}
	})
}

// Each photo is a scene of 3 s at 15 fps, which moves 11 px a second on each axis.
func TestAcceptPansOverPaintedOutPhotos(t *testing.T) {
	const frames, travel, noise = 45, 33, 3
	set, err := dataset.Load(dataPath(t, "bench/fddb"))
	must(t, err)
	var reader imagefile.Reader
	arrivals := 0
	for i, labelled := range set.Images {
		photo, err := reader.ReadFile(labelled.Path)
		must(t, err)
		for _, face := range labelled.Boxes {
			paintOut(photo, face.Rect)
		}
		frame := image.NewGray(image.Rectangle{Max: photo.Rect.Size().Sub(image.Pt(travel, travel))})
		o := replay(t, testSettings(), sensortest.Recording(sceneFPS, frames, func(number int) *image.Gray {
			x, y := number*travel/frames, (number*travel+frames/2)/frames
			for row := range frame.Rect.Dy() {
				copy(frame.Pix[row*frame.Stride:][:frame.Stride], photo.Pix[photo.PixOffset(x, y+row):])
			}
			scene.Noise(frame, noise, uint64(i*frames+number))
			return frame
		}))
		arrivals += int(o.states[frames-1].Totals.Visits)
		for j, e := range o.events {
			t.Logf("%s: %s at %.1f s, %+v", labelled.Name, e.Type, o.times[j], e.Face)
		}
	}
	rate := 200 * float64(arrivals) / float64(len(set.Images))
	t.Logf("%d arrivals in %d scenes: %.2f per 200", arrivals, len(set.Images), rate)
	if rate >= 1 {
		t.Error("that is one per 200 or more")
	}
}
