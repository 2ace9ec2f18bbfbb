package network

import (
	"errors"
	"slices"
)

// Preset is one way to use a network. It is stored with the network, because
// its floors are in that network's units and its calibration holds for it alone.
// The order of the fields, here and in their types, is that of the file.
type Preset struct {
	Calibration Calibration
	Overhang    uint8 // the percentage of a window's face that may lie outside the frame
	Upright     Grid
	Turned      Grid    // for each of the three other quarter turns
	TurnedDoubt float32 // taken off the score of a face that leans by over 60°
	Steps       [4]Step
}

// MaxOverhang keeps the centre of every window in the frame.
const MaxOverhang = 50

// Grid says which windows a sweep scores, and how soon it gives them up.
type Grid struct {
	ColumnStep  uint8 // 1 or 2
	RowStep     uint8 // 0 for no sweep
	TrunkHaste  uint8 // see [Sieve.Hastened]
	BranchHaste [Poses]uint8
}

// Step is one use of a look.
type Step struct {
	Look  uint8
	Views uint8   // 1, 2, 4 or 8; 0 for no step
	Carry float32 // how much of a box's earlier score is added to the new one
	Floor float32 // the lowest score that is kept
}

// scoreLimit is beyond any raw score.
const scoreLimit = 1e6

// within is false for NaN.
func within(value, low, high float32) bool { return value >= low && value <= high }

func (p *Preset) validate() error {
	if !within(p.Calibration.Middle, -scoreLimit, scoreLimit) || !within(p.Calibration.Spread, 1, scoreLimit) {
		return errors.New("its calibration is out of range")
	}
	if p.Overhang > MaxOverhang || p.Upright.RowStep == 0 || !p.Upright.valid() || !p.Turned.valid() || !within(p.TurnedDoubt, 0, scoreLimit) {
		return errors.New("a preset's sweep is out of range")
	}
	for _, step := range p.Steps {
		if int(step.Look) >= len(Network{}.Looks) || !slices.Contains([]uint8{0, 1, 2, 4, 8}, step.Views) ||
			!within(step.Carry, 0, 4) || !within(step.Floor, -scoreLimit, scoreLimit) {
			return errors.New("a preset's step is out of range")
		}
	}
	return nil
}

func (g Grid) valid() bool { return g.RowStep == 0 || g.ColumnStep == 1 || g.ColumnStep == 2 }

// Calibration maps a raw score to the range from 0 to 1.
type Calibration struct {
	Middle float32 // the raw score that becomes 0.5
	Spread float32 // the rise above that which makes 0.75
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
