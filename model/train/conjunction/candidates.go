package conjunction

import (
	"math/rand/v2"

	"snowface/model/internal/kernel"
	"snowface/model/internal/network"
	"snowface/model/internal/planes"
)

// Space is where the points of a test may lie.
type Space struct {
	Radius float64 // a disc around the patch's centre
}

func (s Space) holds(p network.Point) bool {
	const centre = (kernel.PatchSide - 1) / 2.0
	x, y := float64(p.X)-centre, float64(p.Y)-centre
	return p.Valid() && x*x+y*y <= s.Radius*s.Radius
}

// near returns a random point within reach of another, in a comparable plane.
func (s Space) near(r *rand.Rand, p network.Point, reach int, samePlane bool) network.Point {
	for {
		plane, x, y := int(p.Plane), int(p.X)+r.IntN(2*reach+1)-reach, int(p.Y)+r.IntN(2*reach+1)-reach
		if !samePlane {
			plane = r.IntN(planes.Count)
		}
		point := network.Point{Plane: uint8(plane), X: uint8(x), Y: uint8(y)}
		if planes.IsEdge(plane) == planes.IsEdge(int(p.Plane)) && s.holds(point) {
			return point
		}
	}
}

// fresh returns a random test. Its margin comes from one of the examples, so
// that it suits the planes and the distance.
func (s Space) fresh(r *rand.Rand, examples planes.Stack) network.Test {
	centre := network.Point{Plane: []uint8{planes.Grey, planes.EdgeAcross}[r.IntN(2)], X: kernel.PatchSide / 2, Y: kernel.PatchSide / 2}
	a := s.near(r, centre, kernel.PatchSide/2, false)
	b := s.near(r, a, []int{2, 3, 5, 12}[r.IntN(4)], r.IntN(2) == 0)
	lane, layout := examples.Bytes()[r.IntN(Lanes):], planes.StackLayout(Lanes)
	return ordered(a, b, (int(lane[a.Offset(layout)])-int(lane[b.Offset(layout)]))/(1+r.IntN(2)))
}

// nudged returns a test that differs a little from a good one.
func (s Space) nudged(r *rand.Rand, t network.Test) network.Test {
	margin := int(t.Margin)
	for range 1 + r.IntN(2) {
		switch r.IntN(3) {
		case 0:
			t.A = s.near(r, t.A, 1, r.IntN(3) > 0)
		case 1:
			t.B = s.near(r, t.B, 1, r.IntN(3) > 0)
		default:
			reach := 2 + int(t.Margin)/3
			margin += r.IntN(2*reach+1) - reach
		}
	}
	return ordered(t.A, t.B, margin)
}

// ordered stores a negative margin as the opposite test, which splits alike.
func ordered(a, b network.Point, margin int) network.Test {
	if margin < 0 {
		a, b, margin = b, a, -margin-1
	}
	return network.Test{A: a, B: b, Margin: uint8(min(margin, network.MaxMargin))}
}
