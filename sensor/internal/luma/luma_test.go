package luma

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"
)

func TestExpandFollowsTheFormula(t *testing.T) {
	pix := make([]byte, 256)
	for level := range pix {
		pix[level] = byte(level)
	}
	Expand(pix)
	for level, got := range pix {
		if want := min(max(float64(level-16)*255/219, 0), 255); math.Abs(float64(got)-want) > 0.6 {
			t.Errorf("level %d became %d, want %.1f", level, got, want)
		}
	}
}

func TestVectorsEqualTheirTwins(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for n := 1; n < 200; n++ {
		src := make([]byte, 2*n-1+n%2)
		_, _ = random.Read(src)

		got, want := bytes.Clone(src), bytes.Clone(src)
		Expand(got[n/3 : n])
		expandGo(want[n/3 : n])
		if !bytes.Equal(got, want) {
			t.Fatalf("Expand differs on %d bytes", n-n/3)
		}
		Unpack(got[:n], src)
		unpackGo(want[:n], src)
		if !bytes.Equal(got, want) {
			t.Fatalf("Unpack differs on %d bytes", n)
		}
	}
}
