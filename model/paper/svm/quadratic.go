package svm

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

// Quadratic is an SVM with the kernel (γ u·v + 1)², multiplied out into the
// form xᵀAx + b·x + c. That costs as much as about 200 support vectors would.
type Quadratic struct {
	Vectors int // how many support vectors it stands for

	lower    [][]float32 // A's rows up to the diagonal, with the rest folded in
	linear   []float32
	constant float32
}

// TrainQuadratic fits examples that have Values, with cost c.
func TrainQuadratic(ctx context.Context, examples []Example, gamma, c float64) (*Quadratic, error) {
	t, err := run(ctx, examples, kernelTool, "-t", "1", "-d", "2", "-r", "1", "-g", fmt.Sprint(gamma), "-c", fmt.Sprint(c), "-m", "1000")
	if err != nil {
		return nil, err
	}
	features := len(examples[0].Values)
	q := &Quadratic{Vectors: len(t.rows), linear: make([]float32, features), constant: -float32(t.number(t.header["rho"]))}
	for i := range features {
		q.lower = append(q.lower, make([]float32, i+1))
	}
	vector := make([]float32, features)
	for _, row := range t.rows {
		weight, terms, _ := strings.Cut(row, " ")
		clear(vector)
		for term := range strings.FieldsSeq(terms) {
			name, value, _ := strings.Cut(term, ":")
			index, err := strconv.Atoi(name)
			if err != nil || index < 1 || index > features {
				return nil, fmt.Errorf("%s wrote the unknown feature %q", kernelTool, term)
			}
			vector[index-1] = float32(gamma * t.number(value))
		}
		q.add(float32(t.number(weight)), vector)
	}
	return q, t.err
}

// add adds weight × (v·x + 1)².
func (q *Quadratic) add(weight float32, v []float32) {
	q.constant += weight
	blas.Saxpy(len(v), 2*weight, v, 1, q.linear, 1)
	for i, row := range q.lower {
		blas.Saxpy(i, 2*weight*v[i], v, 1, row, 1)
		row[i] += weight * v[i] * v[i]
	}
}

// Score is positive for a face.
func (q *Quadratic) Score(x []float32) float32 {
	score := q.constant + dot(q.linear, x)
	for i, row := range q.lower {
		score += x[i] * dot(row, x)
	}
	return score
}
