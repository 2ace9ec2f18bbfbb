package model_test

import (
	"image"
	"image/draw"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"snowface/internal/scene"
	"snowface/model"
)

var presets = []model.Preset{model.Fast, model.Thorough}

func newDetector(tb testing.TB, o model.Options) *model.Detector {
	tb.Helper()
	m, err := model.Default()
	if err != nil {
		tb.Fatal(err)
	}
	d, err := model.NewDetector(m, o)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(d.Close)
	return d
}

func detect(tb testing.TB, d *model.Detector, frame *image.Gray) []model.Face {
	tb.Helper()
	faces, err := d.Detect(frame)
	if err != nil {
		tb.Fatal(err)
	}
	return slices.Clone(faces)
}

func boxOf(f model.Face) scene.Box { return scene.Box{X: f.X, Y: f.Y, W: f.W, H: f.H} }

func covers(faces []model.Face, want scene.Box) bool {
	return slices.ContainsFunc(faces, func(f model.Face) bool { return boxOf(f).Overlap(want) > 0.5 })
}

// couple is a room with a small face on the left and a large one on the right.
func couple() (frame *image.Gray, small, large scene.Box) {
	frame = scene.Room(640, 480)
	return frame, scene.Person(frame, scene.Astronaut(), 150, 260, 48), scene.Person(frame, scene.Hopper(), 450, 220, 130)
}

// crowd is a frame tiled with faces of the given size.
func crowd(width, height int, size float64) (*image.Gray, []scene.Box) {
	frame, pitch := image.NewGray(image.Rect(0, 0, width, height)), int(1.45*size)
	var faces []scene.Box
	for y := 0; y+pitch <= height; y += pitch {
		for x := 0; x+pitch <= width; x += pitch {
			cell := image.NewGray(image.Rect(0, 0, pitch, pitch))
			face := scene.Poster(cell, scene.Astronaut(), float64(pitch)/2, float64(pitch)/2, size)
			for row := range pitch {
				copy(frame.Pix[(y+row)*width+x:], cell.Pix[row*pitch:][:pitch])
			}
			face.X, face.Y = face.X+float64(x), face.Y+float64(y)
			faces = append(faces, face)
		}
	}
	return frame, faces
}

func noise(r *rand.Rand, width, height int) *image.Gray {
	frame := image.NewGray(image.Rect(0, 0, width, height))
	for i := range frame.Pix {
		frame.Pix[i] = byte(r.Uint32())
	}
	return frame
}

func TestFindsEachFaceOnceAndNothingElse(t *testing.T) {
	frame, small, large := couple()
	for _, preset := range presets {
		o := model.DefaultOptions(640, 480)
		o.Preset = preset
		d := newDetector(t, o)
		if faces := detect(t, d, frame); len(faces) != 2 || !covers(faces, small) || !covers(faces, large) {
			t.Errorf("%v: found %v, want %v and %v", preset, faces, small, large)
		}
		if faces := detect(t, d, scene.Room(640, 480)); len(faces) != 0 {
			t.Errorf("%v: found %v in an empty room", preset, faces)
		}
	}
}

func TestSmallDimFaceOnABrightWallIsFound(t *testing.T) {
	d := newDetector(t, model.DefaultOptions(1920, 1080))
	for _, photo := range []*scene.Photo{scene.Astronaut(), scene.Hopper()} {
		head, frame := image.NewGray(image.Rect(0, 0, 70, 80)), image.NewGray(image.Rect(0, 0, 1920, 1080))
		want := scene.Poster(head, photo, 35, 40, 46)
		scene.Light(head, 0.4, 0)
		scene.Fill(frame, frame.Rect, 230)
		at := image.Pt(605, 280)
		draw.Draw(frame, head.Rect.Add(at), head, image.Point{}, draw.Src)
		want.X, want.Y = want.X+float64(at.X), want.Y+float64(at.Y)
		if faces := detect(t, d, frame); !covers(faces, want) {
			t.Errorf("found %v, want %v", faces, want)
		}
	}
}

func TestThoroughFindsFacesOnTheirSideAndUpsideDown(t *testing.T) {
	const side = 200
	frame := image.NewGray(image.Rect(0, 0, side, side))
	want := scene.Poster(frame, scene.Astronaut(), side/2, side/2, 70)
	o := model.DefaultOptions(side, side)
	o.Preset = model.Thorough
	d := newDetector(t, o)
	for quarters := 1; quarters < 4; quarters++ {
		before := slices.Clone(frame.Pix)
		for i := range frame.Pix {
			frame.Pix[i] = before[(side-1-i%side)*side+i/side]
		}
		if faces := detect(t, d, frame); len(faces) != 1 || !covers(faces, want) {
			t.Errorf("%d quarter turns: found %v, want %v", quarters, faces, want)
		}
	}
}

func TestSizesAndRegionsNarrowTheSearch(t *testing.T) {
	frame, small, large := couple()
	d := newDetector(t, model.DefaultOptions(640, 480))
	for _, c := range []struct {
		region model.Region
		want   scene.Box
	}{
		{model.Region{Rect: frame.Rect, MaxFace: 70}, small},
		{model.Region{Rect: frame.Rect, MinFace: 90}, large},
		{model.Region{Rect: image.Rect(101, 213, 203, 311)}, small},
		{model.Region{Rect: image.Rect(330, -50, 900, 400)}, large},
	} {
		if faces, err := d.DetectRegion(frame, c.region); err != nil || len(faces) != 1 || !covers(faces, c.want) {
			t.Errorf("%+v: found %v, %v; want %v", c.region, faces, err, c.want)
		}
	}
	part, _ := frame.SubImage(image.Rect(333, 77, 600, 400)).(*image.Gray)
	if faces := detect(t, d, part); len(faces) != 1 || !covers(faces, large) {
		t.Errorf("in a sub-image: found %v, want %v", faces, large)
	}
}

func TestThresholdOnlyCutsTheList(t *testing.T) {
	frame, _, _ := couple()
	d := newDetector(t, model.Options{MaxWidth: 640, MaxHeight: 480, MinFace: 20})
	all := detect(t, d, frame)
	if err := d.SetThreshold(0.5); err != nil {
		t.Fatal(err)
	}
	some := detect(t, d, frame)
	if len(some) == 0 || len(all) <= len(some) || !slices.Equal(all[:len(some)], some) || all[len(some)].Score >= 0.5 {
		t.Errorf("at 0: %v\nat 0.5: %v", all, some)
	}
	for _, f := range all {
		if f.Score <= 0 || f.Score >= 1 {
			t.Errorf("score %v", f.Score)
		}
	}
}

func TestCrowdedFrameKeepsItsFaces(t *testing.T) {
	width, height := 640, 480
	if testing.Short() {
		width, height = 320, 160
	}
	frame, want := crowd(width, height, 22)
	for _, preset := range presets {
		o := model.DefaultOptions(width, height)
		o.MinFace, o.Preset = 20, preset
		faces := detect(t, newDetector(t, o), frame)
		missed := slices.DeleteFunc(slices.Clone(want), func(b scene.Box) bool { return covers(faces, b) })
		if len(missed) > 0 || len(faces) != len(want) {
			t.Errorf("%v: %d faces of %d, missing %v", preset, len(faces), len(want), missed)
		}
	}
}

func TestMoreFacesThanFitGivesTheBest(t *testing.T) {
	if testing.Short() {
		return
	}
	frame, _ := crowd(1920, 1080, 22)
	o := model.DefaultOptions(1920, 1080)
	o.MinFace = 20
	d := newDetector(t, o)
	scene.Noise(frame, 10, 1)
	plain := scene.Person(frame, scene.Astronaut(), 1700, 800, 120)
	if faces := detect(t, d, frame); len(faces) != model.MaxFaces || !covers(faces, plain) {
		t.Errorf("%d faces, want %d with the clear one among them", len(faces), model.MaxFaces)
	}
}

func TestThreadsAndEarlierFramesChangeNothing(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	frame, _ := crowd(400, 200, 30)
	o := model.Options{MaxWidth: 400, MaxHeight: 200, MinFace: 20}
	want := detect(t, newDetector(t, o), frame)
	o.Threads = 3
	d := newDetector(t, o)
	detect(t, d, noise(r, 333, 111))
	if got := detect(t, d, frame); len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestAnySizeAndStrideGivesTheFacesOfThePackedFrame(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	photo := scene.Astronaut()
	found := 0
	for range 60 {
		width, height := 1+r.IntN(130), 1+r.IntN(130)
		packed := noise(r, width, height)
		scene.Poster(packed, photo, float64(width)/2, float64(height)/2, 14+60*r.Float64())
		padded := noise(r, width+r.IntN(50), height)
		for y := range height {
			copy(padded.Pix[y*padded.Stride:], packed.Pix[y*width:][:width])
		}
		padded.Rect, padded.Pix = packed.Rect, slices.Clip(padded.Pix[:(height-1)*padded.Stride+width])
		d := newDetector(t, model.Options{MaxWidth: width, MaxHeight: height, MinFace: model.SmallestFace + r.IntN(30), Preset: presets[r.IntN(2)]})
		want := detect(t, d, packed)
		if got := detect(t, d, padded); !slices.Equal(got, want) {
			t.Fatalf("%d×%d with a stride of %d: got %v, want %v", width, height, padded.Stride, got, want)
		}
		found += len(want)
	}
	if found < 15 {
		t.Errorf("only %d faces were compared", found)
	}
}

func TestNoFrameAllocates(t *testing.T) {
	crowded, _ := crowd(200, 150, 22)
	for _, threads := range []int{1, 2} {
		d := newDetector(t, model.Options{MaxWidth: 200, MaxHeight: 150, MinFace: 20, Threads: threads, Preset: presets[threads-1]})
		for _, frame := range []*image.Gray{crowded, noise(rand.New(rand.NewPCG(3, 3)), 200, 150)} {
			if count := testing.AllocsPerRun(5, func() { _, _ = d.Detect(frame) }); count != 0 {
				t.Errorf("%d threads: %v allocations a frame", threads, count)
			}
		}
	}
}

func TestMemoryIsKnownBeforehand(t *testing.T) {
	m, err := model.Default()
	if err != nil {
		t.Fatal(err)
	}
	for i, o := range []model.Options{
		{MaxWidth: 640, MaxHeight: 480, MinFace: 20},
		{MaxWidth: 640, MaxHeight: 480, MinFace: 20, Preset: model.Thorough},
		{MaxWidth: 3840, MaxHeight: 2160, MinFace: 12, Threads: 4},
		{MaxWidth: 1, MaxHeight: 1, MinFace: 80},
	} {
		promised, err := model.Memory(m, o)
		if err != nil {
			t.Fatal(err)
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		newDetector(t, o)
		runtime.ReadMemStats(&after)
		if taken := int64(after.TotalAlloc - before.TotalAlloc); taken > promised || taken < promised*2/3 {
			t.Errorf("%+v: took %d bytes, promised %d", o, taken, promised)
		}
		if i < 2 && promised >= 2_000_000 {
			t.Errorf("%+v: %d bytes, want under 2 MB", o, promised)
		}
	}
}

func TestBoxOfAStillFaceIsSteady(t *testing.T) {
	const frames = 30
	sizes := []float64{44, 57, 70, 91, 115}
	if testing.Short() {
		sizes = sizes[2:3]
	}
	d, frame, room := newDetector(t, model.DefaultOptions(240, 240)), scene.Room(240, 240), scene.Room(240, 240)
	for _, photo := range []*scene.Photo{scene.Astronaut(), scene.Hopper()} {
		var moved, grown float64 // mean shares of the box's size
		for _, size := range sizes {
			var last scene.Box
			for i := range frames + 1 {
				copy(frame.Pix, room.Pix)
				scene.Person(frame, photo, 120, 120, size)
				scene.Noise(frame, 3, uint64(i))
				faces := detect(t, d, frame)
				if len(faces) != 1 {
					t.Fatalf("size %v, frame %d: %v", size, i, faces)
				}
				box := boxOf(faces[0])
				if i > 0 {
					x, y := box.Centre()
					lastX, lastY := last.Centre()
					moved += math.Hypot(x-lastX, y-lastY) / last.W / float64(frames*len(sizes))
					grown += math.Abs(box.W-last.W) / last.W / float64(frames*len(sizes))
				}
				last = box
			}
		}
		t.Logf("from frame to frame the centre moves by %.2f%% and the size by %.2f%%", 100*moved, 100*grown)
		if max(moved, grown) >= 0.02 {
			t.Error("want under 2%")
		}
	}
}

func TestBadOptionsAndFramesAreNamed(t *testing.T) {
	for want, change := range map[string]func(*model.Options){
		"each side":     func(o *model.Options) { o.MaxWidth = 0 },
		"megapixels":    func(o *model.Options) { o.MaxWidth, o.MaxHeight = 20_000, 20_000 },
		"smallest face": func(o *model.Options) { o.MinFace = 5 },
		"largest face":  func(o *model.Options) { o.MaxFace = 30 },
		"threshold":     func(o *model.Options) { o.Threshold = math.NaN() },
		"preset":        func(o *model.Options) { o.Preset = 9 },
		"threads":       func(o *model.Options) { o.Threads = -1 },
	} {
		o := model.DefaultOptions(64, 64)
		change(&o)
		if err := o.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a word on %q", err, want)
		}
	}
	d := newDetector(t, model.DefaultOptions(64, 64))
	for want, frame := range map[string]*image.Gray{
		"larger than": image.NewGray(image.Rect(0, 0, 65, 10)),
		"cannot hold": {Pix: make([]byte, 64*64-1), Stride: 64, Rect: image.Rect(0, 0, 64, 64)},
		"stride of 9": {Pix: make([]byte, 64*64), Stride: 9, Rect: image.Rect(0, 0, 64, 64)},
	} {
		if _, err := d.Detect(frame); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a word on %q", err, want)
		}
	}
}
