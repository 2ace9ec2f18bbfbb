package scene_test

import (
	"bytes"
	"image"
	"math"
	"testing"

	"snowface/internal/scene"
)

func blank(width, height int, shade uint8) *image.Gray {
	frame := image.NewGray(image.Rect(0, 0, width, height))
	scene.Fill(frame, frame.Rect, shade)
	return frame
}

func TestPosterAtItsOwnSizeAndPlaceIsThePhoto(t *testing.T) {
	for _, photo := range []*scene.Photo{scene.Astronaut(), scene.Hopper()} {
		frame := image.NewGray(photo.Gray.Rect)
		x, y := photo.Face.Centre()
		if box := scene.Poster(frame, photo, x, y, photo.Face.W); box != photo.Face {
			t.Errorf("box = %v, want %v", box, photo.Face)
		}
		if !bytes.Equal(frame.Pix, photo.Gray.Pix) {
			t.Error("the pixels differ from the photo's")
		}
	}
}

func TestPersonKeepsTheBackgroundAndLandsOnTheBox(t *testing.T) {
	photo := scene.Astronaut()
	frame := blank(300, 300, 7)
	box := scene.Person(frame, photo, 150, 100, photo.Face.W/2)
	if got := frame.GrayAt(200, 60).Y; got != 7 {
		t.Errorf("beside the head: %d, want the background", got)
	}
	var difference float64
	for y := range int(box.H) {
		for x := range int(box.W) / 2 {
			x += int(box.W) / 4
			want := photo.Gray.GrayAt(int(photo.Face.X)+2*x, int(photo.Face.Y)+2*y).Y
			difference += math.Abs(float64(frame.GrayAt(int(box.X)+x, int(box.Y)+y).Y) - float64(want))
		}
	}
	if mean := difference / (box.W * box.H / 2); mean > 10 {
		t.Errorf("the box differs from the photo's face by %.1f levels a pixel", mean)
	}
}

func TestPanShiftsThePicture(t *testing.T) {
	world, frame := scene.Room(320, 240), blank(100, 80, 0)
	scene.Pan(frame, world, 30, 20)
	for y := range 80 {
		for x := range 100 {
			if frame.GrayAt(x, y) != world.GrayAt(x+30, y+20) {
				t.Fatalf("pixel %d,%d differs", x, y)
			}
		}
	}
}

func TestLightScalesAndClips(t *testing.T) {
	for _, c := range []struct {
		gain, offset float64
		want         uint8
	}{{0.5, 3, 53}, {3, 0, 255}, {1, -200, 0}} {
		frame := blank(4, 4, 100)
		if scene.Light(frame, c.gain, c.offset); frame.Pix[15] != c.want {
			t.Errorf("gain %v, offset %v: %d, want %d", c.gain, c.offset, frame.Pix[15], c.want)
		}
	}
}

func TestNoiseHasItsSigmaAndFollowsItsSeed(t *testing.T) {
	noisy := func(seed uint64) []uint8 {
		frame := blank(200, 200, 128)
		scene.Noise(frame, 4, seed)
		return frame.Pix
	}
	var squares float64
	for _, shade := range noisy(1) {
		squares += (float64(shade) - 128) * (float64(shade) - 128)
	}
	if sigma := math.Sqrt(squares / 40000); math.Abs(sigma-4) > 0.1 {
		t.Errorf("sigma = %.2f, want 4", sigma)
	}
	if first, again, other := noisy(1), noisy(1), noisy(2); !bytes.Equal(first, again) || bytes.Equal(first, other) {
		t.Error("noise must depend on the seed, and on nothing else")
	}
}

func TestComposingDoesNotAllocateEvenPastTheEdge(t *testing.T) {
	room, frame := scene.Room(160, 120), blank(160, 120, 0)
	allocations := testing.AllocsPerRun(3, func() {
		scene.Pan(frame, room, -3.5, 7.25)
		scene.Person(frame, scene.Hopper(), -5, 130, 90)
		scene.Poster(frame, scene.Astronaut(), 900, -900, 2)
		scene.Fill(frame, image.Rect(150, 100, 400, 400), 30)
		scene.Light(frame, 0.5, 0)
		scene.Noise(frame, 2, 1)
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
