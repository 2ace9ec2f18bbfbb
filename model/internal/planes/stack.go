package planes

import (
	"snowface/internal/orient"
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

// NewStack makes room for the planes of several patches: a multiple of GroupSize.
func NewStack(lanes int) Stack { return Stack{New(StackLayout(lanes))} }

// GroupSize is the number of patches that [Stack.Put] takes at once.
const GroupSize = 8

// Group is patches that lie one after another.
type Group [GroupSize * len(kernel.Patch{})]byte

// Patch returns one of the group's patches.
func (g *Group) Patch(i int) *kernel.Patch { return (*kernel.Patch)(g[i*len(kernel.Patch{}):]) }

// Put copies patches, whose values are at most kernel.MaxLevel, into the lanes
// from a multiple of GroupSize on.
func (s Stack) Put(lane int, patches *Group) {
	orient.TransposeEightRows(s.Bytes()[lane:], s.layout.Right, patches[:])
}

// Fill puts count patches into the first lanes, and derives their planes.
func (s Stack) Fill(count int, patch func(lane int) *kernel.Patch) {
	var group Group
	for first := 0; first < count; first += GroupSize {
		for i := range min(GroupSize, count-first) {
			*group.Patch(i) = *patch(first + i)
		}
		s.Put(first, &group)
	}
	s.Derive()
}

// Derive computes the other planes of every lane.
func (s Stack) Derive() {
	s.Set.Derive(kernel.Block{Width: s.layout.Plane, Rows: 1, Stride: s.layout.Plane})
}
