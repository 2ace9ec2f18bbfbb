package kernel

import (
	"math"
	"math/bits"
	"unsafe"
)

// The plain kernels are all that a Pi Zero has. They work on a word of 7-bit
// values at a time, and leave bounds to the exported functions, since a check
// would cost as much as the work.

const (
	wordSize = bits.UintSize / 8
	lowBits  = math.MaxUint / 255
	topBits  = lowBits << 7
)

// place is a position in a slice whose bounds have been checked.
type place struct{ start unsafe.Pointer }

func at(bytes []byte, offset int) place { return place{unsafe.Pointer(&bytes[offset])} }

func (p place) word(offset int) *uint { return (*uint)(unsafe.Add(p.start, offset)) }

func (p place) value(offset uint32) int32 { return int32(*(*byte)(unsafe.Add(p.start, offset))) }

func averages(a, b uint) uint { return (a + b + lowBits) >> 1 &^ topBits }

// spread gives MaxLevel in each byte whose top bit is set, and 0 elsewhere.
func spread(word uint) uint { return word&topBits - word>>7&lowBits }

func distances(a, b uint) uint {
	swap := (a ^ b) & spread(a|topBits-b)
	return (b ^ swap) - (a ^ swap)
}
