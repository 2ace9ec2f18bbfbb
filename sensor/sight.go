package sensor

import (
	"hash/maphash"
	"image"
	"time"
)

// Sight says whether a camera that delivers frames can see anything.
type Sight uint8

// All but OK mean that the camera is blind.
const (
	OK Sight = iota
	Dark
	WashedOut
	Frozen
)

func (s Sight) String() string {
	return [...]string{"ok", "dark", "washed_out", "frozen"}[s]
}

// MarshalText returns "ok", "dark", "washed_out" or "frozen".
func (s Sight) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

const (
	darkLevel   = 24  // a dark picture has next to nothing brighter
	washedLevel = 240 // and a washed-out one next to nothing darker
	hysteresis  = 4   // so that dusk does not flap
	blindAfter  = time.Second
	frozenAfter = time.Minute
)

// exposure finds black and white pictures.
type exposure struct {
	state  Sight
	lastOK time.Time
}

// judge ignores a short blind spell, such as a flash, once it has seen
// something.
func (e *exposure) judge(img *image.Gray, at time.Time) Sight {
	dark, washed := darkLevel, washedLevel
	if e.state != OK {
		dark, washed = dark+hysteresis, washed-hysteresis
	}
	now := exposureOf(img, dark, washed)
	if now == OK {
		e.lastOK = at
	}
	if now == OK || e.lastOK.IsZero() || at.Sub(e.lastOK) >= blindAfter {
		e.state = now
	}
	return e.state
}

// exposureOf samples a grid that is fine enough to find one small lit face in
// a black room. An ordinary picture is settled by its first samples.
func exposureOf(img *image.Gray, dark, washed int) Sight {
	const (
		columns, rows = 64, 48
		run           = 4 // pixels averaged, against noise and hot pixels
		enough        = 4
		// Network cameras print a clock along the top or bottom edge.
		marginRows = 4
	)
	width, height := img.Rect.Dx(), img.Rect.Dy()
	if width < run {
		return OK
	}
	lit, shaded := 0, 0
	for row := marginRows; row < rows-marginRows; row++ {
		line := img.Pix[row*height/rows*img.Stride:]
		for column := range columns {
			p := line[column*(width-run)/(columns-1):][:run]
			level := (int(p[0]) + int(p[1]) + int(p[2]) + int(p[3])) / run
			if level > dark {
				lit++
			}
			if level < washed {
				shaded++
			}
		}
		if lit >= enough && shaded >= enough {
			return OK
		}
	}
	if lit < enough {
		return Dark
	}
	return WashedOut
}

// repeats finds a camera that sends the same bytes again and again.
type repeats struct {
	sum     uint64
	since   time.Time // when sum was first seen
	suspect bool      // sum has been seen twice
}

var repeatSeed = maphash.MakeSeed()

// frozen hashes one frame a second until two match, and then every frame.
func (r *repeats) frozen(data []byte, at time.Time) bool {
	if !r.suspect && at.Sub(r.since) < time.Second {
		return false
	}
	sum := maphash.Bytes(repeatSeed, data)
	if r.suspect = sum == r.sum; !r.suspect {
		r.sum, r.since = sum, at
	}
	return at.Sub(r.since) >= frozenAfter
}
