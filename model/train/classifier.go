package train

import (
	"context"
	"math/rand/v2"
	"slices"

	"snowface/model/internal/kernel"
	"snowface/model/internal/network"
	"snowface/model/internal/planes"
	"snowface/model/train/conjunction"
)

// Classifier is a conjunctive SNoW for patches that are cut already. It is
// learnt as the detector's judges are, but from fixed examples, and it scores
// every patch in full.
type Classifier struct {
	program kernel.Program
}

// NewClassifier learns so many stages from patches with values of up to
// kernel.MaxLevel. Its tests lie within radius of their centre.
func NewClassifier(ctx context.Context, faces, nonFaces []kernel.Patch, stages int, radius float64, seed uint64) (Classifier, error) {
	t := &trainer{ctx: ctx, recipe: DefaultRecipe(), random: rand.New(rand.NewPCG(seed, 0))}
	t.recipe.Draw, t.recipe.Lessons, t.recipe.Candidates = 8192, 100_000, 2048
	for class, patches := range [][]kernel.Patch{faces, nonFaces} {
		for i := range patches {
			t.pools[class].members = append(t.pools[class].members, member{example: &example{patch: patches[i]}})
		}
		t.pools[class].stack()
	}
	chooser := conjunction.NewChooser(conjunction.Space{Radius: radius}, t.recipe.Candidates, t.random)
	cascade := make(network.Cascade, stages)
	for i := range cascade {
		if err := ctx.Err(); err != nil {
			return Classifier{}, err
		}
		cascade[i] = t.judgeStage(chooser, JudgeRecipe{Unit: 64, Caution: 0.5, Hopeless: 4}, i)
		cascade[i].Threshold = kernel.NoThreshold
	}
	return Classifier{cascade.Compile(planes.StackLayout(lanes))}, nil
}

// Scores returns a score for each patch, higher for a face.
func (c Classifier) Scores(patches []kernel.Patch) []float64 {
	stack, all := planes.NewStack(lanes), make([]float64, 0, len(patches))
	for batch := range slices.Chunk(patches, lanes) {
		stack.Fill(len(batch), func(lane int) *kernel.Patch { return &batch[lane] })
		scores := scanStack(c.program, stack)
		for _, score := range scores[:len(batch)] {
			all = append(all, float64(score))
		}
	}
	return all
}
