package train

import (
	"math"
	"math/rand/v2"
	"slices"

	"snowface/model/internal/finder"
	"snowface/model/internal/kernel"
	"snowface/model/internal/look"
	"snowface/model/internal/network"
	"snowface/model/internal/pyramid"
	"snowface/model/internal/search"
	"snowface/model/internal/sweep"
)

// example is a patch as a part of the network will see it.
type example struct {
	patch      kernel.Patch
	correction [network.Corrections]float64 // that would lead to the true box
}

// source appends the examples of one work item.
type source func(s *studio, r *rand.Rand, to []example) []example

// takes is how many examples are cut from each staged face, since staging is
// the larger cost.
const takes = 2

func shaken(r *rand.Rand, box search.Box, shift, grow, roll float64) search.Box {
	box.X += box.Size * float32(shift*r.NormFloat64())
	box.Y += box.Size * float32(shift*r.NormFloat64())
	box.Size *= float32(math.Exp(grow * r.NormFloat64()))
	box.Roll += float32(roll * r.NormFloat64())
	return box
}

func nudged(r *rand.Rand, box search.Box, spread float64) search.Box {
	return shaken(r, box, 0.012*spread, 0.025*spread, 0.04*spread)
}

func (e *example) tone(black byte) {
	kernel.Tone(e.patch[:], black, kernel.Block{Width: len(e.patch), Rows: 1, Stride: len(e.patch)})
}

// sweepFaces gives faces as the nearest window of the sweep's grid sees them.
func sweepFaces(from cast) source {
	return func(s *studio, r *rand.Rand, to []example) []example {
		for _, box := range slices.Repeat(s.crowd(r, from), takes) {
			box.Roll = from.window(r, box.Roll)
			sin, cos := math.Sincos(float64(box.Roll))
			pixel := float64(box.Size) / network.SweepFace
			x, y := pixel*between(r, -1, 1), pixel*between(r, -1.3, 1.3)
			box.X += float32(x*cos - y*sin)
			box.Y += float32(x*sin + y*cos)
			box.Size *= float32(math.Exp2(between(r, -0.3, 0.34)))
			var e example
			s.staged.Sample(&e.patch, box, network.SweepFace, false)
			// The frame around this face may have had anything darker in it, or nothing.
			e.tone(byte(r.Float64() * float64(pyramid.VeilOver(slices.Min(e.patch[:])))))
			to = append(to, e)
		}
		return to
	}
}

// sweepNonFaces gives random windows that the cascade so far accepts.
func sweepNonFaces(cascade network.Cascade) source {
	const perShot = 200
	rowStep := 2
	if len(cascade) < 8 {
		rowStep = 8 // there is no lack of windows yet
	}
	passes := []sweep.Pass{sweep.Unbranched(cascade, rowStep)}
	return func(s *studio, r *rand.Rand, to []example) []example {
		staged := s.scene(r)
		s.staged.Build(staged.picture)
		veil := s.staged.Veil(staged.smallest)
		var kept []search.Box
		seen := 0
		keep := func(box search.Box) {
			if staged.mayBeFace(box) {
				return
			}
			if seen++; len(kept) < perShot {
				kept = append(kept, box)
			} else if i := r.IntN(seen); i < perShot {
				kept[i] = box
			}
		}
		for _, tile := range (sweep.Plan{Smallest: staged.smallest, Overhang: network.MaxOverhang}).Tiles(nil, staged.region()) {
			s.sweeper.Sweep(s.staged, veil, tile, passes, keep)
		}
		for _, box := range kept {
			var e example
			s.staged.Sample(&e.patch, box, network.SweepFace, false)
			e.tone(veil)
			to = append(to, e)
		}
		return to
	}
}

// lookFaces gives faces as the sweep proposes them and earlier looks pass them
// on. Correctors see a wider spread of errors than judges do.
func lookFaces(from cast, earlier []look.Step, face uint8, spread float64) source {
	return func(s *studio, r *rand.Rand, to []example) []example {
		truths := slices.Repeat(s.crowd(r, from), takes)
		boxes := make([]search.Box, len(truths))
		for i, truth := range truths {
			boxes[i] = shaken(r, truth, 0.055*spread, 0.12*spread, 0)
			boxes[i].Roll = tilt(r)
		}
		for _, step := range earlier {
			for batch := range slices.Chunk(boxes, step.Batch()) {
				s.examiner.Examine(s.staged, batch, step)
			}
		}
		for i, box := range boxes {
			if box.Score == look.Rejected {
				continue
			}
			if len(earlier) > 0 {
				box = nudged(r, box, spread)
			}
			to = append(to, example{correction: look.Correction(box, truths[i])})
			look.Cut(&to[len(to)-1].patch, s.staged, box, face, false)
		}
		return to
	}
}

// lookNonFaces gives the false candidates of the real detector, as far as it
// has been trained.
func lookNonFaces(effort *finder.Effort, face uint8) source {
	return func(s *studio, r *rand.Rand, to []example) []example {
		staged := s.scene(r)
		f := s.finder(effort, int(staged.smallest))
		f.Pyramid().Build(staged.picture)
		for _, box := range f.Candidates(staged.region()) {
			if staged.mayBeFace(box) {
				continue
			}
			for take := range takes {
				to = append(to, example{})
				look.Cut(&to[len(to)-1].patch, f.Pyramid(), nudged(r, box, 1), face, take%2 == 1)
			}
		}
		return to
	}
}
