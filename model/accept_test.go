//go:build accept

package model_test

import (
	"bytes"
	"image"
	"image/jpeg"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"snowface/internal/imagefile"
	"snowface/internal/scene"
	"snowface/model"
	"snowface/model/dataset"
	"snowface/model/eval"
)

func loadSet(t *testing.T, name string) *dataset.Set {
	t.Helper()
	if os.Getenv("DATA") == "" {
		t.Fatal("set DATA to the data folder")
	}
	set, err := dataset.Load(filepath.Join(os.Getenv("DATA"), "bench", name))
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// The floors lie just under the figures in docs/model.md, to catch a decline.
func TestAcceptRecall(t *testing.T) {
	m, err := model.Default()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		set    string
		alarms int
		floors [2]float64 // by preset
	}{
		{"fddb", 50, [2]float64{0.895, 0.905}},
		{"cmu-mit", 10, [2]float64{0.93, 0.94}},
		{"cmu-rotated", 10, [2]float64{0.88, 0.97}},
	} {
		set := loadSet(t, c.set)
		minFace := eval.ProtocolFor(set.Dir).MinFace
		for _, preset := range presets {
			found, err := eval.Detect(t.Context(), set, m, model.Options{MinFace: minFace, Preset: preset}, func() {})
			if err != nil {
				t.Fatal(err)
			}
			result := eval.Score(set, dataset.Run{Detections: found}, minFace)
			recall, alarms := result.AtThreshold(model.DefaultThreshold)
			t.Logf("%s, %v: %.3f at %d; %.3f with %d false alarms at the default threshold", c.set, preset, result.Recall(c.alarms), c.alarms, recall, alarms)
			if result.Recall(c.alarms) < c.floors[preset] {
				t.Errorf("%s, %v: recall is under %v", c.set, preset, c.floors[preset])
			}
			if c.set == "fddb" && alarms != 20 {
				t.Errorf("%v: the default threshold is not calibrated to 20 false alarms", preset)
			}
		}
	}
}

func TestAcceptPoorCamerasCostUnderFivePoints(t *testing.T) {
	conditions := []struct {
		name  string
		apply func(picture *image.Gray, faces []dataset.Box, seed uint64) (*image.Gray, error)
	}{
		{"unchanged", func(p *image.Gray, _ []dataset.Box, _ uint64) (*image.Gray, error) { return p, nil }},
		{"a quarter of the light, with noise", func(p *image.Gray, _ []dataset.Box, seed uint64) (*image.Gray, error) {
			scene.Light(p, 0.25, 0)
			scene.Noise(p, 2, seed)
			return p, nil
		}},
		{"backlit", func(p *image.Gray, faces []dataset.Box, _ uint64) (*image.Gray, error) { return backlit(p, faces), nil }},
		{"veiled by glare", func(p *image.Gray, _ []dataset.Box, seed uint64) (*image.Gray, error) {
			scene.Light(p, 0.3, 120)
			scene.Noise(p, 2, seed)
			return p, nil
		}},
		{"JPEG at quality 20", func(p *image.Gray, _ []dataset.Box, _ uint64) (*image.Gray, error) { return compressed(p) }},
	}
	set := loadSet(t, "fddb")
	found := make([][][]dataset.Detection, len(conditions))
	for c := range found {
		found[c] = make([][]dataset.Detection, len(set.Images))
	}
	err := eval.EachImage(t.Context(), set.Images, func(i int, original *image.Gray) error {
		m, err := model.Default()
		if err != nil {
			return err
		}
		d, err := model.NewDetector(m, model.DefaultOptions(original.Rect.Dx(), original.Rect.Dy()))
		if err != nil {
			return err
		}
		for c, condition := range conditions {
			picture, err := condition.apply(&image.Gray{Pix: slices.Clone(original.Pix), Stride: original.Stride, Rect: original.Rect}, set.Images[i].Boxes, uint64(i))
			if err != nil {
				return err
			}
			faces, err := d.Detect(picture)
			if err != nil {
				return err
			}
			for _, f := range faces {
				found[c][i] = append(found[c][i], dataset.Detection{Rect: dataset.Rect{X: f.X, Y: f.Y, W: f.W, H: f.H}, Score: f.Score})
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	var unchanged float64
	for c, condition := range conditions {
		recall, alarms := eval.Score(set, dataset.Run{Detections: found[c]}, model.DefaultMinFace).AtThreshold(model.DefaultThreshold)
		t.Logf("%s: %.3f with %d false alarms", condition.name, recall, alarms)
		if c == 0 {
			unchanged = recall
		} else if unchanged-recall >= 0.05 {
			t.Errorf("%s: recall falls by %.3f", condition.name, unchanged-recall)
		}
	}
}

// backlit leaves each head at 0.3 of its contrast under a veil of glare, and
// makes everything further away much brighter.
func backlit(p *image.Gray, faces []dataset.Box) *image.Gray {
	for y := range p.Rect.Dy() {
		for x := range p.Rect.Dx() {
			outside := 1.0
			for _, face := range faces {
				centreX, centreY := face.Centre()
				across, down := (float64(x)-centreX)/(0.55*face.W), (float64(y)-centreY)/(0.75*face.H)
				outside = min(outside, max(across*across+down*down-1, 0)*2)
			}
			v := float64(p.Pix[y*p.Stride+x])
			p.Pix[y*p.Stride+x] = byte((1-outside)*(30+0.3*v) + outside*min(140+0.7*v, 255))
		}
	}
	return p
}

func compressed(p *image.Gray) (*image.Gray, error) {
	var file bytes.Buffer
	if err := jpeg.Encode(&file, p, &jpeg.Options{Quality: 20}); err != nil {
		return nil, err
	}
	return new(imagefile.Reader).Read(&file)
}
