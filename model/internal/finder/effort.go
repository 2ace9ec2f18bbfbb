package finder

import (
	"snowface/model/internal/kernel"
	"snowface/model/internal/look"
	"snowface/model/internal/network"
	"snowface/model/internal/sweep"
)

// Effort is a compiled [network.Preset].
type Effort struct {
	Steps       []look.Step
	overhang    uint8
	passes      []sweep.Pass
	turnedDoubt float32
	calibration network.Calibration
}

type looks [len(network.Network{}.Looks)]*look.Programs

func compileLooks(n *network.Network) (compiled looks) {
	for i := range compiled {
		compiled[i] = look.Compile(&n.Looks[i])
	}
	return compiled
}

func compile(n *network.Network, looks looks, preset network.Preset) *Effort {
	e := &Effort{overhang: preset.Overhang, passes: sweep.Passes(n, preset.Upright, 0), turnedDoubt: preset.TurnedDoubt, calibration: preset.Calibration}
	for quarters := 1; quarters < 4; quarters++ {
		e.passes = append(e.passes, sweep.Passes(n, preset.Turned, quarters)...)
	}
	for _, step := range preset.Steps {
		if step.Views > 0 {
			e.Steps = append(e.Steps, look.Step{Programs: looks[step.Look], Views: int(step.Views), Carry: step.Carry, Floor: step.Floor})
		}
	}
	return e
}

// Before returns the effort with which training feeds a look: a sweep, and the
// looks before that one at their most lenient.
func Before(n *network.Network, grid network.Grid, next int) *Effort {
	preset := network.Preset{Overhang: network.MaxOverhang, Upright: grid}
	for i := range next {
		// After the first, a judge may know only faces that are turned one way.
		preset.Steps[i] = network.Step{Look: uint8(i), Views: uint8(min(i+1, 2)), Floor: kernel.NoThreshold}
	}
	return compile(n, compileLooks(n), preset)
}
