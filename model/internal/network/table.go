package network

import (
	"errors"

	"snowface/model/internal/kernel"
)

// In a file, a test takes four bytes, and four weights take three.
const (
	weightBits = 6
	tableSize  = 4*kernel.TestsPerTable + kernel.Conjunctions*weightBits/8
)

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
