package pyramid

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"snowface/model/internal/kernel"
)

func TestBandsInAnyOrderGiveWholeHalvings(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 30 {
		width, height := SmallestSide+r.IntN(600), SmallestSide+r.IntN(600)
		want := kernel.Image{Pix: make([]byte, width*height), Width: width, Height: height, Stride: width}
		for i := range want.Pix {
			want.Pix[i] = byte(r.Uint32())
		}
		p := New(width, height)
		for _, band := range r.Perm(p.Start(want)) {
			p.HalveBand(band)
		}
		p.Finish()
		for i, got := range p.octaves[1:p.count] {
			half := kernel.Image{Pix: make([]byte, got.Width*got.Height), Width: want.Width / 2, Height: want.Height / 2, Stride: want.Width / 2}
			kernel.Halve(half, want)
			if want = half; !bytes.Equal(got.Pix[:len(want.Pix)], want.Pix) {
				t.Fatalf("%d×%d: octave %d differs", width, height, i+1)
			}
		}
	}
}
