// Package merge reduces the many boxes that a face raises to one, in time
// that grows in step with their number.
package merge

import (
	"image"
	"iter"
	"math"
	"unsafe"

	"snowface/model/internal/search"
)

// cluster is a leading box and the weighted sums of those that joined it.
type cluster struct {
	x, y, size, roll, weight float32
	next                     int32 // the previous cluster in the same cell, or none
}

const none = -1

// Merger finds neighbours through a grid over the frame.
type Merger struct {
	cell          float32
	columns, rows int
	heads         []int32
	clusters      []cluster
}

func cells(side, smallestFace int) int { return side/(2*smallestFace) + 1 }

// Size is the number of bytes that [New] takes.
func Size(frame image.Point, smallestFace, limit int) int {
	return 4*cells(frame.X, smallestFace)*cells(frame.Y, smallestFace) + limit*int(unsafe.Sizeof(cluster{}))
}

// New makes a Merger that gives at most limit boxes.
func New(frame image.Point, smallestFace, limit int) *Merger {
	m := &Merger{cell: float32(2 * smallestFace), columns: cells(frame.X, smallestFace), rows: cells(frame.Y, smallestFace)}
	m.heads, m.clusters = make([]int32, m.columns*m.rows), make([]cluster, 0, limit)
	for i := range m.heads {
		m.heads[i] = none
	}
	return m
}

// Average joins each box, taken best first, to the best leader that it
// overlaps by more than the given share. A box weighs its score. The
// result, in place and best first, has each cluster's mean box and total weight.
func (m *Merger) Average(boxes []search.Box, overlap float32) []search.Box {
	leaders := m.group(boxes, overlap)
	for i, c := range m.clusters {
		leaders[i] = search.Box{X: c.x / c.weight, Y: c.y / c.weight, Size: c.size / c.weight, Roll: c.roll / c.weight, Score: c.weight}
	}
	Sort(leaders)
	return leaders
}

// Suppress keeps, in place, the leaders that Average would find.
func (m *Merger) Suppress(boxes []search.Box, overlap float32) []search.Box {
	return m.group(boxes, overlap)
}

func (m *Merger) group(boxes []search.Box, overlap float32) []search.Box {
	leaders := boxes[:0]
	m.clusters = m.clusters[:0]
	for _, box := range boxes {
		index := m.leader(leaders, box, overlap)
		if index == none {
			if len(m.clusters) == cap(m.clusters) {
				continue
			}
			index, leaders = int32(len(leaders)), m.lead(leaders, box)
		}
		c, weight := &m.clusters[index], box.Score
		c.x += float32(weight * box.X)
		c.y += float32(weight * box.Y)
		c.size += float32(weight * box.Size)
		c.roll += float32(weight * box.Roll)
		c.weight += weight
	}
	m.unfile(leaders)
	return leaders
}

func (m *Merger) locate(x, y float32) (column, row int) {
	return min(max(int(x/m.cell), 0), m.columns-1), min(max(int(y/m.cell), 0), m.rows-1)
}

func (m *Merger) head(box search.Box) *int32 {
	column, row := m.locate(box.X, box.Y)
	return &m.heads[row*m.columns+column]
}

// near yields the leaders in the cells within reach of a box's centre.
func (m *Merger) near(box search.Box, reach float32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		left, top := m.locate(box.X-reach, box.Y-reach)
		right, bottom := m.locate(box.X+reach, box.Y+reach)
		for row := top; row <= bottom; row++ {
			for _, index := range m.heads[row*m.columns:][left : right+1] {
				for ; index != none; index = m.clusters[index].next {
					if !yield(index) {
						return
					}
				}
			}
		}
	}
}

// lead appends a box to the leaders, and files it in the grid.
func (m *Merger) lead(leaders []search.Box, box search.Box) []search.Box {
	head := m.head(box)
	m.clusters = append(m.clusters, cluster{next: *head})
	*head = int32(len(leaders))
	return append(leaders, box)
}

// unfile empties the grid for the next call.
func (m *Merger) unfile(leaders []search.Box) {
	for _, box := range leaders {
		*m.head(box) = none
	}
}

// leader returns the best leader that the box overlaps and that stands the
// same way up. Centres further apart than the reach cannot overlap enough.
func (m *Merger) leader(leaders []search.Box, box search.Box, overlap float32) int32 {
	best := int32(none)
	for index := range m.near(box, box.Size*(1-overlap)) {
		other := leaders[index]
		if (best == none || index < best) && search.Overlap(box, other) > overlap &&
			max(box.Roll-other.Roll, other.Roll-box.Roll) < math.Pi/4 {
			best = index
		}
	}
	return best
}

// Distinct keeps, in place, up to limit boxes of which none covers the given
// share of another. It takes them best first.
func (m *Merger) Distinct(boxes []search.Box, cover float32, limit int) []search.Box {
	kept, largest := boxes[:0], float32(0)
	m.clusters = m.clusters[:0]
next:
	for _, box := range boxes {
		for index := range m.near(box, (box.Size+largest)/2) {
			if smaller := min(box.Size, kept[index].Size); search.Intersection(box, kept[index]) > cover*smaller*smaller {
				continue next
			}
		}
		if kept, largest = m.lead(kept, box), max(largest, box.Size); len(kept) == limit {
			break
		}
	}
	m.unfile(kept)
	return kept
}
