package finder

import (
	"math"
	"slices"
	"sync"

	"snowface/model/internal/kernel"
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

// hasten moves the sweep's thresholds from those it was trained with, at 0
// percent, to the hasty ones at 100, or beyond.
func hasten(n *network.Network, percent int) network.Cascade {
	cascade := slices.Clone(n.Sweep)
	for i := range cascade {
		trained := int(cascade[i].Threshold)
		cascade[i].Threshold = int16(min(max(trained+(int(n.Hasty[i])-trained)*percent/100, kernel.NoThreshold), math.MaxInt16))
	}
	return cascade
}

// The numbers below were tuned on FDDB. Floors are in the judges' units: 64 to
// one of log odds, and 96 in the last look.

func fast(n *network.Network, looks looks) *Effort {
	upright := hasten(n, 96)
	return &Effort{
		Base: base(upright), Calibration: n.Fast,
		Passes: []sweep.Pass{{Program: upright.Compile(sweep.Layout, 0), RowStep: 3}},
		Steps: []look.Step{
			{Programs: looks[0], Views: 1, Floor: -110},
			{Programs: looks[1], Views: 2, Carry: 0.3, Floor: -100},
			{Programs: looks[2], Views: 4, Carry: 0.5, Floor: -400},
		},
	}
}

func thorough(n *network.Network, looks looks) *Effort {
	upright, turned := hasten(n, 48), hasten(n, 115)
	e := &Effort{
		Base: min(base(upright), base(turned)), TurnedDoubt: 300, Calibration: n.Thorough,
		Passes: []sweep.Pass{{Program: upright.Compile(sweep.Layout, 0), RowStep: 2}},
		Steps: []look.Step{
			{Programs: looks[0], Views: 1, Floor: -140},
			{Programs: looks[1], Views: 2, Carry: 0.3, Floor: -150},
			{Programs: looks[2], Views: 2, Carry: 0.5, Floor: -230},
			{Programs: looks[2], Views: 8, Carry: 0.4, Floor: -600},
		},
	}
	for quarters := 1; quarters < 4; quarters++ {
		e.Passes = append(e.Passes, sweep.Pass{
			Program: turned.Compile(sweep.Layout, quarters), RowStep: 4, Roll: float32(quarters) * math.Pi / 2,
		})
	}
	return e
}
