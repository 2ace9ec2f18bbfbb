// Package search is the contract between the public detector and the kinds of
// network that a model file can hold.
package search

import "image"

// Box is a square around a possible face, in pixels of the frame.
type Box struct {
	X, Y  float32 // centre
	Size  float32
	Roll  float32 // radians, clockwise on screen
	Score float32
}

// Limits fixes the memory and the effort of a Finder.
type Limits struct {
	MaxWidth, MaxHeight int
	MinFace             int
	Thorough            bool
	Threads             int // at least 1
}

// Region is the part of a frame, and the range of face sizes, to look at.
type Region struct {
	Rect             image.Rectangle // inside the frame, not empty
	MinFace, MaxFace int             // Limits.MinFace <= MinFace <= MaxFace
}

// Network is a decoded model. It never changes, so Finders may share it.
type Network interface {
	// Memory is an upper bound on the bytes that NewFinder takes.
	Memory(Limits) int64
	NewFinder(Limits) Finder
}

// Finder holds all the memory that a search needs.
type Finder interface {
	// Find returns one box per face, best first, scored from 0 to 1, without
	// allocating. The frame starts at (0, 0) and is within the Limits. The
	// result is valid until the next call.
	Find(frame *image.Gray, region Region) []Box
	// Close stops any worker goroutines.
	Close()
}

// MaxBoxes is the most faces that one search reports.
const MaxBoxes = 1024

// Intersection is the area that two boxes share, roll aside.
func Intersection(a, b Box) float32 {
	reach, smaller := (a.Size+b.Size)/2, min(a.Size, b.Size)
	w := reach - max(a.X-b.X, b.X-a.X)
	h := reach - max(a.Y-b.Y, b.Y-a.Y)
	if w <= 0 || h <= 0 {
		return 0
	}
	return min(w, smaller) * min(h, smaller)
}

// Overlap is the intersection of two boxes over their union.
func Overlap(a, b Box) float32 {
	shared := Intersection(a, b)
	return shared / (a.Size*a.Size + b.Size*b.Size - shared)
}
