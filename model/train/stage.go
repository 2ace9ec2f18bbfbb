package train

import (
	"math"

	"snowface/model/internal/kernel"
	"snowface/model/internal/network"
	"snowface/model/snow"
	"snowface/model/train/conjunction"
)

// chooseTests returns a stage without weights, whose tables separate two
// classes of examples.
func chooseTests(chooser *conjunction.Chooser, classes [2][]*member, perDraw int) (stage network.Stage) {
	// Strong tables explain most of a draw, and then the next needs another.
	for t, draws := 0, 0; t < len(stage.Tables); t++ {
		if t == 0 || chooser.Unsettled() < 0.25 {
			var patches [2][]*kernel.Patch
			for class, members := range classes {
				for i := range perDraw {
					patches[class] = append(patches[class], &members[(draws*perDraw+i)%len(members)].patch)
				}
			}
			chooser.Draw(patches[0], patches[1])
			draws++
		}
		stage.Tables[t].Tests = chooser.Choose()
	}
	return stage
}

// lesson is one showing of an example to the learner.
type lesson struct {
	cell    cell
	label   snow.Target
	earlier float32
}

// doubt is logistic noise. Added to an example's score, it makes the chance of
// a mistake a smooth function of that score, so that mistake-driven updates
// settle on log odds. Each lesson is shown with opposite doubts, which cancels
// most of the noise in the weights.
var doubt = func() (table [1 << 12]float32) {
	for i := range table {
		p := (float64(i) + 0.5) / float64(len(table))
		table[i] = float32(math.Log(p / (1 - p)))
	}
	return table
}()

// winnow learns a stage's weights and stores them times scale.
func (t *trainer) winnow(stage *network.Stage, lessons []lesson, biasStep float32, scale float64) {
	learner := snow.NewCompetitive(kernel.TablesPerStage*kernel.Conjunctions, snow.CompetitiveRule{Initial: 2, Alpha: 1.001, BiasStep: biasStep})
	var active [kernel.TablesPerStage]int32
	var noise float32
	for i, l := range lessons {
		if i == len(lessons)/8 {
			learner.RestartAverage()
		}
		for table, c := range l.cell {
			active[table] = int32(table*kernel.Conjunctions) + int32(c)
		}
		if i%2 == 0 {
			noise = doubt[t.random.Uint64()%uint64(len(doubt))]
		}
		learner.Learn(active[:], l.earlier+noise, l.label)
		learner.Learn(active[:], l.earlier-noise, l.label)
	}
	for feature, weight := range learner.Averaged() {
		quantised := min(max(math.Round(float64(weight)*scale), -kernel.MaxWeight), kernel.MaxWeight)
		stage.Tables[feature/kernel.Conjunctions].Weights[feature%kernel.Conjunctions] = int8(quantised)
	}
}

var bothTargets = [2]snow.Target{snow.Face, snow.NonFace}
