// Package planes derives, from a grey picture, the byte planes that tests
// compare: the picture, a blurred copy, and edge strength in four directions.
package planes

import "snowface/model/internal/kernel"

// The planes. Their numbers are stored in model files.
const (
	Grey = iota
	Smooth
	EdgeAcross
	EdgeDown
	EdgeFalling
	EdgeRising
	Count
)

// Margin is how far from a picture's border a plane starts to hold values.
func Margin(plane int) int { return min(plane, EdgeAcross) }

// IsEdge reports whether a plane holds edge strength and not brightness.
func IsEdge(plane int) bool { return plane >= EdgeAcross }

// Turned is the plane that holds the same values after a quarter turn.
func Turned(plane int) int {
	if IsEdge(plane) {
		return plane ^ 1
	}
	return plane
}

// Mirrored is the plane that holds the same values in a mirror.
func Mirrored(plane int) int {
	if plane >= EdgeFalling {
		return plane ^ 1
	}
	return plane
}

// Layout gives the distances in bytes between neighbours.
type Layout struct {
	Right, Down, Plane int
	Split              bool // a row holds its even columns, and from its middle the odd ones
}

// Offset locates a point of a plane.
func (l Layout) Offset(plane, x, y int) int {
	row := plane*l.Plane + y*l.Down
	if l.Split {
		return row + x&1*(l.Down/2) + x>>1
	}
	return row + x*l.Right
}

// guard is the room that filters read on either side of a plane.
func (l Layout) guard() int { return l.Down + 2*kernel.MaxLanes }

// Set is the memory of the planes.
type Set struct {
	layout Layout
	memory []byte // a guard, the planes, a scratch plane, a guard
}

// Size is the number of bytes that [New] takes.
func Size(l Layout) int { return (Count+1)*l.Plane + 2*l.guard() }

// New makes room for the planes.
func New(l Layout) Set { return Over(make([]byte, Size(l)), l) }

// Over lays the planes over at least [Size] bytes.
// Sets that are never in use at once can share them.
func Over(memory []byte, l Layout) Set { return Set{l, memory[:Size(l)]} }

// Bytes returns the planes, starting with Grey.
func (s Set) Bytes() []byte { return s.memory[s.layout.guard():] }

// from returns a plane, starting the given number of bytes early.
func (s Set) from(plane, early int) []byte {
	return s.memory[s.layout.guard()+plane*s.layout.Plane-early:]
}

// Derive computes a block of the other planes from Grey.
func (s Set) Derive(b kernel.Block) {
	right, down := s.layout.Right, s.layout.Down
	s.blur(Smooth, Grey, b)
	for i, step := range [...]int{right, down, down + right, down - right} {
		kernel.Edge(s.from(EdgeAcross+i, 0), s.from(Grey, step), step, b)
		s.blur(EdgeAcross+i, EdgeAcross+i, b)
	}
}

// Split returns a block of the planes in the split layout, where every second
// window fills a vector. It moves each plane onto the next, which spoils the Set.
func (s Set) Split(b kernel.Block) []byte {
	for plane := Count - 1; plane >= 0; plane-- {
		kernel.Split(s.from(plane+1, 0), s.from(plane, 0), b)
	}
	return s.from(1, 0)
}

func (s Set) blur(to, from int, b kernel.Block) {
	const scratch = Count
	kernel.Blur(s.from(scratch, 0), s.from(from, s.layout.Right), s.layout.Right, b)
	kernel.Blur(s.from(to, 0), s.from(scratch, s.layout.Down), s.layout.Down, b)
}
