package paper

import (
	"context"
	"math/rand/v2"

	"snowface/model/internal/modelfile"
	"snowface/model/internal/papernet"
	"snowface/model/paper/svm"
	"snowface/model/paper/trainer"
	"snowface/model/snow"
)

var alphas = []float64{1.003, 1.01, 1.05, 1.2}

var contenders = []contender{
	{"SNoW, primitive", "α = %v", alphas, winnowsOver(patchPixels, primitiveFeatures)},
	{"Linear SVM, binary", "C = %v", []float64{0.001, 0.01, 0.1}, linearOver(papernet.Values*patchPixels, binaryVector)},
	{"Linear SVM, grey", "C = %v", []float64{0.001, 0.01, 0.1, 1}, linearOver(patchPixels, greyVector)},
	{"Polynomial SVM", "C = %v", []float64{0.3, 3, 30}, polynomial(0)},
	{"Polynomial SVM, 2 copies", "C = %v", []float64{3, 30}, polynomial(2)},
	{"SNoW, multi-scale", "α = %v", alphas, winnowsOver(papernet.MaxActive, multiscaleFeatures)},
	{"SNoW, conjunctive", "%v tables", []float64{128, 512}, conjunctive(0)},
	{"SNoW, conjunctive, 2 copies", "%v tables", []float64{128, 512}, conjunctive(2)},
	{"SNoW, conjunctive, 12 copies", "%v tables", []float64{512, 2048}, conjunctive(12)},
}

// each makes a classifier from a function that scores one patch.
func each(score func(*patch) float32) classifier {
	return func(patches []patch) []float32 {
		scores := make([]float32, len(patches))
		for i := range patches {
			scores[i] = score(&patches[i])
		}
		return scores
	}
}

func primitiveFeatures(p *patch, active *[papernet.MaxActive]int32) []int32 {
	return papernet.Primitive(p.pixels[:], active[:])
}

func multiscaleFeatures(p *patch, active *[papernet.MaxActive]int32) []int32 {
	var window papernet.Window
	p.padded(window[:], papernet.Side)
	return window.Active(modelfile.Multiscale, active)
}

func winnowsOver(blocks int, features func(*patch, *[papernet.MaxActive]int32) []int32) learner {
	return func(_ context.Context, patches []patch, alpha float64) (classifier, error) {
		var active [papernet.MaxActive]int32
		winnows := teachFixed(blocks, len(patches), float32(alpha), func(i int) ([]int32, snow.Target) {
			return features(&patches[i], &active), patches[i].label
		})
		return each(func(p *patch) float32 { return winnows.Score(features(p, &active)) }), nil
	}
}

// teachFixed trains the first paper's network on a fixed set of examples.
func teachFixed(blocks, examples int, alpha float32, example func(int) ([]int32, snow.Target)) *snow.Independent {
	const passes = 10
	winnows, random := trainer.NewWinnows(blocks), rand.New(rand.NewPCG(seed, 0))
	for range passes {
		trainer.Teach(winnows, random, examples, alpha, example)
	}
	return winnows
}

// vector fills in an example, reusing its memory.
type vector func(*patch, *svm.Example)

func greyVector(p *patch, e *svm.Example) { e.Values = centred(e.Values[:0], p.pixels[:]) }

func binaryVector(p *patch, e *svm.Example) {
	if e.Active == nil {
		e.Active = make([]int32, patchPixels)
	}
	papernet.Primitive(p.pixels[:], e.Active)
}

func vectors(patches []patch, fill vector) []svm.Example {
	examples := make([]svm.Example, len(patches))
	for i := range patches {
		examples[i].Face = patches[i].label == snow.Face
		fill(&patches[i], &examples[i])
	}
	return examples
}

func linearOver(features int, fill vector) learner {
	return func(ctx context.Context, patches []patch, c float64) (classifier, error) {
		linear, err := svm.TrainLinear(ctx, vectors(patches, fill), features, c)
		var example svm.Example
		return each(func(p *patch) float32 {
			fill(p, &example)
			return linear.Score(example)
		}), err
	}
}

func polynomial(copies int) learner {
	return func(ctx context.Context, patches []patch, c float64) (classifier, error) {
		quadratic, err := svm.TrainQuadratic(ctx, vectors(withCopies(patches, copies, seed), greyVector), unitGamma(patchPixels), c)
		values := make([]float32, patchPixels)
		return each(func(p *patch) float32 { return quadratic.Score(centred(values[:0], p.pixels[:])) }), err
	}
}
