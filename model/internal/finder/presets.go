package finder

import (
	"math"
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

func (p presets) Memory(l search.Limits) int64 { return Memory(p.effort(l), l) }

func (p presets) NewFinder(l search.Limits) search.Finder { return New(p.effort(l), l) }

func fast(n *network.Network, looks looks) *Effort {
	hasty := n.Sweep.WithThresholds(n.Hasty)
	return &Effort{
		LevelsPerOctave: 2, Overlap: 0.35, Base: base(hasty), Calibration: n.Fast,
		Passes: []sweep.Pass{{Program: hasty.Compile(sweep.Layout, 0), RowStep: 2}},
		Steps: []look.Step{
			{Programs: looks[0], Views: 1, Carry: 0.02, Floor: kernel.NoThreshold},
			{Programs: looks[1], Views: 1, Carry: 0.3, Floor: kernel.NoThreshold},
			{Programs: looks[2], Views: 2, Carry: 0.4, Floor: 0},
		},
	}
}

func thorough(n *network.Network, looks looks) *Effort {
	e := fast(n, looks)
	e.Calibration = n.Thorough
	for quarters := 1; quarters < 4; quarters++ {
		program := n.Sweep.WithThresholds(n.Hasty).Compile(sweep.Layout, quarters)
		e.Passes = append(e.Passes, sweep.Pass{Program: program, RowStep: 2, Roll: float32(quarters) * math.Pi / 2})
	}
	return e
}
