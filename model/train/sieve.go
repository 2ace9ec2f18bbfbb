package train

import (
	"snowface/model/internal/network"
)

// sieve trains the sweep's trunk, or a branch that goes on from it. A pose of
// which the data has no faces gets no stages.
func (t *trainer) sieve(stages int, trunk network.Sieve, of cast, step func()) network.Sieve {
	if len(of.faces) == 0 {
		return network.Sieve{}
	}
	recipe := t.recipe.Sweep
	recipe.Stages = stages
	cascade := t.judge(recipe, trunk.Stages, judgeSources{sweepFaces(of), sweepNonFaces}, step)
	return network.Sieve{Stages: cascade, Hasty: t.hasty(trunk.Hastened(100), cascade, sweepFaces(of))}
}

// hasty returns higher thresholds for finished stages, which lose more faces.
func (t *trainer) hasty(trunk, cascade network.Cascade, from source) []int16 {
	faces := &t.pools[0]
	faces.members = nil
	t.gather(faces, from, trunk, quota{t.recipe.Pool, t.recipe.Pool}, 2*t.recipe.Pool)
	thresholds := make([]int16, len(cascade))
	for i, stage := range cascade {
		faces.activate(stage)
		faces.add(&stage)
		thresholds[i] = max(faces.threshold(t.recipe.HastyLoss*lossShare(len(trunk)+i)), stage.Threshold)
		faces.reject(thresholds[i])
	}
	return thresholds
}
