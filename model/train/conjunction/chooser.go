// Package conjunction chooses the tests of a table: the four, out of a few
// thousand candidates, whose conjunctions best separate two classes of patch.
package conjunction

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"snowface/model/internal/kernel"
	"snowface/model/internal/network"
	"snowface/model/internal/parallel"
	"snowface/model/internal/planes"
)

// Tests are the tests of one table.
type Tests = [kernel.TestsPerTable]network.Test

// set has one bit for each drawn example: one class, and then the other.
type set []uint64

func (s set) class(c int) set { return s[c*len(s)/2:][:len(s)/2] }

// Chooser holds the outcome of every candidate test on a draw of examples.
type Chooser struct {
	space      Space
	random     *rand.Rand
	candidates []network.Test
	promising  []network.Test // runners-up of recent choices, to be nudged
	outcomes   []uint64       // a set for each candidate
	unsettled  set            // the examples that chosen tables do not explain
	workers    []worker
}

type worker struct {
	stack  planes.Stack
	passed [chunk / Lanes][]uint32
}

// NewChooser makes a Chooser that tries so many candidates on each draw.
func NewChooser(space Space, candidates int, random *rand.Rand) *Chooser {
	c := &Chooser{space: space, random: random, candidates: make([]network.Test, candidates), workers: make([]worker, parallel.Workers())}
	for i := range c.workers {
		c.workers[i].stack = planes.NewStack(Lanes)
		for j := range c.workers[i].passed {
			c.workers[i].passed[j] = make([]uint32, candidates)
		}
	}
	return c
}

// DrawMultiple divides the number of examples of each class in a draw.
const DrawMultiple = chunk

// Draw tries new candidates on two classes of equal size. Harder examples
// should appear more often, and the order should be random.
func (c *Chooser) Draw(first, second []*kernel.Patch) {
	examples := slices.Concat(first, second)
	words := len(examples) / 64
	c.unsettled = slices.Repeat(set{math.MaxUint64}, words)
	c.outcomes = slices.Grow(c.outcomes[:0], words*len(c.candidates))[:words*len(c.candidates)]
	probes := c.renew(examples)
	parallel.Each(len(examples)/chunk, func(worker, index int) {
		w := &c.workers[worker]
		for i, passed := range w.passed {
			w.load(examples[index*chunk+i*Lanes:])
			compare(passed, probes, w.stack.Bytes())
		}
		for candidate := range c.candidates {
			line := c.outcome(candidate)[index*chunk/64:][:chunk/64]
			for i := range line {
				line[i] = uint64(w.passed[2*i][candidate]) | uint64(w.passed[2*i+1][candidate])<<32
			}
		}
	})
}

func (w *worker) load(patches []*kernel.Patch) {
	w.stack.Fill(Lanes, func(lane int) *kernel.Patch { return patches[lane] })
}

func (c *Chooser) renew(examples []*kernel.Patch) []probe {
	c.workers[0].load(examples)
	probes, layout := make([]probe, len(c.candidates)), planes.StackLayout(Lanes)
	for i := range c.candidates {
		var t network.Test
		if len(c.promising) > 0 && i%2 == 0 {
			t = c.space.nudged(c.random, c.promising[c.random.IntN(len(c.promising))])
		} else {
			t = c.space.fresh(c.random, c.workers[0].stack)
		}
		c.candidates[i] = t
		probes[i] = probe{t.A.Offset(layout), t.B.Offset(layout), [4]uint8{t.Margin, t.Margin, t.Margin, t.Margin}}
	}
	c.promising = c.promising[:0]
	return probes
}

func (c *Chooser) outcome(candidate int) set {
	return c.outcomes[candidate*len(c.unsettled):][:len(c.unsettled)]
}

// Unsettled is the share of the draw that is left for choosing further tables.
func (c *Chooser) Unsettled() float64 {
	if len(c.unsettled) == 0 {
		return 0
	}
	return float64(countBoth(c.unsettled, c.unsettled)) / float64(64*len(c.unsettled))
}

// Choose picks a table's tests one by one, then each again given the others.
// It sets aside the examples that the table explains, so that the next table
// is chosen for something else.
func (c *Chooser) Choose() (tests Tests) {
	var chosen []int
	for range 2*len(tests) - 1 {
		if len(chosen) == len(tests) {
			chosen = chosen[1:]
		}
		chosen = append(chosen, c.best(c.cells(chosen)))
	}
	for i, candidate := range chosen {
		tests[i] = c.candidates[candidate]
	}
	for _, cell := range c.cells(chosen) {
		c.settle(cell)
	}
	return tests
}

// cells splits the unsettled examples by the outcomes of some candidates.
func (c *Chooser) cells(candidates []int) []set {
	cells := []set{slices.Clone(c.unsettled)}
	for _, candidate := range candidates {
		for _, failed := range cells {
			passed := make(set, len(failed))
			for i, word := range c.outcome(candidate) {
				passed[i], failed[i] = failed[i]&word, failed[i]&^word
			}
			cells = append(cells, passed)
		}
	}
	return cells
}

func sizes(cell, within set) [2]int {
	return [2]int{countBoth(cell.class(0), within.class(0)), countBoth(cell.class(1), within.class(1))}
}

// mixture is low when a cell holds mostly one class.
func mixture(first, second int) float64 { return math.Sqrt(float64(first+2) * float64(second+2)) }

// best returns the candidate that leaves the cells least mixed.
func (c *Chooser) best(cells []set) int {
	const perJob = 128
	whole := make([][2]int, len(cells))
	for i, cell := range cells {
		whole[i] = sizes(cell, cell)
	}
	costs := make([]float64, len(c.candidates))
	parallel.Each((len(costs)+perJob-1)/perJob, func(_, job int) {
		for candidate := job * perJob; candidate < min(len(costs), (job+1)*perJob); candidate++ {
			outcome, cost := c.outcome(candidate), 0.0
			for i, cell := range cells {
				passed := sizes(cell, outcome)
				cost += mixture(passed[0], passed[1]) + mixture(whole[i][0]-passed[0], whole[i][1]-passed[1])
			}
			costs[candidate] = cost
		}
	})
	best := slices.Index(costs, slices.Min(costs))
	for range 8 {
		next := slices.Index(costs, slices.Min(costs))
		c.promising, costs[next] = append(c.promising, c.candidates[next]), math.Inf(1)
	}
	return best
}

// settle sets aside a cell's surplus of its larger class.
func (c *Chooser) settle(cell set) {
	size, larger := sizes(cell, cell), 0
	if size[1] > size[0] {
		larger = 1
	}
	surplus, unsettled := size[larger]-size[1-larger], c.unsettled.class(larger)
	for i, word := range cell.class(larger) {
		for ; word != 0 && surplus > 0; surplus-- {
			bit := uint64(1) << bits.TrailingZeros64(word)
			word, unsettled[i] = word&^bit, unsettled[i]&^bit
		}
	}
}
