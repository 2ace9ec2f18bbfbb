package finder

import (
	"math"
	"slices"
	"sync"

	"snowface/model/internal/look"
	"snowface/model/internal/modelfile"
	"snowface/model/internal/network"
	"snowface/model/internal/search"
	"snowface/model/internal/sweep"
)

// presets is a [search.Network]. Each effort is compiled when first used.
type presets struct {
	fast, thorough func() *Effort
}

type looks [len(network.Network{}.Looks)]*look.Programs

// Decode reads a conjunctive network.
func Decode(file modelfile.File) (search.Network, error) {
	n, err := network.Decode(file)
	if err != nil {
		return nil, err
	}
	var looks looks
	for i := range looks {
		looks[i] = look.Compile(&n.Looks[i])
	}
	n.Looks = [len(looks)]network.Look{} // the compiled form is all that is needed now
	return presets{
		fast:     sync.OnceValue(func() *Effort { return fast(n, looks) }),
		thorough: sync.OnceValue(func() *Effort { return thorough(n, looks) }),
	}, nil
}

func (p presets) effort(l search.Limits) *Effort {
	if l.Thorough {
		return p.thorough()
	}
	return p.fast()
}

// Memory also compiles the effort, so that NewFinder takes no more than it says.
func (p presets) Memory(l search.Limits) int64 {
	p.effort(l)
	return Memory(l)
}

func (p presets) NewFinder(l search.Limits) search.Finder { return New(p.effort(l), l) }

// The floors are in the judges' units: 64 to one of log odds, and 96 in the
// last look. They were tuned on FDDB.

func fast(n *network.Network, looks looks) *Effort {
	hasty := n.Sweep.WithThresholds(n.Hasty)
	return &Effort{
		Base: base(hasty), Calibration: n.Fast,
		Passes: []sweep.Pass{{Program: hasty.Compile(sweep.Layout, 0), RowStep: 3}},
		Steps: []look.Step{
			{Programs: looks[0], Views: 1, Floor: -150},
			{Programs: looks[1], Views: 2, Carry: 0.3, Floor: -150},
			{Programs: looks[2], Views: 4, Carry: 0.5, Floor: -400},
		},
	}
}

func thorough(n *network.Network, looks looks) *Effort {
	between := slices.Clone(n.Hasty)
	for i, stage := range n.Sweep {
		between[i] = int16((2*int(between[i]) + int(stage.Threshold)) / 3)
	}
	upright, turned := n.Sweep.WithThresholds(between), n.Sweep.WithThresholds(n.Hasty)
	e := &Effort{
		Base: min(base(upright), base(turned)), TurnedDoubt: 300, Calibration: n.Thorough,
		Passes: []sweep.Pass{{Program: upright.Compile(sweep.Layout, 0), RowStep: 2}},
		Steps: []look.Step{
			{Programs: looks[0], Views: 1, Floor: -170},
			{Programs: looks[1], Views: 2, Carry: 0.3, Floor: -200},
			{Programs: looks[2], Views: 2, Carry: 0.5, Floor: -280},
			{Programs: looks[2], Views: 8, Carry: 0.4, Floor: -600},
		},
	}
	for quarters := 1; quarters < 4; quarters++ {
		e.Passes = append(e.Passes, sweep.Pass{Program: turned.Compile(sweep.Layout, quarters), RowStep: 4, Roll: float32(quarters) * math.Pi / 2})
	}
	return e
}
