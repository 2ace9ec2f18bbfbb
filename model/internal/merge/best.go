package merge

import (
	"cmp"
	"slices"

	"snowface/model/internal/search"
)

// order puts the best box first. It is total, so that results do not depend
// on the order in which threads found the boxes.
func order(a, b search.Box) int {
	switch {
	case a.Score > b.Score:
		return -1
	case a.Score < b.Score:
		return 1
	}
	return cmp.Or(cmp.Compare(a.Size, b.Size), cmp.Compare(a.Y, b.Y), cmp.Compare(a.X, b.X), cmp.Compare(a.Roll, b.Roll))
}

// Sort puts the best box first.
func Sort(boxes []search.Box) { slices.SortFunc(boxes, order) }

// Best keeps the best of any number of boxes in fixed memory.
type Best struct {
	boxes []search.Box
	limit int
}

// BestCapacity is the number of boxes that [NewBest] makes room for.
func BestCapacity(limit int) int { return limit + limit/2 + 1 }

// NewBest makes room to keep up to limit boxes.
func NewBest(limit int) *Best { return &Best{make([]search.Box, 0, BestCapacity(limit)), limit} }

// Add offers a box.
func (b *Best) Add(box search.Box) {
	if len(b.boxes) == cap(b.boxes) {
		b.trim()
	}
	b.boxes = append(b.boxes, box)
}

func (b *Best) trim() {
	Sort(b.boxes)
	b.boxes = b.boxes[:min(len(b.boxes), b.limit)]
}

// Take returns the boxes, best first, and starts afresh. They are valid until
// the next Add.
func (b *Best) Take() []search.Box {
	b.trim()
	taken := b.boxes
	b.boxes = b.boxes[:0]
	return taken
}
