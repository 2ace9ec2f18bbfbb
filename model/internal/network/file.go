package network

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"snowface/model/internal/kernel"
	"snowface/model/internal/modelfile"
)

// MaxStages is the most stages in one cascade.
const MaxStages = 4096

// A test takes four bytes, and four weights take three.
const (
	weightBits = 6
	tableSize  = 4*kernel.TestsPerTable + kernel.Conjunctions*weightBits/8
	stageSize  = kernel.TablesPerStage*tableSize + 2
)

var order = binary.LittleEndian

// cascades lists the network's cascades in the order of the file.
func (n *Network) cascades() []*Cascade {
	all := []*Cascade{&n.Sweep}
	for i := range n.Looks {
		all = append(all, &n.Looks[i].Judge)
		for c := range n.Looks[i].Correctors {
			all = append(all, &n.Looks[i].Correctors[c])
		}
	}
	return all
}

func (n *Network) calibration() []*float32 {
	return []*float32{&n.Fast.Middle, &n.Fast.Spread, &n.Thorough.Middle, &n.Thorough.Spread}
}

// Encode returns the bytes of a model file.
func (n *Network) Encode() []byte {
	var out []byte
	for _, value := range n.calibration() {
		out = order.AppendUint32(out, math.Float32bits(*value))
	}
	for i := range n.Looks {
		out = order.AppendUint16(append(out, n.Looks[i].Face), uint16(n.Looks[i].Pivot))
	}
	for _, cascade := range n.cascades() {
		out = order.AppendUint16(out, uint16(len(*cascade)))
		for _, stage := range *cascade {
			for _, table := range stage.Tables {
				out = table.appendTo(out)
			}
			out = order.AppendUint16(out, uint16(stage.Threshold))
		}
	}
	for _, threshold := range n.Hasty {
		out = order.AppendUint16(out, uint16(threshold))
	}
	return modelfile.File{Kind: modelfile.Conjunctive, Window: kernel.PatchSide, Payload: out}.Encode()
}

func (p Point) bits() uint32 { return uint32(p.Plane)<<10 | uint32(p.Y)<<5 | uint32(p.X) }

func pointFrom(bits uint32) Point {
	return Point{uint8(bits >> 10 & 7), uint8(bits & 31), uint8(bits >> 5 & 31)}
}

func (t *Table) appendTo(out []byte) []byte {
	for _, test := range t.Tests {
		out = order.AppendUint32(out, uint32(test.Margin)<<26|test.B.bits()<<13|test.A.bits())
	}
	for i := 0; i < len(t.Weights); i += 4 {
		var four uint32
		for j, weight := range t.Weights[i:][:4] {
			four |= uint32(weight+kernel.MaxWeight) << (weightBits * j)
		}
		out = append(out, byte(four), byte(four>>8), byte(four>>16))
	}
	return out
}

func (t *Table) decode(data []byte) error {
	for i := range t.Tests {
		bits := order.Uint32(data[4*i:])
		t.Tests[i] = Test{pointFrom(bits), pointFrom(bits >> 13), uint8(bits >> 26)}
		if !t.Tests[i].A.Valid() || !t.Tests[i].B.Valid() {
			return errors.New("a test lies outside the planes")
		}
	}
	data = data[4*len(t.Tests):]
	for i := range t.Weights {
		three := data[i/4*3:]
		four := uint32(three[0]) | uint32(three[1])<<8 | uint32(three[2])<<16
		if t.Weights[i] = int8(four>>(weightBits*(i%4))%(1<<weightBits)) - kernel.MaxWeight; t.Weights[i] > kernel.MaxWeight {
			return errors.New("a weight is out of range")
		}
	}
	return nil
}

var errShort = errors.New("it ends early")

func (c *Cascade) decode(data []byte) (rest []byte, err error) {
	if len(data) < 2 {
		return nil, errShort
	}
	count, data := int(order.Uint16(data)), data[2:]
	if count > MaxStages {
		return nil, fmt.Errorf("a cascade has %d stages, and the most is %d", count, MaxStages)
	}
	if len(data) < count*stageSize {
		return nil, errShort
	}
	*c = make(Cascade, count)
	for s := range *c {
		stage := &(*c)[s]
		for t := range stage.Tables {
			if err := stage.Tables[t].decode(data[t*tableSize:]); err != nil {
				return nil, err
			}
		}
		stage.Threshold, data = int16(order.Uint16(data[stageSize-2:])), data[stageSize:]
	}
	return data, nil
}

// Decode reads and checks the payload of a model file.
func Decode(file modelfile.File) (*Network, error) {
	if file.Window != kernel.PatchSide {
		return nil, fmt.Errorf("its window is %d pixels, not %d", file.Window, kernel.PatchSide)
	}
	n, data := &Network{}, file.Payload
	for _, value := range n.calibration() {
		if len(data) < 4 {
			return nil, errShort
		}
		*value, data = math.Float32frombits(order.Uint32(data)), data[4:]
	}
	if !n.Fast.valid() || !n.Thorough.valid() {
		return nil, errors.New("its calibration is out of range")
	}
	for i := range n.Looks {
		if len(data) < 3 || data[0] < kernel.PatchSide/4 || data[0] > kernel.PatchSide {
			return nil, errors.New("the size of a look is out of range")
		}
		n.Looks[i].Face, n.Looks[i].Pivot, data = data[0], int16(order.Uint16(data[1:])), data[3:]
	}
	for _, cascade := range n.cascades() {
		var err error
		if data, err = cascade.decode(data); err != nil {
			return nil, err
		}
	}
	if len(n.Sweep) == 0 {
		return nil, errors.New("its sweep has no stages")
	}
	if len(data) != 2*len(n.Sweep) {
		return nil, errors.New("the fast thresholds do not match the sweep")
	}
	for ; len(data) > 0; data = data[2:] {
		n.Hasty = append(n.Hasty, int16(order.Uint16(data)))
	}
	return n, nil
}
