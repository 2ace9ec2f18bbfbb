package finder

import (
	"snowface/model/internal/kernel"
	"snowface/model/internal/look"
	"snowface/model/internal/network"
	"snowface/model/internal/sweep"
)

// Effort is how a network is used: what a preset stands for.
type Effort struct {
	Passes      []sweep.Pass
	Base        float32 // the sweep score at which a window weighs nothing
	Steps       []look.Step
	TurnedDoubt float32 // taken off the score of a face that leans by over 60°
	Calibration network.Calibration
}

// Before returns the effort with which training feeds a look: the sweep at its
// most lenient, and the looks before that one.
func Before(n *network.Network, next int) *Effort {
	e := &Effort{
		Base:   base(n.Sweep),
		Passes: []sweep.Pass{{Program: n.Sweep.Compile(sweep.Layout, 0), RowStep: 2}},
	}
	for i := range next {
		e.Steps = append(e.Steps, look.Step{Programs: look.Compile(&n.Looks[i]), Views: 1, Floor: kernel.NoThreshold})
	}
	return e
}

// base gives a window that only just passed a little weight.
func base(c network.Cascade) float32 { return float32(c[len(c)-1].Threshold) - 20 }
