// Package network describes the conjunctive SNoW: its tests, weight tables, thresholds
// and presets, how they are stored, and how they are laid out for a kernel.
package network

import (
	"math"
	"slices"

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

// Sieve is a part of the sweep's cascade.
type Sieve struct {
	Stages Cascade
	Hasty  []int16 // a higher threshold for each stage
}

// Hastened returns the stages with thresholds between those that they were
// trained with, at 0 percent, and the hasty ones, at 100, or beyond.
func (s Sieve) Hastened(percent uint8) Cascade {
	cascade := slices.Clone(s.Stages)
	for i := range cascade {
		trained := int(cascade[i].Threshold)
		cascade[i].Threshold = int16(min(max(trained+(int(s.Hasty[i])-trained)*int(percent)/100, kernel.NoThreshold), math.MaxInt16))
	}
	return cascade
}

// The poses into which the sweep branches. A mirror gives the other side's.
const (
	Frontal = iota
	Aside   // turned to the right
	Rolled  // clockwise, by about RolledBy
	Poses
)

// RolledBy is the mean roll in radians of the faces in the pose Rolled.
const RolledBy = 33 * math.Pi / 180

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

// Network is the whole detector.
type Network struct {
	Trunk    Sieve        // sees every window
	Branches [Poses]Sieve // go on from its scores. Without stages, Frontal passes all and the others none
	Looks    [3]Look      // each sees the box that the one before has corrected

	Fast, Thorough Preset
}
