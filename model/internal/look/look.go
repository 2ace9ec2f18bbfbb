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
	pivot      float32
	judge      kernel.Program
	correctors [network.Corrections]kernel.Program
}

// Compile lays a look out for an [Examiner].
func Compile(l *network.Look) *Programs {
	layout := planes.StackLayout(kernel.Lanes)
	compiled := &Programs{face: l.Face, pivot: float32(l.Pivot), judge: l.Judge.Compile(layout)}
	for i, corrector := range l.Correctors {
		compiled.correctors[i] = corrector.Compile(layout)
	}
	return compiled
}

// Step is one use of a look.
type Step struct {
	Programs *Programs
	Views    int     // 1, 2, 4 or 8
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

// Size is the number of bytes that [New] needs.
func Size() int { return planes.Size(planes.StackLayout(kernel.Lanes)) }

// New makes an Examiner that works in the given memory.
func New(memory []byte) Examiner {
	return Examiner{planes.Stack{Set: planes.Over(memory, planes.StackLayout(kernel.Lanes))}}
}

// Examine scores and corrects up to step.Batch() boxes in place.
func (e Examiner) Examine(p *pyramid.Pyramid, boxes []search.Box, step Step) {
	var group planes.Group
	count := len(boxes) * step.Views
	for first := 0; first < count; first += planes.GroupSize {
		for i := 0; i < min(planes.GroupSize, count-first); i += min(step.Views, 2) {
			box := viewed(boxes[(first+i)/step.Views], i%step.Views, step.Views)
			if step.Views == 1 {
				Cut(group.Patch(i), p, box, step.Programs.face, false)
			} else {
				cutPair(group.Patch(i), group.Patch(i+1), p, box, step.Programs.face)
			}
		}
		e.stack.Put(first, &group)
	}
	e.stack.Derive()

	var verdicts, survivors kernel.Scores
	verdicts.Start(count)
	kernel.Scan(step.Programs.judge, e.stack.Bytes(), &verdicts)
	survivors.Start(0)
	for i := range boxes {
		boxes[i].Score = verdict(verdicts[i*step.Views:][:step.Views], step.Programs.pivot) + float32(step.Carry*boxes[i].Score)
		if boxes[i].Score < step.Floor {
			boxes[i].Score = Rejected
		} else {
			clear(survivors[i*step.Views:][:step.Views])
		}
	}

	var votes [network.Corrections]kernel.Scores
	for c, program := range step.Programs.correctors {
		votes[c] = survivors
		kernel.Scan(program, e.stack.Bytes(), &votes[c])
	}
	for i, box := range boxes {
		if box.Score != Rejected {
			boxes[i] = Corrected(box, meanVote(&votes, i*step.Views, step.Views))
		}
	}
}
