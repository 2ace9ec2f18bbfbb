package trainer

import (
	"math/rand/v2"
	"slices"

	"snowface/model/internal/modelfile"
	"snowface/model/internal/papernet"
	"snowface/model/snow"
)

// Theta is the threshold of both targets.
const Theta = 1

// NewWinnows makes the paper's two targets over examples that have the given
// number of active features. New links sum to just θ.
func NewWinnows(blocks int) *snow.Independent {
	return snow.NewIndependent(papernet.Values*blocks, snow.IndependentRule{Theta: [2]float32{Theta, Theta}, Initial: Theta / float32(blocks)})
}

// Alpha is the promotion at the start of each pass over the examples.
const Alpha = 1.003

// Teach shows every example once in random order, while the promotion α falls
// evenly from alpha to 1, so that the last examples do not outweigh the rest.
// The demotion β is 1/α.
func Teach(n *snow.Independent, random *rand.Rand, examples int, alpha float32, example func(int) ([]int32, snow.Target)) {
	for shown, i := range random.Perm(examples) {
		n.Rule.Alpha = alpha - (alpha-1)*float32(shown)/float32(examples)
		n.Rule.Beta = 1 / n.Rule.Alpha
		n.Learn(example(i))
	}
}

// Examples are equalised windows, by label.
type Examples [2][]papernet.Window

// Count returns the number of windows.
func (e *Examples) Count() int { return len(e[snow.Face]) + len(e[snow.NonFace]) }

// At returns a window and its label.
func (e *Examples) At(i int) (*papernet.Window, snow.Target) {
	if faces := len(e[snow.Face]); i >= faces {
		return &e[snow.NonFace][i-faces], snow.NonFace
	}
	return &e[snow.Face][i], snow.Face
}

// eitherWayRound returns the examples' features, mirrored half of the time.
func (e *Examples) eitherWayRound(kind modelfile.Kind, random *rand.Rand) func(int) ([]int32, snow.Target) {
	var active [papernet.MaxActive]int32
	return func(i int) ([]int32, snow.Target) {
		original, label := e.At(i)
		window := *original
		if random.IntN(2) == 0 {
			for row := range slices.Chunk(window[:], papernet.Side) {
				slices.Reverse(row)
			}
		}
		return window.Active(kind, &active), label
	}
}
