package presence

import (
	"math"

	"snowface/model"
)

// box is a square in the pixels of the full-size picture.
type box struct {
	x, y float64 // centre
	size float64
}

func boxOf(f model.Face) box { return box{f.X + f.W/2, f.Y + f.H/2, f.W} }

func (b box) face(score float64) Face {
	side := round(b.size)
	return Face{X: round(b.x - b.size/2), Y: round(b.y - b.size/2), W: side, H: side, Score: fourDigits(score)}
}

// distance is between centres, in face widths.
func (b box) distance(other box) float64 {
	dx, dy := b.x-other.x, b.y-other.y
	return math.Sqrt(dx*dx+dy*dy) / max(b.size, other.size)
}

// sizeRatio is 1 for equal sizes, and more otherwise.
func (b box) sizeRatio(other box) float64 { return max(b.size/other.size, other.size/b.size) }

// coincides reports whether two boxes could be the detector's takes on one face.
func (b box) coincides(other box) bool { return b.distance(other) < 0.35 && b.sizeRatio(other) < 1.6 }

func round(v float64) int { return int(math.Round(v)) }

func fourDigits(v float64) float64 { return math.Round(v*1e4) / 1e4 }
