package papernet

import (
	"image"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"snowface/model/internal/modelfile"
	"snowface/model/internal/network"
	"snowface/model/internal/search"
)

var kinds = []modelfile.Kind{modelfile.Primitive, modelfile.Multiscale}

func TestEqualise(t *testing.T) {
	var w Window
	for i := range w {
		w[i] = []uint8{10, 11, 11, 40}[i%4]
	}
	Equalise(w[:])
	// A quarter, three quarters and all of 255.
	if want := []uint8{64, 191, 191, 255}; !slices.Equal(w[:4], want) {
		t.Errorf("got %v, want %v", w[:4], want)
	}
}

func TestPrimitiveFeaturesAreThePapers(t *testing.T) {
	var w Window
	w[7*Side+3], w[Pixels-1] = 200, 255
	active := w.Active(modelfile.Primitive, new([MaxActive]int32))
	if len(active) != 400 || Values*Blocks(modelfile.Primitive) != 102_400 {
		t.Fatalf("%d active", len(active))
	}
	// 256 × (y × 20 + x) + intensity.
	if active[0] != 0 || active[143] != 36_808 || active[399] != 102_399 {
		t.Errorf("features %d, %d, %d", active[0], active[143], active[399])
	}
}

func TestMultiscaleFeaturesAreThePapers(t *testing.T) {
	var w Window
	for i := range w {
		w[i] = 128
	}
	w[2*Side+4], w[2*Side+5], w[3*Side+4], w[3*Side+5] = 0, 0, 40, 40
	active := w.Active(modelfile.Multiscale, new([MaxActive]int32))
	if len(active) != 400+100+25+4 || Values*Blocks(modelfile.Multiscale) != 135_424 {
		t.Fatalf("%d active", len(active))
	}
	// A class is 16 × Φ((value + ½ − mean) / deviation), rounded down.
	for _, c := range []struct {
		name                string
		block, mean, spread int32
	}{
		{"a flat 2×2: mean 128, spread 0", 400, 8, 1},
		{"the marked 2×2: mean 20, spread 20", 400 + 12, 0, 7},
		{"its 4×4: mean 101, spread 47", 500 + 1, 5, 10},
		{"its 10×10: mean 123, spread 21", 525, 7, 0},
		{"a flat 10×10", 528, 8, 0},
	} {
		if got, want := active[c.block], 256*c.block+16*c.mean+c.spread; got != want {
			t.Errorf("%s: feature %d, want %d", c.name, got, want)
		}
	}
}

func TestClassesAreFinerNearTheMiddle(t *testing.T) {
	var widths [16]int
	for _, class := range scale4.mean {
		widths[class]++
	}
	if widths[8] == 0 || widths[0] < 3*widths[8] || widths[15] < 3*widths[8] {
		t.Errorf("widths %v", widths)
	}
}

func randomNetwork(random *rand.Rand, kind modelfile.Kind) *Network {
	n := &Network{Kind: kind, Weights: make([]int8, Values*Blocks(kind))}
	n.Bias, n.Calibration = 100, network.Calibration{Middle: 5000, Spread: 1000}
	for i := range n.Weights {
		n.Weights[i] = int8(random.IntN(255) - 127)
	}
	for i, cell := range random.Perm(Cells) {
		n.Order[i], n.Floors[i/CellsPerStage] = uint8(cell), NoFloor
	}
	return n
}

// noise has rows that use few grey values and rows that use all.
func noise(random *rand.Rand, width, height int) *image.Gray {
	frame := image.NewGray(image.Rect(0, 0, width, height))
	for i := range frame.Pix {
		frame.Pix[i] = uint8(random.IntN(1 + min(i/width*i/width/20, 255)))
	}
	return frame
}

func TestScanAgreesWithWindowsCutOneByOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	frame := noise(random, tileColumns+Side+6, tileRows+Side+5)
	region := search.Region{Rect: image.Rect(3, 1, frame.Rect.Max.X-1, frame.Rect.Max.Y-1), MinFace: Side, MaxFace: Side}
	for i, kind := range kinds {
		n, step := randomNetwork(random, kind), 1+i
		cascade, scanner, seen := n.Compile(), NewScanner(frame.Rect.Dx(), frame.Rect.Dy()), map[image.Point]bool{}
		scanner.Scan(frame, region, step, func(v *View) {
			box := scanner.Box(0)
			corner := image.Pt(int(box.X)-Side/2, int(box.Y)-Side/2)
			seen[corner] = true
			// The resampler blends a region's last row and column.
			if corner.X+Side == region.Rect.Max.X || corner.Y+Side == region.Rect.Max.Y || random.IntN(16) > 0 {
				return
			}
			var want, got Window
			for y := range Side {
				copy(want[y*Side:][:Side], frame.Pix[frame.PixOffset(corner.X, corner.Y+y):])
			}
			Equalise(want[:])
			if v.Equalised(&got); got != want {
				t.Fatalf("the window at %v differs", corner)
			}
			if got, want := cascade.Score(v), n.Score(want.Active(kind, new([MaxActive]int32))); got != want {
				t.Fatalf("%s at %v: score %d, want %d", kind, corner, got, want)
			}
		})
		if want := ((region.Rect.Dx()-Side)/step + 1) * ((region.Rect.Dy()-Side)/step + 1); len(seen) != want {
			t.Errorf("step %d: %d windows, want %d", step, len(seen), want)
		}
	}
}

func TestTenStepsReach124Pixels(t *testing.T) {
	frame := image.NewGray(image.Rect(0, 0, 160, 160))
	scanner, sizes := NewScanner(160, 160), map[int]bool{}
	scanner.Scan(frame, search.Region{Rect: frame.Rect, MinFace: Side, MaxFace: 124}, 8, func(*View) {
		sizes[int(scanner.Box(0).Size+0.5)] = true
	})
	if len(sizes) != 11 || !sizes[20] || !sizes[24] || !sizes[124] {
		t.Errorf("sizes %v", sizes)
	}
}

func TestFloorGivesUpAWindow(t *testing.T) {
	n := randomNetwork(rand.New(rand.NewPCG(1, 2)), modelfile.Primitive)
	for i := range n.Weights {
		n.Weights[i] = 1
	}
	view := View{pix: make([]uint8, Side*tileStride)}
	const afterThreeStages = 100 + 3*16
	for floor, want := range map[int32]int32{afterThreeStages: 500, afterThreeStages + 1: 0} {
		n.Floors[2] = floor
		if got := n.Compile().Score(&view); got != want {
			t.Errorf("floor %d: score %d, want %d", floor, got, want)
		}
	}
}

func TestFinderKeepsToItsMemory(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, kind := range kinds {
		cascade, frame := randomNetwork(random, kind).Compile(), noise(random, 90, 70)
		limits := search.Limits{MaxWidth: 90, MaxHeight: 70, MinFace: 16, Thorough: kind == modelfile.Primitive, Threads: 1}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		finder := cascade.NewFinder(limits)
		runtime.ReadMemStats(&after)
		if taken := int64(after.TotalAlloc - before.TotalAlloc); taken > cascade.Memory(limits) {
			t.Errorf("%s took %d bytes, over %d", kind, taken, cascade.Memory(limits))
		}
		// A random network accepts half of all windows, which overfills the buffer.
		var faces []search.Box
		if allocations := testing.AllocsPerRun(1, func() { faces = finder.Find(frame, Whole(frame, 16)) }); allocations != 0 {
			t.Errorf("%s: %v allocations", kind, allocations)
		}
		if len(faces) < 2 || faces[0].Score >= 1 || faces[0].Score < faces[1].Score || faces[len(faces)-1].Score <= 0 {
			t.Errorf("%s: faces %v", kind, faces)
		}
		for side := 1; side < 24; side++ {
			finder.Find(frame, search.Region{Rect: image.Rect(90-side, 70-side, 90, 70), MinFace: 16, MaxFace: 99})
		}
	}
}

func envelope(t testing.TB, n *Network) modelfile.File {
	t.Helper()
	file, err := modelfile.Decode(n.Encode())
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestFile(t *testing.T) {
	n := randomNetwork(rand.New(rand.NewPCG(5, 6)), modelfile.Multiscale)
	if read, err := Decode(envelope(t, n)); err != nil || read.Settings != n.Settings || !slices.Equal(read.Weights, n.Weights) {
		t.Fatalf("the network changed on its way through a file: %v", err)
	}
	for want, spoil := range map[string]func(*Network){
		"bytes, not":   func(n *Network) { n.Kind = modelfile.Primitive },
		"never summed": func(n *Network) { n.Order[0] = 200 },
		"bias":         func(n *Network) { n.Bias = 1<<31 - 1 },
		"calibration":  func(n *Network) { n.Calibration.Spread = 0 },
	} {
		spoilt := *n
		spoil(&spoilt)
		if _, err := Decode(envelope(t, &spoilt)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}

// FuzzSettings changes what precedes the weights, since any weights are valid.
func FuzzSettings(f *testing.F) {
	random := rand.New(rand.NewPCG(7, 8))
	file, frame := envelope(f, randomNetwork(random, modelfile.Multiscale)), noise(random, 24, 24)
	f.Add(file.Payload[:len(file.Payload)-Values*MaxActive])
	f.Fuzz(func(t *testing.T, settings []byte) {
		changed := file
		changed.Payload = slices.Clone(file.Payload)
		copy(changed.Payload, settings)
		opened, err := Open(changed)
		if err != nil {
			return
		}
		for _, face := range opened.NewFinder(search.Limits{MaxWidth: 24, MaxHeight: 24, MinFace: Side}).Find(frame, Whole(frame, Side)) {
			if !(face.Score >= 0 && face.Score <= 1) {
				t.Errorf("score %v", face.Score)
			}
		}
	})
}
