package merge

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"snowface/model/internal/search"
)

func randomBoxes(r *rand.Rand, count int) []search.Box {
	boxes := make([]search.Box, count)
	for i := range boxes {
		boxes[i] = search.Box{X: 440*r.Float32() - 20, Y: 340*r.Float32() - 20, Size: 15 + 150*r.Float32()*r.Float32(), Score: float32(1 + r.IntN(50))}
	}
	return boxes
}

func TestGridFindsWhatComparingAllPairsFinds(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	m := New(image.Pt(400, 300), 15, 300)
	for range 40 {
		boxes, overlap := randomBoxes(r, r.IntN(300)), 0.35+0.3*r.Float32()
		Sort(boxes)
		var want []search.Box
		for _, box := range boxes {
			if !slices.ContainsFunc(want, func(better search.Box) bool { return search.Overlap(box, better) > overlap }) {
				want = append(want, box)
			}
		}
		if got := m.Suppress(boxes, overlap); !slices.Equal(got, want) {
			t.Fatalf("overlap %v: %d boxes, want %d", overlap, len(got), len(want))
		}
	}
}

func TestDistinctFindsWhatComparingAllPairsFinds(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	m := New(image.Pt(400, 300), 15, 300)
	for range 40 {
		boxes, cover := randomBoxes(r, r.IntN(300)), 0.1+0.7*r.Float32()
		var want []search.Box
		for _, box := range boxes {
			if !slices.ContainsFunc(want, func(better search.Box) bool {
				smaller := min(box.Size, better.Size)
				return search.Intersection(box, better) > cover*smaller*smaller
			}) {
				want = append(want, box)
			}
		}
		if got := m.Distinct(boxes, cover, 300); !slices.Equal(got, want) {
			t.Fatalf("cover %v: %d boxes, want %d", cover, len(got), len(want))
		}
	}
}

func TestAverageWeighsByScoreAndKeepsTurnedBoxesApart(t *testing.T) {
	got := New(image.Pt(100, 100), 20, 10).Average([]search.Box{
		{X: 50, Y: 50, Size: 40, Score: 30}, {X: 50, Y: 50, Size: 40, Roll: 1.5, Score: 20}, {X: 54, Y: 46, Size: 48, Roll: 0.5, Score: 10},
	}, 0.35)
	if want := []search.Box{{X: 51, Y: 49, Size: 42, Roll: 0.125, Score: 40}, {X: 50, Y: 50, Size: 40, Roll: 1.5, Score: 20}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBestKeepsTheBestInAnyOrder(t *testing.T) {
	boxes, best := randomBoxes(rand.New(rand.NewPCG(2, 2)), 500), NewBest(20)
	other := NewBest(20)
	for i, box := range boxes {
		[]*Best{best, other}[i%2].Add(box)
	}
	best.Trim()
	other.Trim()
	best.Absorb(other)
	Sort(boxes)
	if got := best.Take(); !slices.Equal(got, boxes[:20]) {
		t.Errorf("got %v, want %v", got, boxes[:20])
	}
}

func TestDistinctDropsABoxInsideABetterOne(t *testing.T) {
	face, eye, neighbour := search.Box{X: 50, Y: 50, Size: 100}, search.Box{X: 30, Y: 40, Size: 20}, search.Box{X: 130, Y: 50, Size: 100}
	if got := New(image.Pt(200, 100), 10, 3).Distinct([]search.Box{face, eye, neighbour}, 0.5, 10); !slices.Equal(got, []search.Box{face, neighbour}) {
		t.Errorf("got %v", got)
	}
}
