package model

import (
	"fmt"
	"strings"

	"snowface/model/internal/search"
)

// Defaults and limits of [Options].
const (
	DefaultMinFace   = 40
	DefaultThreshold = 0.5

	SmallestFace = 12          // the lowest MinFace
	MaxSide      = 30_000      // the highest MaxWidth and MaxHeight
	MaxPixels    = 100_000_000 // the highest MaxWidth × MaxHeight
	MaxThreads   = 16
	MaxFaces     = search.MaxBoxes // a frame with more gives its best
)

// Preset trades speed for recall.
type Preset uint8

// The presets. Fast is the default.
const (
	Fast Preset = iota
	Thorough
)

func (p Preset) String() string {
	if p == Thorough {
		return "thorough"
	}
	return "fast"
}

// MarshalText returns the preset's name.
func (p Preset) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads a preset's name, in any letter case.
func (p *Preset) UnmarshalText(text []byte) error {
	for _, known := range []Preset{Fast, Thorough} {
		if strings.EqualFold(string(text), known.String()) {
			*p = known
			return nil
		}
	}
	return fmt.Errorf("unknown preset %q: use fast or thorough", text)
}

// Options configure a [Detector]. Start from [DefaultOptions].
type Options struct {
	MaxWidth, MaxHeight int     // the largest frame
	MinFace             int     // side in pixels of the smallest face to look for
	MaxFace             int     // and of the largest; 0 for no limit
	Threshold           float64 // lowest score reported; 0 gives every candidate
	Preset              Preset
	Threads             int // goroutines that share one frame; 0 means 1
}

// DefaultOptions returns the defaults for frames of up to the given size.
func DefaultOptions(maxWidth, maxHeight int) Options {
	return Options{MaxWidth: maxWidth, MaxHeight: maxHeight, MinFace: DefaultMinFace, Threshold: DefaultThreshold}
}

// Validate names the first option that is out of range.
func (o Options) Validate() error {
	switch {
	case o.MaxWidth < 1 || o.MaxHeight < 1 || o.MaxWidth > MaxSide || o.MaxHeight > MaxSide:
		return fmt.Errorf("frame size %d×%d: each side must be from 1 to %d pixels", o.MaxWidth, o.MaxHeight, MaxSide)
	case o.MaxWidth*o.MaxHeight > MaxPixels:
		return fmt.Errorf("frame size %d×%d is over %d megapixels", o.MaxWidth, o.MaxHeight, MaxPixels/1_000_000)
	case o.MinFace < SmallestFace || o.MinFace > MaxSide:
		return fmt.Errorf("smallest face %d: must be from %d to %d pixels", o.MinFace, SmallestFace, MaxSide)
	case o.MaxFace != 0 && o.MaxFace < o.MinFace:
		return fmt.Errorf("largest face %d is under the smallest face %d", o.MaxFace, o.MinFace)
	case !(o.Threshold >= 0 && o.Threshold <= 1):
		return fmt.Errorf("threshold %v: must be from 0 to 1", o.Threshold)
	case o.Preset > Thorough:
		return fmt.Errorf("unknown preset %d", o.Preset)
	case o.Threads < 0 || o.Threads > MaxThreads:
		return fmt.Errorf("threads %d: must be from 1 to %d", o.Threads, MaxThreads)
	}
	return nil
}

func (o Options) limits() search.Limits {
	return search.Limits{
		MaxWidth: o.MaxWidth, MaxHeight: o.MaxHeight, MinFace: o.MinFace,
		Thorough: o.Preset == Thorough, Threads: max(o.Threads, 1),
	}
}
