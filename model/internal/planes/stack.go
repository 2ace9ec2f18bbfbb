package planes

import (
	"encoding/binary"

	"snowface/model/internal/kernel"
)

// Stack holds the planes of several patches with their bytes interleaved, so
// that the kernels treat unrelated patches like neighbouring windows.
type Stack struct {
	Set
}

// StackLayout is the layout of a stack of the given number of patches.
func StackLayout(lanes int) Layout {
	return Layout{Right: lanes, Down: lanes * kernel.PatchSide, Plane: lanes * len(kernel.Patch{})}
}

// NewStack makes room for the planes of several patches: a multiple of Group.
func NewStack(lanes int) Stack { return Stack{New(StackLayout(lanes))} }

// Group is the number of patches that [Stack.Put] takes at once.
const Group = 8

// Put copies patches, whose values are at most kernel.MaxLevel, into the lanes
// from a multiple of Group on. It transposes 8×8 bytes at a time in registers.
func (s Stack) Put(lane int, patches *[Group]kernel.Patch) {
	grey, step := s.Bytes()[lane:], s.layout.Right
	for i := 0; i <= len(patches[0])-8; i += 8 {
		load := func(patch int) uint64 { return binary.LittleEndian.Uint64(patches[patch][i : i+8]) }
		const ones, twos, fours = 0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff
		a, b := exchange(load(0), load(1), 8, ones)
		c, d := exchange(load(2), load(3), 8, ones)
		e, f := exchange(load(4), load(5), 8, ones)
		g, h := exchange(load(6), load(7), 8, ones)
		a, c = exchange(a, c, 16, twos)
		b, d = exchange(b, d, 16, twos)
		e, g = exchange(e, g, 16, twos)
		f, h = exchange(f, h, 16, twos)
		store := func(pixel int, low, high uint64) {
			low, high = exchange(low, high, 32, fours)
			first, second := (i+pixel)*step, (i+pixel+4)*step
			binary.LittleEndian.PutUint64(grey[first:first+8], low)
			binary.LittleEndian.PutUint64(grey[second:second+8], high)
		}
		store(0, a, e)
		store(1, b, f)
		store(2, c, g)
		store(3, d, h)
	}
}

// exchange swaps the odd runs of bits in a with the even runs in b.
func exchange(a, b uint64, run uint, even uint64) (uint64, uint64) {
	difference := (a>>run ^ b) & even
	return a ^ difference<<run, b ^ difference
}

// Fill puts count patches into the first lanes, and derives their planes.
func (s Stack) Fill(count int, patch func(lane int) *kernel.Patch) {
	var group [Group]kernel.Patch
	for first := 0; first < count; first += Group {
		for i := range min(Group, count-first) {
			group[i] = *patch(first + i)
		}
		s.Put(first, &group)
	}
	s.Derive()
}

// Derive computes the other planes of every lane.
func (s Stack) Derive() {
	s.Set.Derive(kernel.Block{Width: s.layout.Plane, Rows: 1, Stride: s.layout.Plane})
}
