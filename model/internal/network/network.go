// Package network describes the conjunctive SNoW: its tests, weight tables
// and thresholds, how they are stored, and how they are laid out for a kernel.
package network

import (
	"snowface/model/internal/kernel"
	"snowface/model/internal/planes"
)

// SweepFace is the side in pixels of a face in the sweep's window.
const SweepFace = 16.0

// Point is a place in a plane of a patch.
type Point struct {
	Plane, X, Y uint8
}

// Valid reports whether the plane has a value here.
func (p Point) Valid() bool {
	margin := uint8(planes.Margin(int(p.Plane)))
	return p.Plane < planes.Count && min(p.X, p.Y) >= margin && max(p.X, p.Y) < kernel.PatchSide-margin
}

// MaxMargin is the highest margin of a test.
const MaxMargin = 63

// Test passes when the value at A exceeds the value at B by over Margin.
type Test struct {
	A, B   Point
	Margin uint8
}

// Table holds, for each conjunction of its tests, the weight of the link to
// the face target less that of the link to the non-face target.
type Table struct {
	Tests   [kernel.TestsPerTable]Test
	Weights [kernel.Conjunctions]int8
}

// Stage is the tables that are summed before a threshold is applied.
type Stage struct {
	Tables    [kernel.TablesPerStage]Table
	Threshold int16
}

// Cascade is a run of stages.
type Cascade []Stage

// The corrections that a look votes on.
const (
	Across = iota
	Down
	Grow
	Roll
	Corrections
)

// CorrectionUnits is what one unit of a corrector's score means: a share of
// the box for Across and Down, a logarithm for Grow, radians for Roll.
var CorrectionUnits = [Corrections]float64{1.0 / 1024, 1.0 / 1024, 1.0 / 512, 1.0 / 256}

// Look judges a candidate from a patch cut around it, and corrects its box.
type Look struct {
	Face       uint8 // side of the box in the patch, in pixels
	Judge      Cascade
	Pivot      int16 // the score that nine in ten training faces reach, from which verdicts count
	Correctors [Corrections]Cascade
}

// Calibration maps a raw score to the range from 0 to 1.
type Calibration struct {
	Middle float32 // the raw score that becomes 0.5
	Spread float32 // the rise above that which makes 0.75
}

func (c Calibration) valid() bool {
	const limit = 1e6
	return c.Middle > -limit && c.Middle < limit && c.Spread >= 1 && c.Spread < limit
}

// Apply returns the calibrated score. The curve is algebraic, so that scores
// far from the middle stay distinct at four digits.
func (c Calibration) Apply(raw float32) float32 {
	return 0.5 + (raw-c.Middle)/(2*(c.Spread+max(raw-c.Middle, c.Middle-raw)))
}

// Raw is the inverse of Apply.
func (c Calibration) Raw(score float64) float64 {
	lead := 2*score - 1
	return float64(c.Middle) + float64(c.Spread)*lead/(1-max(lead, -lead))
}

// Network is the whole detector.
type Network struct {
	Sweep Cascade // proposes candidates from every window
	Hasty []int16 // higher thresholds for Sweep, for the fast preset
	Looks [3]Look // each sees the box that the one before has corrected

	Fast, Thorough Calibration
}

// turned is where the point lies in a face turned clockwise by quarter turns.
func (p Point) turned(quarters int) Point {
	for range quarters {
		p = Point{uint8(planes.Turned(int(p.Plane))), kernel.PatchSide - 1 - p.Y, p.X}
	}
	return p
}

// Offset locates the point in a layout.
func (p Point) Offset(l planes.Layout) uint32 {
	return uint32(l.Offset(int(p.Plane), int(p.X), int(p.Y)))
}

// Compile lays the cascade out for faces turned clockwise by quarter turns.
func (c Cascade) Compile(l planes.Layout, quarters int) kernel.Program {
	stages := make([]kernel.Stage, len(c))
	for s := range c {
		stages[s].Threshold = c[s].Threshold
		for t := range c[s].Tables {
			from, to := &c[s].Tables[t], &stages[s].Tables[t]
			to.Weights = from.Weights
			for i, test := range &from.Tests {
				margin := int8(test.Margin)
				to.Offsets[i] = [2]uint32{test.A.turned(quarters).Offset(l), test.B.turned(quarters).Offset(l)}
				to.Margins[i] = [4]int8{margin, margin, margin, margin}
			}
		}
	}
	return kernel.NewProgram(stages)
}
