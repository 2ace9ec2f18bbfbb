package finder

import (
	"sync"

	"snowface/model/internal/modelfile"
	"snowface/model/internal/network"
	"snowface/model/internal/search"
)

// presets is a [search.Network]. Each effort is compiled when first used.
type presets struct {
	fast, thorough func() *Effort
}

// Decode reads a conjunctive network.
func Decode(file modelfile.File) (search.Network, error) {
	n, err := network.Decode(file)
	if err != nil {
		return nil, err
	}
	looks := compileLooks(n)
	n.Looks = [len(looks)]network.Look{} // the compiled form is all that is needed now
	return presets{
		fast:     sync.OnceValue(func() *Effort { return compile(n, looks, n.Fast) }),
		thorough: sync.OnceValue(func() *Effort { return compile(n, looks, n.Thorough) }),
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
