package train

import (
	"math"

	"snowface/model/internal/kernel"
	"snowface/model/internal/network"
	"snowface/model/train/conjunction"
)

// correctors trains, for each correction, a cascade whose score is that
// correction. The same learner serves: its two targets stand for "more" and
// "less", and an example's earlier score is how far the stages so far overshoot.
func (t *trainer) correctors(stages int, space conjunction.Space, from source, step func()) (all [network.Corrections]network.Cascade) {
	faces := &t.pools[0]
	faces.members = nil
	t.gather(faces, from, nil, quota{t.recipe.Pool, t.recipe.Pool}, 2*t.recipe.Pool)
	if len(faces.members) < fewestExamples {
		return all
	}
	for c := range all {
		chooser := conjunction.NewChooser(space, t.recipe.Candidates, t.random)
		shortfall := func(m *member) float64 { return m.correction[c] - float64(m.score) }
		for i := range faces.members {
			faces.members[i].score = 0
		}
		for len(all[c]) < stages && t.ctx.Err() == nil {
			stage, ok := t.correctorStage(chooser, shortfall)
			if !ok {
				break
			}
			all[c] = append(all[c], stage)
			step()
		}
	}
	return all
}

func (t *trainer) correctorStage(chooser *conjunction.Chooser, shortfall func(*member) float64) (network.Stage, bool) {
	faces, typical := &t.pools[0], 1e-3
	for i := range faces.members {
		typical += math.Abs(shortfall(&faces.members[i])) / float64(len(faces.members))
	}
	var classes [2][]*member
	for class, sign := range []float64{1, -1} {
		classes[class] = faces.draw(t.random, t.recipe.Draw, func(m *member) float64 { return min(max(sign*shortfall(m), 0), 3*typical) })
		if classes[class] == nil {
			return network.Stage{}, false
		}
	}
	stage := chooseTests(chooser, classes, t.recipe.Draw)
	stage.Threshold = kernel.NoThreshold
	faces.activate(stage)
	lessons := make([]lesson, 2*len(faces.members))
	for i := range lessons {
		m := &faces.members[i/2]
		lessons[i] = lesson{m.cell, bothTargets[i%2], float32(-shortfall(m) / typical)}
	}
	const caution = 0.8
	t.winnow(&stage, lessons, 0, caution*typical)
	faces.add(&stage)
	return stage, true
}
