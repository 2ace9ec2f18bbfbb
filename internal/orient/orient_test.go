package orient

import (
	"bytes"
	"image"
	"math/rand/v2"
	"testing"
)

func TestEveryOrientationMovesEveryPixel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var dst image.Gray
	for trial := range 400 {
		o := Orientation{FlipX: trial&1 != 0, FlipY: trial&2 != 0, Transpose: trial&4 != 0}
		width, height := 1+random.IntN(1+trial), 1+random.IntN(40)
		src := &image.Gray{Stride: width + random.IntN(9), Rect: image.Rect(0, 0, width, height)}
		src.Pix = make([]byte, src.Stride*(height-1)+width)
		for i := range src.Pix {
			src.Pix[i] = byte(random.Uint32())
		}
		o.Apply(&dst, src)
		for y := range height {
			for x := range width {
				to := image.Pt(x, y)
				if o.FlipX {
					to.X = width - 1 - x
				}
				if o.FlipY {
					to.Y = height - 1 - y
				}
				if o.Transpose {
					to.X, to.Y = to.Y, to.X
				}
				if !to.In(dst.Rect) || dst.GrayAt(to.X, to.Y) != src.GrayAt(x, y) {
					t.Fatalf("%+v on %d×%d: pixel %d,%d is not at %v", o, width, height, x, y, to)
				}
			}
		}
	}
}

func TestVectorEqualsItsTwin(t *testing.T) {
	const side = 40
	src := make([]byte, side*side)
	_, _ = rand.NewChaCha8([32]byte{}).Read(src)
	for _, c := range []struct{ start, step int }{{0, side}, {side * (side - 1), -side}} {
		got, want := make([]byte, len(src)), make([]byte, len(src))
		transposeRun(got, c.start+3, c.step, src, c.start, c.step, side/8)
		transposeRunGo(want, c.start+3, c.step, src, c.start, c.step, side/8)
		if !bytes.Equal(got, want) {
			t.Errorf("they differ at a step of %d", c.step)
		}
	}
}
