package trainer

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"snowface/internal/scene"
	"snowface/model"
	"snowface/model/dataset"
	"snowface/model/internal/modelfile"
	"snowface/model/internal/papernet"
	"snowface/model/snow"
)

// ownPhotos writes a folder as a user would: a few portraits and some scenes.
func ownPhotos(t *testing.T) string {
	t.Helper()
	dir, labels := t.TempDir(), "image\tkind\tx\ty\tw\th\n"
	save := func(name string, picture *image.Gray) {
		var encoded bytes.Buffer
		if err := png.Encode(&encoded, picture); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), encoded.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for i := range 60 {
		name, picture := fmt.Sprintf("face%d.png", i), scene.Room(64, 64)
		x, y := 30+float64(i%5), 31+float64(i%3)
		scene.Person(picture, scene.Astronaut(), x, y, 32)
		scene.Noise(picture, 3, uint64(i))
		save(name, picture)
		labels += fmt.Sprintf("%s\tface\t%v\t%v\t32\t32\n", name, x-16+float64(i%4)-1.5, y-16+float64(i%7)/2-1.5)
	}
	for i, picture := range []*image.Gray{scene.Room(160, 120), scene.Coffee().Gray, scene.Rocket().Gray} {
		name := fmt.Sprintf("scene%d.png", i)
		save(name, picture)
		labels += name + "\tempty\n"
	}
	if err := os.WriteFile(filepath.Join(dir, "labels.tsv"), []byte(labels), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func trained(t *testing.T, kind modelfile.Kind, dir string) string {
	t.Helper()
	images, err := Labels([]string{dir})
	if err != nil {
		t.Fatal(err)
	}
	data, err := NewData(images, FullFaces, 1)
	if err != nil {
		t.Fatal(err)
	}
	m, err := bootstrap(t.Context(), kind, data, plan{rounds: 3, scenes: 2}, func() {})
	if err != nil {
		t.Fatal(err)
	}
	m.Network.Calibration.Spread = 1000
	path := filepath.Join(t.TempDir(), "own.snow")
	if err := m.save(path); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTrainedModelFindsTheFaceElsewhere(t *testing.T) {
	kinds := []modelfile.Kind{modelfile.Primitive, modelfile.Multiscale}
	if testing.Short() {
		kinds = kinds[:1]
	}
	dir := ownPhotos(t)
	for _, kind := range kinds {
		path := trained(t, kind, dir)
		m, err := model.Load(path)
		if err != nil || m.Kind() != kind.String() {
			t.Fatal(m, err)
		}
		options := model.DefaultOptions(320, 240)
		options.Threshold, options.Preset = 0, model.Thorough
		detector, err := model.NewDetector(m, options)
		if err != nil {
			t.Fatal(err)
		}
		frame := scene.Room(320, 240)
		scene.Person(frame, scene.Astronaut(), 200, 110, 60)
		faces, err := detector.Detect(frame)
		if err != nil || len(faces) == 0 {
			t.Fatal(kind, faces, err)
		}
		if best := faces[0]; math.Hypot(best.X+best.W/2-200, best.Y+best.H/2-110) > 8 || math.Abs(best.W-60) > 12 {
			t.Errorf("%s: the best face is %+v", kind, best)
		}
		if opened, err := Open(path); err != nil || opened.Links.Linked(snow.Face) < papernet.Pixels {
			t.Errorf("%s: the links were not kept: %v", kind, err)
		}
	}
}

func TestCoresDoNotChangeTheBytes(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	dir := ownPhotos(t)
	var files [2][]byte
	for i, cores := range []int{1, 4} {
		runtime.GOMAXPROCS(cores)
		var err error
		if files[i], err = os.ReadFile(trained(t, modelfile.Primitive, dir)); err != nil {
			t.Fatal(err)
		}
	}
	if !bytes.Equal(files[0], files[1]) {
		t.Error("the files differ")
	}
}

func TestUnusableLabelsNameTheCause(t *testing.T) {
	face := dataset.Box{Kind: dataset.Face, Confidence: 1}
	profile := dataset.Box{Kind: dataset.Face, Confidence: 1, Yaw: 0.3}
	for want, images := range map[string][]dataset.Image{
		"no faces":     {{Boxes: []dataset.Box{profile}}, {}},
		"no non-faces": {{Boxes: []dataset.Box{face}}},
	} {
		if _, err := NewData(images, 10, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}

func TestNoNonFaceIsCutFromAnIgnoredBox(t *testing.T) {
	dir := ownPhotos(t)
	search, counts := Search{Scenes: 1, Step: 4, PerScene: 1 << 20}, [2]int{}
	for i, boxes := range [][]dataset.Box{nil, {{Kind: dataset.Ignore, Rect: dataset.Rect{X: 16, Y: 16, W: 32, H: 32}}}} {
		images := []dataset.Image{{Boxes: []dataset.Box{{Confidence: 1}}}, {Path: filepath.Join(dir, "face0.png"), Boxes: boxes}}
		data, err := NewData(images, 1, 1)
		if err != nil {
			t.Fatal(err)
		}
		windows, err := data.NonFaces(t.Context(), search)
		if err != nil {
			t.Fatal(err)
		}
		counts[i] = len(windows)
	}
	if counts[1] == 0 || counts[1] > counts[0]*2/3 {
		t.Errorf("%d windows, and %d with the middle ignored", counts[0], counts[1])
	}
}

func TestQuantisingKeepsTheSign(t *testing.T) {
	links := make([][2]float32, papernet.Values*papernet.Pixels)
	for feature := range links {
		links[feature] = [2]float32{snow.NonFace: 2, snow.Face: 1 + float32(feature%papernet.Values)/100}
	}
	n := quantise(modelfile.Primitive, snow.NewNetwork(links))
	for grey, face := range map[uint8]bool{0: false, 98: false, 102: true, 255: true} {
		window := papernet.Window(bytes.Repeat([]byte{grey}, papernet.Pixels))
		if score := n.Score(window.Active(n.Kind, new([papernet.MaxActive]int32))); (score > 0) != face {
			t.Errorf("grey %d scores %d", grey, score)
		}
	}
}
