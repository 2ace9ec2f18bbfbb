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
	face       uint8
	judge      kernel.Program
	correctors [network.Corrections]kernel.Program
}

// Compile lays a look out for an [Examiner].
func Compile(l *network.Look) *Programs {
	layout := planes.StackLayout(kernel.Lanes)
	compiled := &Programs{face: l.Face, judge: l.Judge.Compile(layout, 0)}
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

var Gap float32 = 400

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
	var group [planes.Group]kernel.Patch
	for first, count := 0, len(boxes)*step.Views; first < count; first += len(group) {
		for lane := first; lane < min(first+len(group), count); lane++ {
			Cut(&group[lane-first], p, boxes[lane/step.Views], step.Programs.face, lane%step.Views == 1)
		}
		e.stack.Put(first, &group)
	}
	e.stack.Derive()

	var verdicts, blank kernel.Scores
	verdicts.Start(len(boxes) * step.Views)
	kernel.Scan(step.Programs.judge, e.stack.Bytes(), &verdicts)
	blank.Start(0)
	for i := range boxes {
		lanes := verdicts[i*step.Views:][:step.Views]
		plain, mirrored := lanes[0], lanes[len(lanes)-1]
		hi := float32(max(plain, mirrored))
		lo := max(float32(min(plain, mirrored)), hi-Gap)
		score := (hi+lo)/2 + float32(step.Carry*boxes[i].Score)
		if max(plain, mirrored) == kernel.Rejected || score < step.Floor {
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
