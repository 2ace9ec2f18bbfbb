package mjpeg

import (
	"math"
	"slices"
	"sync"
)

// The inverse DCT is the factorisation of Arai, Agui and Nakajima, in 16-bit
// fixed point. Its inputs are weighted so that the first output is their plain
// sum. The mean of 2, 4 or 8 neighbouring pixels is a smaller transform of the
// same kind, onto whose inputs the higher frequencies fold back; so one list of
// steps dequantises, reorders and shrinks.
const (
	fractionBits = 5
	headroomBits = 3                               // of the fraction, those put in by the quantum
	bias         = (2*128 + 1) << fractionBits / 2 // level shift (A.3.1) and rounding
)

// The butterflies' factors, as fractions of 1<<15. The assembly reads them too.
const (
	sqrt2Less1   = 13573 // √2 - 1
	twoCosLess1  = 27779 // 2 cos(π/8) - 1
	twoSinEighth = 25080 // 2 sin(π/8)
)

// batch holds blocks that lie side by side, one in each lane of a vector, so
// the vector transform needs no transposing. Between uses it is all zeros.
type batch struct {
	coefficients [blockSize * lanes]int16 // by zigzag index, then lane
	last         [lanes]uint8             // index of each block's last coefficient
}

// lane is one block of a batch: every lanes-th element belongs to it.
type lane [lastIndex*lanes + 1]int16

func (b *batch) lane(i uint) *lane { return (*lane)(b.coefficients[i:]) }

// step adds one coefficient to one of the transform's inputs.
type step struct {
	quantum, weight int16
	input           uint32
}

// transform turns batches into pixels, side × side for each block.
type transform struct {
	inputs [blockSize * lanes]int16 // scratch for the vector code
	steps  [blockSize]step          // in zigzag order
	side   int
}

func (t *transform) prepare(quantization *[blockSize]uint16, side int) {
	t.side, t.steps = side, stepsBySide()[side]
	for k, quantum := range quantization {
		t.steps[k].quantum = int16(quantum << headroomBits)
	}
}

var stepsBySide = sync.OnceValue(func() (steps [blockSide + 1][blockSize]step) {
	for side := 1; side <= blockSide; side *= 2 {
		var inputs [blockSide]int
		var weights [blockSide]float64
		for frequency := range blockSide {
			inputs[frequency], weights[frequency] = fold(frequency, side)
		}
		// The zigzag of figure A.6 goes up the even diagonals and down the odd.
		k := 0
		for diagonal := range 2*blockSide - 1 {
			for along := max(0, diagonal-blockSide+1); along <= min(diagonal, blockSide-1); along++ {
				u, v := along, diagonal-along
				if diagonal%2 == 1 {
					u, v = v, u
				}
				weight := math.Round(weights[u] * weights[v] * (1 << (15 + fractionBits - headroomBits)))
				steps[side][k] = step{weight: int16(weight), input: uint32(inputs[v]*side + inputs[u])}
				k++
			}
		}
	}
	return steps
})

// fold returns the input of a transform with side outputs that a frequency
// aliases to, and the frequency's share in the first output (A.3.3).
func fold(frequency, side int) (input int, weight float64) {
	input = frequency % (2 * side)
	if input = min(input, 2*side-input); input == side {
		return 0, 0 // it averages to nothing
	}
	if frequency == 0 {
		return 0, math.Sqrt2 / 4
	}
	pixels := blockSide / side
	for x := range pixels {
		weight += math.Cos(float64((2*x+1)*frequency)*math.Pi/16) / 2
	}
	return input, weight / float64(pixels)
}

// run writes the first blocks of a batch at the start of pixels, and clears the
// batch. It may write as far as a whole batch would reach.
func (t *transform) run(pixels []byte, stride int, b *batch, blocks int) {
	if !hasVectors {
		t.runPlain(pixels, stride, b, blocks)
		return
	}
	_ = pixels[(t.side-1)*stride+lanes*t.side-1]
	*(*[lanes]int16)(t.inputs[:]) = biases
	clear(t.inputs[lanes : lanes*t.side*t.side])
	dequantizeVectors(&t.inputs, &b.coefficients, &t.steps, int(slices.Max(b.last[:blocks]))+1)
	transformVectors(&pixels[0], stride, &t.inputs, t.side)
}

var biases = [lanes]int16(slices.Repeat([]int16{bias}, lanes))
