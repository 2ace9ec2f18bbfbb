package papernet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"snowface/model/internal/modelfile"
	"snowface/model/internal/network"
)

// A stage is the cells that are summed before a window may be given up.
const (
	CellsPerStage = 4
	Stages        = Cells / CellsPerStage
)

// NoFloor is a floor that every window passes.
const NoFloor = math.MinInt32

// Settings is all of a network but its weights, as a model file stores it.
type Settings struct {
	Bias   int32         // the score before any weight is added
	Order  [Cells]uint8  // in which the cells are summed
	Floors [Stages]int32 // the lowest score that goes on after each stage

	Calibration network.Calibration
}

// Network is a quantised SNoW. A window is a face when its score is above 0.
type Network struct {
	Kind modelfile.Kind
	Settings
	Weights []int8 // by feature: the face link less the non-face link
}

// Score sums every active weight, with no early exit.
func (n *Network) Score(active []int32) int32 {
	score := n.Bias
	for _, feature := range active {
		score += int32(n.Weights[feature])
	}
	return score
}

// Encode returns the bytes of a model file: the settings, then the weights.
func (n *Network) Encode() []byte {
	// Append fails only on types that have no fixed size.
	payload, _ := binary.Append(nil, binary.LittleEndian, n.Settings)
	payload, _ = binary.Append(payload, binary.LittleEndian, n.Weights)
	return modelfile.File{Kind: n.Kind, Window: Side, Payload: payload}.Encode()
}

// Decode checks and reads a primitive or multi-scale model.
func Decode(file modelfile.File) (*Network, error) {
	n := &Network{Kind: file.Kind, Weights: make([]int8, Values*Blocks(file.Kind))}
	if file.Window != Side {
		return nil, fmt.Errorf("a window of %d pixels, not %d", file.Window, Side)
	}
	if want := binary.Size(n.Settings) + len(n.Weights); len(file.Payload) != want {
		return nil, fmt.Errorf("%d bytes, not %d", len(file.Payload), want)
	}
	used, err := binary.Decode(file.Payload, binary.LittleEndian, &n.Settings)
	if err != nil {
		return nil, err
	}
	if _, err := binary.Decode(file.Payload[used:], binary.LittleEndian, n.Weights); err != nil {
		return nil, err
	}
	return n, n.validate()
}

func (s *Settings) validate() error {
	const largest = 1 << 30 // leaves room to add every weight
	if s.Bias < -largest || s.Bias > largest {
		return fmt.Errorf("bias %d is out of range", s.Bias)
	}
	for cell := range uint8(Cells) {
		if !slices.Contains(s.Order[:], cell) {
			return fmt.Errorf("cell %d is never summed", cell)
		}
	}
	if c := s.Calibration; !(c.Middle >= -largest && c.Middle <= largest && c.Spread > 0 && c.Spread <= largest) {
		return errors.New("the calibration is out of range")
	}
	return nil
}
