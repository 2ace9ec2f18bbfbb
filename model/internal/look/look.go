// Package look examines candidates closely. It gathers patches from anywhere
// in the frame into the lanes of one vector, so that a deep network costs
// little, and has that network judge each patch and correct its box.
package look

import (
	"math"

	"snowface/model/internal/kernel"
	"snowface/model/internal/network"
	"snowface/model/internal/planes"
	"snowface/model/internal/pyramid"
	"snowface/model/internal/search"
)

// Programs is a compiled [network.Look].
type Programs struct {
	judge      kernel.Program
	correctors [network.Corrections]kernel.Program
}

// Compile lays a look out for an [Examiner].
func Compile(l *network.Look) *Programs {
	layout := planes.StackLayout(kernel.Lanes)
	compiled := &Programs{judge: l.Judge.Compile(layout, 0)}
	for i, corrector := range l.Correctors {
		compiled.correctors[i] = corrector.Compile(layout, 0)
	}
	return compiled
}

// Step is one use of a look.
type Step struct {
	Programs *Programs
	Views    int     // 1, or 2 to average with the mirror image
	Carry    float32 // how much of a box's earlier score is added to the new one
	Floor    float32 // the lowest score that is kept
}

// Batch is the most boxes that [Examiner.Examine] takes for the step.
func (s Step) Batch() int { return kernel.Lanes / s.Views }

// Rejected is the score of a box that was judged not to be a face.
const Rejected = -math.MaxFloat32

// Examiner holds the planes of one batch.
type Examiner struct {
	stack planes.Stack
}

// Size is the number of bytes that [New] takes.
func Size() int { return planes.Size(planes.StackLayout(kernel.Lanes), planes.Used) }

// New makes an Examiner.
func New() Examiner { return Examiner{planes.NewStack(kernel.Lanes, planes.Used)} }

// Examine scores and corrects up to step.Batch() boxes in place.
func (e Examiner) Examine(p *pyramid.Pyramid, boxes []search.Box, step Step) {
	var patch kernel.Patch
	for i, box := range boxes {
		for view := range step.Views {
			Cut(&patch, p, box, view == 1)
			e.stack.Put(i*step.Views+view, &patch)
		}
	}
	e.stack.Derive()

	var verdicts, blank kernel.Scores
	verdicts.Start(len(boxes) * step.Views)
	kernel.Scan(step.Programs.judge, e.stack.Bytes(), &verdicts)
	blank.Start(0)
	for i := range boxes {
		lanes := verdicts[i*step.Views:][:step.Views]
		plain, mirrored := lanes[0], lanes[len(lanes)-1]
		score := (float32(plain)+float32(mirrored))/2 + float32(step.Carry*boxes[i].Score)
		if min(plain, mirrored) == kernel.Rejected || score < step.Floor {
			boxes[i].Score = Rejected
			continue
		}
		boxes[i].Score = score
		clear(blank[i*step.Views:][:step.Views])
	}
	e.correct(boxes, step, &blank)
}

// mirrorSigns undoes the mirror in a mirrored view's corrections.
var mirrorSigns = [network.Corrections]float64{network.Across: -1, network.Down: 1, network.Grow: 1, network.Roll: -1}

func (e Examiner) correct(boxes []search.Box, step Step, blank *kernel.Scores) {
	var votes [network.Corrections]kernel.Scores
	for c, program := range step.Programs.correctors {
		votes[c] = *blank
		if !kernel.Scan(program, e.stack.Bytes(), &votes[c]) {
			return
		}
	}
	for i, box := range boxes {
		if box.Score == Rejected {
			continue
		}
		var by [network.Corrections]float64
		for c := range by {
			by[c] = float64(votes[c][i*step.Views])
			if step.Views == 2 {
				by[c] = (by[c] + mirrorSigns[c]*float64(votes[c][2*i+1])) / 2
			}
		}
		boxes[i] = Corrected(box, by)
	}
}
