package train

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"snowface/internal/scene"
	"snowface/model"
)

func writeFile(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
}

// ownPhotos writes a folder as a user would: whole photos, some with a face.
func ownPhotos(t *testing.T, faces, empties int) string {
	t.Helper()
	dir, labels := t.TempDir(), "image\tkind\tx\ty\tw\th\n"
	for i := range faces + empties {
		picture, name := scene.Room(300+7*i, 220), fmt.Sprintf("%d.png", i)
		if i < faces {
			box := scene.Person(picture, []*scene.Photo{scene.Astronaut(), scene.Hopper()}[i%2], float64(60+20*i), 100, float64(40+6*i))
			labels += fmt.Sprintf("%s\tface\t%v\t%v\t%v\t%v\n", name, box.X, box.Y, box.W, box.H)
		} else {
			if i%2 == 1 {
				picture = []*image.Gray{scene.Coffee().Gray, scene.Rocket().Gray}[i/2%2]
			}
			labels += name + "\tempty\t\t\t\t\n"
		}
		var file bytes.Buffer
		if err := png.Encode(&file, picture); err != nil {
			t.Fatal(err)
		}
		writeFile(t, filepath.Join(dir, name), file.Bytes())
	}
	writeFile(t, filepath.Join(dir, "labels.tsv"), []byte(labels))
	return dir
}

func TestTrainingIsRepeatableResumableAndFindsFaces(t *testing.T) {
	data, err := Load([]string{ownPhotos(t, 8, 10)}, "", nil)
	if err != nil {
		t.Fatal(err)
	}
	recipe, checkpoint := DefaultRecipe().Scaled(0.01), filepath.Join(t.TempDir(), "checkpoint")

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, err = Train(ctx, data, recipe, checkpoint, func(task string, _ int) func() {
		if task == "first look, correcting" {
			return interrupt
		}
		return func() {}
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("an interrupted run gave %v", err)
	}
	reseeded := recipe
	reseeded.Seed++
	if _, err := Train(t.Context(), data, reseeded, checkpoint, nil); err == nil || !strings.Contains(err.Error(), "other data or settings") {
		t.Fatalf("another run's checkpoint gave %v", err)
	}
	if testing.Short() {
		return
	}

	var tasks []string
	resumed, err := Train(t.Context(), data, recipe, checkpoint, func(task string, _ int) func() {
		tasks = append(tasks, task)
		return func() {}
	})
	if err != nil || slices.Contains(tasks, "sweep") {
		t.Fatalf("resuming did %q and gave %v", tasks, err)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 3))
	straight, err := Train(t.Context(), data, recipe, checkpoint+"2", nil)
	if err != nil || !bytes.Equal(straight, resumed) {
		t.Fatalf("a run on more threads gave other bytes than a resumed one (%v)", err)
	}

	m, err := model.Parse(straight)
	if err != nil {
		t.Fatal(err)
	}
	d, err := model.NewDetector(m, model.Options{MaxWidth: 400, MaxHeight: 300, MinFace: 40})
	if err != nil {
		t.Fatal(err)
	}
	frame := scene.Room(400, 300)
	want := scene.Person(frame, scene.Hopper(), 250, 170, 77)
	faces, err := d.Detect(frame)
	if err != nil || len(faces) == 0 || want.Overlap(scene.Box{X: faces[0].X, Y: faces[0].Y, W: faces[0].W, H: faces[0].H}) < 0.6 {
		t.Errorf("found %v, %v; want %v first", faces, err, want)
	}
}

func TestMissingMaterialIsNamed(t *testing.T) {
	for cause, dir := range map[string]string{
		"no faces": ownPhotos(t, 0, 2), "no non-faces": ownPhotos(t, 1, 0), "nothing to calibrate on": ownPhotos(t, 1, 1),
	} {
		if _, err := Load([]string{dir}, "", nil); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestCalibrationFollowsTheRateOfFalseAlarms(t *testing.T) {
	// Ten times as many false alarms for every 100 of score.
	var alarms []float64
	for rank := range 1000 {
		alarms = append(alarms, 500-100*math.Log10(float64(rank+1)))
	}
	for allowed, middle := range map[float64]float32{20: 370, 0.1: 600} {
		got := fit(alarms, allowed)
		if math.Abs(float64(got.Middle-middle)) > 25 || math.Abs(float64(got.Apply(middle-100))-0.25) > 0.03 {
			t.Errorf("%v allowed: %+v", allowed, got)
		}
	}
}
