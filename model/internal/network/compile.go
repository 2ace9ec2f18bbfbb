package network

import (
	"snowface/model/internal/kernel"
	"snowface/model/internal/planes"
)

// Stance is how a face lies against those that a cascade was trained on. The
// same tables find it, with other offsets.
type Stance struct {
	Mirrored bool
	Quarters int // turned clockwise, after any mirroring
	Right    int // moved by so many pixels, last
}

func (s Stance) offset(p Point, l planes.Layout) uint32 {
	const last = kernel.PatchSide - 1
	plane, x, y := int(p.Plane), int(p.X), int(p.Y)
	if s.Mirrored {
		plane, x = planes.Mirrored(plane), last-x
	}
	for range s.Quarters {
		plane, x, y = planes.Turned(plane), last-y, x
	}
	return uint32(l.Offset(plane, x+s.Right, y))
}

// Offset locates the point in a layout.
func (p Point) Offset(l planes.Layout) uint32 { return Stance{}.offset(p, l) }

// Compile lays the cascade out for faces as it was trained on them.
func (c Cascade) Compile(l planes.Layout) kernel.Program { return c.CompileFor(Stance{}, l) }

// CompileFor lays the cascade out for faces in another stance.
func (c Cascade) CompileFor(stance Stance, l planes.Layout) kernel.Program {
	stages := make([]kernel.Stage, len(c))
	for s := range c {
		stages[s].Threshold = c[s].Threshold
		for t := range c[s].Tables {
			from, to := &c[s].Tables[t], &stages[s].Tables[t]
			to.Weights = from.Weights
			for i, test := range &from.Tests {
				margin := int8(test.Margin)
				to.Offsets[i] = [2]uint32{stance.offset(test.A, l), stance.offset(test.B, l)}
				to.Margins[i] = [4]int8{margin, margin, margin, margin}
			}
		}
	}
	return kernel.NewProgram(stages)
}
