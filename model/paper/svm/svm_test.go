package svm

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestQuadraticOnExclusiveOr(t *testing.T) {
	examples := []Example{
		{Values: []float32{1, 1}}, {Values: []float32{-1, -1}},
		{Face: true, Values: []float32{1, -1}}, {Face: true, Values: []float32{-1, 1}},
	}
	q, err := TrainQuadratic(t.Context(), examples, 1, 100)
	if err != nil {
		t.Fatal(err)
	}
	// The widest margin for this problem is known to be -xy.
	if got := q.Score([]float32{2, 3}); math.Abs(float64(got)+6) > 0.02 || q.Vectors != 4 {
		t.Errorf("score %v from %d vectors, want -6 from 4", got, q.Vectors)
	}
}

func TestQuadraticLearnsABallOffCentre(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	examples := make([]Example, 400)
	for i := range examples {
		x, y, z := random.Float32(), random.Float32(), random.Float32()
		examples[i] = Example{Face: (x-0.3)*(x-0.3)+(y-0.6)*(y-0.6)+(z-x)*(z-x) < 0.2, Values: []float32{x, y, z}}
	}
	q, err := TrainQuadratic(t.Context(), examples, 2, 1e5)
	if err != nil {
		t.Fatal(err)
	}
	nearest := math.Inf(1)
	for _, e := range examples {
		score := float64(q.Score(e.Values))
		if (score > 0) != e.Face {
			t.Errorf("%v scores %v", e, score)
		}
		nearest = min(nearest, math.Abs(score))
	}
	if math.Abs(nearest-1) > 0.05 {
		t.Errorf("the support vectors score ±%v, want ±1", nearest)
	}
}

func TestLinearOnActiveFeatures(t *testing.T) {
	examples := []Example{{Active: []int32{0, 2}}, {Face: true, Active: []int32{1, 2}}}
	l, err := TrainLinear(t.Context(), examples, 5, 10)
	if err != nil {
		t.Fatal(err)
	}
	if other, face := l.Score(examples[0]), l.Score(Example{Active: []int32{1, 2, 4}}); other > -0.8 || face < 0.8 {
		t.Errorf("scores %v and %v, want about -1 and 1", other, face)
	}
	if _, err := TrainLinear(t.Context(), examples[:1], 5, 10); err == nil || !strings.Contains(err.Error(), "both faces and non-faces") {
		t.Errorf("one class gave %v", err)
	}
}
