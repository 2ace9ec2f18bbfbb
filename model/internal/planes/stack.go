package planes

import "snowface/model/internal/kernel"

// Stack holds the planes of several patches with their bytes interleaved, so
// that the kernels treat unrelated patches like neighbouring windows.
type Stack struct {
	Set
}

// StackLayout is the layout of a stack of the given number of patches.
func StackLayout(lanes int) Layout {
	return Layout{Right: lanes, Down: lanes * kernel.PatchSide, Plane: lanes * len(kernel.Patch{})}
}

// NewStack makes room for the first count planes of several patches.
func NewStack(lanes, count int) Stack { return Stack{New(StackLayout(lanes), count)} }

// Put copies a patch, whose values are at most kernel.MaxLevel, into a lane.
func (s Stack) Put(lane int, patch *kernel.Patch) {
	grey, step := s.Bytes()[lane:], s.layout.Right
	for i := 0; i < len(patch); i += 4 {
		from, at := (*[4]byte)(patch[i:]), i*step
		grey[at], grey[at+step], grey[at+2*step], grey[at+3*step] = from[0], from[1], from[2], from[3]
	}
}

// Derive computes the other planes of every lane.
func (s Stack) Derive() {
	s.Set.Derive(kernel.Block{Width: s.layout.Plane, Rows: 1, Stride: s.layout.Plane})
}
