package conjunction

import (
	"math/rand/v2"
	"slices"
	"testing"

	"snowface/model/internal/kernel"
	"snowface/model/internal/network"
)

func TestBitKernelsEqualTheirTwins(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		stack, probes := make([]byte, 500), make([]probe, 1+r.IntN(20))
		for i := range stack {
			stack[i] = byte(r.IntN(kernel.MaxLevel + 1))
		}
		for i := range probes {
			margin := uint8(r.IntN(network.MaxMargin + 1))
			probes[i] = probe{r.Uint32N(500 - Lanes), r.Uint32N(500 - Lanes), [4]uint8{margin, margin, margin, margin}}
		}
		got, want := make([]uint32, len(probes)), make([]uint32, len(probes))
		compare(got, probes, stack)
		comparePlain(want, probes, stack)
		if !slices.Equal(got, want) {
			t.Fatalf("compare: got %x, want %x", got, want)
		}

		words := make(set, 2*chunk/64*(1+r.IntN(5)))
		for i := range words {
			words[i] = r.Uint64()
		}
		if got, want := countBoth(words.class(0), words.class(1)), countPlain(words.class(0), words.class(1)); got != want {
			t.Fatalf("count: got %d, want %d", got, want)
		}
	}
}

func TestChoosesATestOnWhatDiffers(t *testing.T) {
	const spotX, spotY = 11, 19
	r := rand.New(rand.NewPCG(2, 2))
	var classes [2][]*kernel.Patch
	for class := range classes {
		for range DrawMultiple {
			patch := new(kernel.Patch)
			for i := range patch {
				patch[i] = byte(r.IntN(60))
			}
			for i := range 9 * class {
				patch[(spotY-1+i/3)*kernel.PatchSide+spotX-1+i%3] += 60
			}
			classes[class] = append(classes[class], patch)
		}
	}
	c := NewChooser(Space{Radius: 12}, 1000, r)
	c.Draw(classes[0], classes[1])
	tests := c.Choose()
	near := func(p network.Point) bool { return p.X-(spotX-2) <= 4 && p.Y-(spotY-2) <= 4 }
	if !slices.ContainsFunc(tests[:], func(t network.Test) bool { return near(t.A) || near(t.B) }) || c.Unsettled() > 0.1 {
		t.Errorf("chose %v, which leaves %.2f unexplained", tests, c.Unsettled())
	}
}
