package papernet

import (
	"image"
	"math"

	"snowface/model/internal/kernel"
	"snowface/model/internal/pyramid"
	"snowface/model/internal/search"
)

// ScaleStep is the ratio between the levels of the paper's pyramid.
const ScaleStep = 1.2

// The distance between windows, in pixels of their level.
const (
	FastStep     = 2
	ThoroughStep = 1
)

// Scanner shows every window of a frame at every scale. It resamples one tile
// of a level at a time, so that only the octaves grow with the frame.
type Scanner struct {
	pyramid *pyramid.Pyramid
	view    View
	tile    [tileStride * (tileRows + Side)]uint8

	// Where the window in view is.
	origin image.Point // of the region, in the frame
	corner image.Point // of the window, in its level
	scale  float64     // frame pixels for each of the level's
}

// NewScanner makes room for frames of up to the given size.
func NewScanner(maxWidth, maxHeight int) *Scanner {
	return &Scanner{pyramid: pyramid.New(maxWidth, maxHeight)}
}

// Scan calls visit on every step'th window, across and down, of each level
// from the region's smallest face to its largest.
func (s *Scanner) Scan(frame *image.Gray, region search.Region, step int, visit func(*View)) {
	size := region.Rect.Size()
	largest := min(float64(region.MaxFace)*math.Sqrt(ScaleStep), float64(min(size.X, size.Y)))
	if largest < float64(region.MinFace) {
		return
	}
	s.origin = region.Rect.Min
	s.pyramid.Build(pyramid.Crop(frame, region.Rect))
	defer s.pyramid.Release()
	for face := float64(region.MinFace); face <= largest; face *= ScaleStep {
		s.scale = face / Side
		level := image.Rect(0, 0, int(float64(size.X)/s.scale), int(float64(size.Y)/s.scale))
		for y := 0; y+Side <= level.Max.Y; y += tileRows {
			for x := 0; x+Side <= level.Max.X; x += tileColumns {
				s.scanTile(image.Rect(x, y, x+tileColumns+Side-1, y+tileRows+Side-1).Intersect(level), step, visit)
			}
		}
	}
}

func (s *Scanner) scanTile(tile image.Rectangle, step int, visit func(*View)) {
	octave, shrink := s.pyramid.Octave(s.scale)
	pitch := s.scale * shrink
	axis := func(pixel int) kernel.Axis {
		return kernel.Axis{
			Start: pyramid.Fixed(float64((float64(pixel)+0.5)*pitch) - 0.5),
			Step:  min(pyramid.Fixed(pitch), 2<<kernel.PositionBits-1),
		}
	}
	for x := 0; x < tile.Dx(); x += kernel.StripWidth {
		strip := kernel.Image{Pix: s.tile[x:], Width: kernel.StripWidth, Height: tile.Dy(), Stride: tileStride}
		kernel.Resample(strip, octave, axis(tile.Min.X+x), axis(tile.Min.Y))
	}
	for y := 0; y+Side <= tile.Dy(); y += step {
		s.view.slide(s.tile[y*tileStride:], tile.Dx(), step, func(x int) {
			s.corner = tile.Min.Add(image.Pt(x, y))
			visit(&s.view)
		})
	}
}

// Box returns the place in the frame of the window that is being visited.
func (s *Scanner) Box(score float32) search.Box {
	return search.Box{
		X:    float32(s.origin.X) + float32(float64(s.corner.X+Side/2)*s.scale),
		Y:    float32(s.origin.Y) + float32(float64(s.corner.Y+Side/2)*s.scale),
		Size: float32(Side * s.scale), Score: score,
	}
}

// Whole is the region that covers a frame, for faces of minFace and more.
func Whole(frame *image.Gray, minFace int) search.Region {
	return search.Region{Rect: frame.Rect, MinFace: minFace, MaxFace: math.MaxInt32}
}
