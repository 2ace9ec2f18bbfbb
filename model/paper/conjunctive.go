package paper

import (
	"context"
	"slices"

	"snowface/model/internal/kernel"
	"snowface/model/snow"
	"snowface/model/train"
)

// forKernel returns the patches as the conjunctive network takes them: padded,
// with seven bits a pixel.
func forKernel(patches []patch) []kernel.Patch {
	all := make([]kernel.Patch, len(patches))
	for i, p := range patches {
		for at := range p.pixels {
			p.pixels[at] /= 2
		}
		p.padded(all[i][:], kernel.PatchSide)
	}
	return all
}

// conjunctive learns as the shipped model's judges do, from the patches and so
// many displaced copies. Its setting is the number of tables.
func conjunctive(copies int) learner {
	return func(ctx context.Context, patches []patch, tables float64) (classifier, error) {
		const radius = 12 // reaches the patch's corners
		var classes [2][]patch
		for _, p := range withCopies(patches, copies, seed) {
			classes[p.label] = append(classes[p.label], p)
		}
		network, err := train.NewClassifier(ctx, forKernel(classes[snow.Face]), forKernel(classes[snow.NonFace]), int(tables)/kernel.TablesPerStage, radius, seed)
		return func(patches []patch) (scores []float32) {
			for batch := range slices.Chunk(patches, 1024) {
				for _, score := range network.Scores(forKernel(batch)) {
					scores = append(scores, float32(score))
				}
			}
			return scores
		}, err
	}
}
