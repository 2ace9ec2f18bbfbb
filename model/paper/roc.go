package paper

import (
	"cmp"
	"math"
	"slices"

	"snowface/model/dataset"
	"snowface/model/eval"
	"snowface/model/snow"
)

// roc is how a classifier ranks some patches.
type roc struct{ eval.Result }

func newROC(patches []patch, scores []float32) (r roc) {
	for i, p := range patches {
		marks := &r.Alarms
		if p.label == snow.Face {
			marks = &r.Faces
		}
		*marks = append(*marks, eval.Mark{Detection: dataset.Detection{Score: float64(scores[i])}})
	}
	for _, marks := range [][]eval.Mark{r.Faces, r.Alarms} {
		slices.SortFunc(marks, func(a, b eval.Mark) int { return cmp.Compare(b.Score, a.Score) })
	}
	return r
}

// at returns the share of faces found when a share of the non-faces pass.
func (r roc) at(rate float64) float64 { return r.Recall(int(rate * float64(len(r.Alarms)))) }

// area is the chance that a face outscores a non-face, a tie counting half.
func (r roc) area() float64 {
	sum := 0.0
	for n, alarm := range r.Alarms {
		withTies, _ := r.AtThreshold(alarm.Score)
		sum += (r.Recall(n) + withTies) / 2
	}
	return sum / float64(len(r.Alarms))
}

// The lowest rate of false alarms that is plotted is 10 to the minus this.
const rocDecades = 4

func (r roc) curve(name string) eval.Curve {
	const perDecade = 60
	curve := eval.Curve{Name: name}
	for i := -rocDecades * perDecade; i <= 0; i++ {
		rate := math.Pow(10, float64(i)/perDecade)
		curve.Points = append(curve.Points, eval.Point{Alarms: rate, Recall: r.at(rate)})
	}
	return curve
}
