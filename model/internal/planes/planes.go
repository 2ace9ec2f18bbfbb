// Package planes derives, from a grey picture, the byte planes that tests
// compare: the picture, blurred copies, and edge strength in four directions.
package planes

import "snowface/model/internal/kernel"

// The planes. A sweep makes the first Swept of them, and a look makes all.
const (
	Grey = iota
	Smooth
	EdgeAcross
	EdgeDown
	EdgeFalling
	EdgeRising
	Wide
	WideAcross
	WideDown
	WideFalling
	WideRising
	Count

	Swept = Wide
)

var Used = Swept

// Margin is how far from a picture's border a plane starts to hold values.
func Margin(plane int) int {
	switch plane {
	case Grey:
		return 0
	case Smooth:
		return 1
	case Wide:
		return 3
	case WideAcross, WideDown, WideFalling, WideRising:
		return 4
	}
	return 2
}

// IsEdge reports whether a plane holds edge strength and not brightness.
func IsEdge(plane int) bool { return plane >= EdgeAcross && plane != Wide }

// Turned is the plane that holds the same values after a quarter turn.
func Turned(plane int) int {
	if plane >= EdgeAcross && plane <= EdgeRising {
		return plane ^ 1
	}
	return plane
}

// Layout gives the distances in bytes between neighbours.
type Layout struct {
	Right, Down, Plane int
}

// Offset locates a point of a plane.
func (l Layout) Offset(plane, x, y int) int { return plane*l.Plane + y*l.Down + x*l.Right }

// guard is the room that filters read on either side of a plane.
func (l Layout) guard() int { return 2*l.Down + 2*kernel.MaxLanes }

// Set is the memory of some planes.
type Set struct {
	layout Layout
	count  int
	memory []byte // a guard, the planes, a scratch plane, a guard
}

// Size is the number of bytes that [New] takes.
func Size(l Layout, count int) int { return (count+1)*l.Plane + 2*l.guard() }

// New makes room for the first count planes.
func New(l Layout, count int) Set { return Set{l, count, make([]byte, Size(l, count))} }

// Bytes returns the planes, starting with Grey.
func (s Set) Bytes() []byte { return s.memory[s.layout.guard():] }

// from returns a plane, starting the given number of bytes early.
func (s Set) from(plane, early int) []byte {
	return s.memory[s.layout.guard()+plane*s.layout.Plane-early:]
}

// Derive computes a block of the other planes from Grey.
func (s Set) Derive(b kernel.Block) {
	right, down := s.layout.Right, s.layout.Down
	s.blur(Smooth, Grey, 1, b)
	for i, step := range [...]int{right, down, down + right, down - right} {
		kernel.Edge(s.from(EdgeAcross+i, 0), s.from(Grey, step), step, b)
		s.blur(EdgeAcross+i, EdgeAcross+i, 1, b)
	}
	for plane := Wide; plane < s.count; plane++ {
		s.blur(plane, plane-Wide+Smooth, 2, b)
	}
}

func (s Set) blur(to, from, reach int, b kernel.Block) {
	scratch, right, down := s.count, reach*s.layout.Right, reach*s.layout.Down
	kernel.Blur(s.from(scratch, 0), s.from(from, right), right, b)
	kernel.Blur(s.from(to, 0), s.from(scratch, down), down, b)
}
