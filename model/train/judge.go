package train

import (
	"math"
	"slices"

	"snowface/model/internal/kernel"
	"snowface/model/internal/network"
	"snowface/model/train/conjunction"
)

// judgeSources are where a judge's examples come from.
type judgeSources struct {
	faces    source
	nonFaces func(soFar network.Cascade) source
}

// judge trains a cascade that tells faces from non-faces, going on from a trunk
// if there is one. Each stage is chosen and learnt on the examples that the
// stages before it find hardest.
func (t *trainer) judge(recipe JudgeRecipe, trunk network.Cascade, from judgeSources, step func()) network.Cascade {
	faces, nonFaces := &t.pools[0], &t.pools[1]
	nonFaces.members = nil
	chooser := conjunction.NewChooser(conjunction.Space{Radius: recipe.Radius}, t.recipe.Candidates, t.random)
	cascade := slices.Clone(trunk)
	alive, nextRefill := 0, 0
	for len(cascade) < len(trunk)+recipe.Stages && t.ctx.Err() == nil {
		if len(cascade) >= nextRefill || alive < len(nonFaces.members)/3 {
			nextRefill = len(cascade) + min(max(len(cascade)/2, recipe.RefillEvery/4), recipe.RefillEvery)
			faces.members = nil
			t.gather(faces, from.faces, cascade, quota{t.recipe.Pool, t.recipe.Pool}, 2*t.recipe.Pool)
			t.gather(nonFaces, from.nonFaces(cascade), cascade, quota{max(t.recipe.Pool-alive, recipe.Mined), recipe.Shots}, t.recipe.Pool+t.recipe.Pool/8)
			if len(nonFaces.members) < fewestExamples || len(faces.members) < fewestExamples {
				break
			}
		}
		stage := t.judgeStage(chooser, recipe, len(cascade))
		stage.Threshold = faces.threshold(recipe.Loss * lossShare(len(cascade)))
		faces.reject(stage.Threshold)
		alive = nonFaces.reject(stage.Threshold)
		cascade = append(cascade, stage)
		step()
	}
	return cascade[len(trunk):]
}

// fewestExamples is the least that a stage can be learnt from.
const fewestExamples = 100

// lossShare spends the faces that a cascade may lose mostly on its first
// stages, where rejecting saves the most work.
func lossShare(stage int) float64 { return math.Pow(min(8/float64(stage+1), 1), 1.3) }

func (t *trainer) judgeStage(chooser *conjunction.Chooser, recipe JudgeRecipe, index int) network.Stage {
	odds := mistakeOdds(t.pools[0].histogram(), t.pools[1].histogram(), recipe)
	var classes [2][]*member
	for class := range classes {
		classes[class] = t.pools[class].draw(t.random, t.recipe.Lessons/2, func(m *member) float64 { return odds[class][uint16(m.score)] })
	}
	stage := chooseTests(chooser, classes, t.recipe.Draw)
	// Early stages run most often, so their candidates get more rounds of nudging.
	for range int(float64(recipe.Retries) * lossShare(index)) {
		stage = chooseTests(chooser, classes, t.recipe.Draw)
	}
	t.pools[0].activate(stage)
	t.pools[1].activate(stage)
	lessons := make([]lesson, 2*len(classes[0]))
	for i := range lessons {
		lessons[i] = lesson{cell: classes[i%2][i/2].cell, label: bothTargets[i%2]}
	}
	caution := recipe.Caution + (1-recipe.Caution)*lossShare(index)
	t.winnow(&stage, lessons, 0.001, recipe.Unit*caution)
	t.pools[0].add(&stage)
	t.pools[1].add(&stage)
	return stage
}

// bin is the number of living members with one score.
type bin struct {
	score, count int
}

func (p *pool) histogram() (bins []bin) {
	var counts [1 << 16]int32
	for i := range p.members {
		counts[uint16(p.members[i].score)]++
	}
	for score := kernel.NoThreshold; score <= math.MaxInt16; score++ {
		if count := counts[uint16(score)]; count > 0 {
			bins = append(bins, bin{score, int(count)})
		}
	}
	return bins
}

// threshold returns the highest that loses at most a share of the living members.
func (p *pool) threshold(share float64) int16 {
	bins, total := p.histogram(), 0
	for _, b := range bins {
		total += b.count
	}
	allowed := int(share * float64(total))
	for _, b := range bins {
		if allowed -= b.count; allowed < 0 {
			return int16(b.score)
		}
	}
	return kernel.NoThreshold
}

// mistakeOdds returns, by class and score, the chance of being mistaken for
// the other class, with the boundary where both classes make as many mistakes.
func mistakeOdds(faces, nonFaces []bin, recipe JudgeRecipe) *[2][1 << 16]float64 {
	odds := new([2][1 << 16]float64)
	low, high := float64(math.MinInt16), float64(math.MaxInt16)
	for range 18 {
		boundary, sums := (low+high)/2, [2]float64{}
		for class, bins := range [][]bin{faces, nonFaces} {
			for _, b := range bins {
				lead := (float64(b.score) - boundary) / recipe.Unit * float64(1-2*class)
				odds[class][uint16(b.score)] = 1 / (1 + math.Exp(min(lead, 50)))
				sums[class] += odds[class][uint16(b.score)] * float64(b.count)
			}
		}
		if sums[0] > sums[1] {
			high = boundary
		} else {
			low = boundary
		}
	}
	// Some faces are mislabelled or spoilt by the augmentation.
	for _, b := range faces {
		odds[0][uint16(b.score)] /= 1 + math.Exp(min((low-float64(b.score))/recipe.Unit-recipe.Hopeless, 50))
	}
	return odds
}
