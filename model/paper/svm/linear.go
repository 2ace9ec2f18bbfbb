package svm

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/blas/gonum"
)

var blas gonum.Implementation

func dot(a, b []float32) float32 { return blas.Sdot(len(a), a, 1, b, 1) }

// Linear is a linear SVM.
type Linear struct {
	weights []float32
	bias    float32
}

// TrainLinear fits vectors of so many features with hinge loss and cost c.
func TrainLinear(ctx context.Context, examples []Example, features int, c float64) (*Linear, error) {
	t, err := run(ctx, examples, linearTool, "-s", "3", "-B", "1", "-c", fmt.Sprint(c))
	if err != nil {
		return nil, err
	}
	seen := len(t.rows) - 1 // the last row is the bias
	if seen < 0 || seen > features {
		return nil, fmt.Errorf("%s gave %d weights for %d features", linearTool, seen, features)
	}
	l := &Linear{weights: make([]float32, features), bias: float32(t.number(t.rows[seen]))}
	for i, row := range t.rows[:seen] {
		l.weights[i] = float32(t.number(row))
	}
	return l, t.err
}

// Score is positive for a face.
func (l *Linear) Score(e Example) float32 {
	score := l.bias + dot(e.Values, l.weights)
	for _, feature := range e.Active {
		score += l.weights[feature]
	}
	return score
}
