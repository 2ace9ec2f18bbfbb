package merge

import (
	"cmp"
	"slices"

	"snowface/model/internal/search"
)

// order puts the best box first. It is total, so that results do not depend
// on the order in which threads found the boxes.
func order(a, b search.Box) int {
	// Windows' scores are whole numbers, so ties are common and must be cheap.
	first, second := b.Score, a.Score
	switch {
	case a.Score != b.Score:
	case a.Size != b.Size:
		first, second = a.Size, b.Size
	case a.Y != b.Y:
		first, second = a.Y, b.Y
	case a.X != b.X:
		first, second = a.X, b.X
	default:
		first, second = a.Roll, b.Roll
	}
	return cmp.Compare(first, second)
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
		b.Trim()
	}
	b.boxes = append(b.boxes, box)
}

// Trim sorts the boxes, and drops those past the limit.
func (b *Best) Trim() {
	Sort(b.boxes)
	b.boxes = b.boxes[:min(len(b.boxes), b.limit)]
}

// Absorb moves another's boxes here. Both must have been trimmed.
func (b *Best) Absorb(other *Best) {
	ours, theirs := b.boxes, other.boxes
	b.boxes, other.boxes = ours[:min(len(ours)+len(theirs), b.limit)], theirs[:0]
	for len(theirs) > 0 {
		to, worst := len(ours)+len(theirs)-1, &theirs
		if len(ours) > 0 && order(ours[len(ours)-1], theirs[len(theirs)-1]) > 0 {
			worst = &ours
		}
		if to < b.limit {
			b.boxes[to] = (*worst)[len(*worst)-1]
		}
		*worst = (*worst)[:len(*worst)-1]
	}
}

// Take returns the boxes, best first, and starts afresh. They are valid until
// the next Add.
func (b *Best) Take() []search.Box {
	b.Trim()
	taken := b.boxes
	b.boxes = b.boxes[:0]
	return taken
}
