package train

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"snowface/model/internal/kernel"
	"snowface/model/internal/network"
	"snowface/model/internal/parallel"
	"snowface/model/internal/planes"
	"snowface/model/train/conjunction"
)

const lanes = conjunction.Lanes

// cell holds, for each table of a stage, the conjunction that is active.
type cell = [kernel.TablesPerStage]uint8

// member is an example in a pool.
type member struct {
	*example
	score int32 // rejected once it has failed a stage
	cell  cell  // in the stage being learnt
}

const rejected = kernel.Rejected

// pool holds the examples of one class, with their planes.
type pool struct {
	members []member
	stacks  []planes.Stack // member i is in lane i%lanes of stack i/lanes
}

// scanStack scores every lane of a training stack, which may be wider than the kernel.
func scanStack(program kernel.Program, stack planes.Stack) (all [lanes]int16) {
	var scores kernel.Scores
	for lane := 0; lane < lanes; lane += kernel.Lanes {
		scores.Start(kernel.Lanes)
		kernel.Scan(program, stack.Bytes()[lane:], &scores)
		copy(all[lane:], scores[:kernel.Lanes])
	}
	return all
}

// quota says when to stop gathering examples.
type quota struct {
	examples int // that pass the cascade
	items    int
}

// gather adds examples that pass the cascade, and keeps the highest-scoring if
// there are then over capacity. Each work item has its own seed, and items are
// taken in fixed rounds, so the number of cores changes nothing.
func (t *trainer) gather(p *pool, from source, cascade network.Cascade, q quota, capacity int) {
	const round = 32
	p.members = slices.DeleteFunc(p.members, func(m member) bool { return m.score == rejected })
	program, seed, floor := cascade.Compile(planes.StackLayout(lanes)), t.random.Uint64(), int32(rejected)
	trim := func() {
		if len(p.members) > capacity {
			slices.SortStableFunc(p.members, func(a, b member) int { return cmp.Compare(b.score, a.score) })
			clear(p.members[capacity:])
			p.members, floor = p.members[:capacity], p.members[capacity-1].score
		}
	}
	scratch := make([][]example, len(t.studios))
	var found [round][]member
	var passed [round]int
	for item := 0; item < q.items && q.examples > 0 && t.ctx.Err() == nil; item += round {
		parallel.Each(round, func(worker, i int) {
			s := t.studios[worker]
			scratch[worker] = from(s, rand.New(rand.NewPCG(seed, uint64(item+i))), scratch[worker][:0])
			found[i], passed[i] = found[i][:0], 0
			for batch := range slices.Chunk(scratch[worker], lanes) {
				var scores [lanes]int16
				if len(cascade) > 0 {
					s.stack.Fill(len(batch), func(lane int) *kernel.Patch { return &batch[lane].patch })
					scores = scanStack(program, s.stack)
				}
				for lane := range batch {
					if scores[lane] != rejected {
						passed[i]++
					}
					if int32(scores[lane]) > floor {
						found[i] = append(found[i], member{example: new(batch[lane]), score: int32(scores[lane])})
					}
				}
			}
		})
		for i := range round {
			p.members, q.examples = append(p.members, found[i]...), q.examples-passed[i]
		}
		if len(p.members) > capacity+capacity/4 {
			trim()
		}
	}
	trim()
	p.stack()
}

func (p *pool) stack() {
	count := (len(p.members) + lanes - 1) / lanes
	for len(p.stacks) < count {
		p.stacks = append(p.stacks, planes.NewStack(lanes))
	}
	p.eachStack(func(stack planes.Stack, members []member) {
		stack.Fill(len(members), func(lane int) *kernel.Patch { return &members[lane].patch })
	})
}

func (p *pool) eachStack(visit func(planes.Stack, []member)) {
	const perJob = 64 * lanes
	parallel.Each((len(p.members)+perJob-1)/perJob, func(_, job int) {
		for i := job * perJob; i < min(len(p.members), (job+1)*perJob); i += lanes {
			visit(p.stacks[i/lanes], p.members[i:min(i+lanes, len(p.members))])
		}
	})
}

// activate finds each member's conjunctions in a stage. The scanning kernel
// does it, given weights that spell out two tables' conjunctions in one byte.
func (p *pool) activate(stage network.Stage) {
	var programs [kernel.TablesPerStage / 2]kernel.Program
	for pair := range programs {
		speller := network.Stage{Tables: stage.Tables, Threshold: kernel.NoThreshold}
		for t := range speller.Tables {
			speller.Tables[t].Weights = [kernel.Conjunctions]int8{}
		}
		for c := range int8(kernel.Conjunctions) {
			speller.Tables[2*pair].Weights[c], speller.Tables[2*pair+1].Weights[c] = c, c<<kernel.TestsPerTable
		}
		programs[pair] = network.Cascade{speller}.Compile(planes.StackLayout(lanes))
	}
	p.eachStack(func(stack planes.Stack, members []member) {
		for pair, program := range programs {
			spelt := scanStack(program, stack)
			for lane := range members {
				c := &members[lane].cell
				c[2*pair], c[2*pair+1] = uint8(spelt[lane])%kernel.Conjunctions, uint8(spelt[lane])/kernel.Conjunctions
			}
		}
	})
}

// add adds the weights of the activated stage to the scores.
func (p *pool) add(stage *network.Stage) {
	for i := range p.members {
		if m := &p.members[i]; m.score != rejected {
			for t, c := range m.cell {
				m.score += int32(stage.Tables[t].Weights[c])
			}
		}
	}
}

// reject marks the members under a threshold, and returns how many are left.
func (p *pool) reject(threshold int16) (alive int) {
	for i := range p.members {
		if m := &p.members[i]; m.score < int32(threshold) {
			m.score = rejected
		} else {
			alive++
		}
	}
	return alive
}

// draw returns count members, each about as often as its odds say, in random order.
func (p *pool) draw(r *rand.Rand, count int, odds func(*member) float64) []*member {
	total := 0.0
	for i := range p.members {
		total += odds(&p.members[i])
	}
	drawn, step := make([]*member, 0, count), total/float64(count)
	owed := r.Float64() * step
	for i := 0; len(drawn) < count; i = (i + 1) % len(p.members) {
		if total == 0 {
			return nil
		}
		for owed += odds(&p.members[i]); owed >= step && len(drawn) < count; owed -= step {
			drawn = append(drawn, &p.members[i])
		}
	}
	r.Shuffle(count, func(i, j int) { drawn[i], drawn[j] = drawn[j], drawn[i] })
	return drawn
}
