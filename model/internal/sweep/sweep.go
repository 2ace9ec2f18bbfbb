// Package sweep runs a cascade over every window of a frame at every scale.
// It works on one small tile at a time, so its memory does not depend on the
// frame and stays in the cache.
package sweep

import (
	"image"
	"math"

	"snowface/model/internal/kernel"
	"snowface/model/internal/network"
	"snowface/model/internal/planes"
	"snowface/model/internal/pyramid"
	"snowface/model/internal/search"
)

// The most windows in a tile.
const (
	tileColumns = 192
	tileRows    = 120
)

const stride = tileColumns + kernel.PatchSide

// Layout is what a [Pass]'s program is compiled for.
var Layout = planes.Layout{Right: 1, Down: stride, Plane: stride * (tileRows + kernel.PatchSide)}

// overhang is the share of a face that may lie outside the region.
const overhang = 0.3

// scaleStep is the ratio between neighbouring scales.
const scaleStep = math.Sqrt2

// Pass is one run of a cascade over a tile.
type Pass struct {
	Program kernel.Program
	Roll    float32 // of the faces that the program finds
	RowStep int
}

// Tile is a block of windows at one scale.
type Tile struct {
	Scale   float64         // frame pixels for each of the tile's
	Windows image.Rectangle // their centres, in the tile's pixels from the frame's origin
}

// Plan says which windows to scan.
type Plan struct {
	Smallest float64 // the face size from which the scales are counted
}

// Tiles appends the tiles that cover a region. Scales and windows lie on the
// same grid whatever the region.
func (p Plan) Tiles(tiles []Tile, region search.Region) []Tile {
	reach, r := math.Sqrt(scaleStep), region.Rect
	largest := min(float64(region.MaxFace)*reach, float64(min(r.Dx(), r.Dy()))*1.2)
	for size := p.Smallest * reach; size <= largest; size *= scaleStep {
		if size*reach <= float64(region.MinFace) {
			continue
		}
		scale, inset := size/network.SweepFace, size*(0.5-overhang)
		first := func(edge int) int { return int(math.Ceil((float64(edge) + inset) / scale)) }
		end := func(edge int) int { return int((float64(edge)-inset)/scale) + 1 }
		all := image.Rect(first(r.Min.X), first(r.Min.Y), end(r.Max.X), end(r.Max.Y))
		for y := all.Min.Y; y < all.Max.Y; y += tileRows {
			for x := all.Min.X; x < all.Max.X; x += tileColumns {
				tiles = append(tiles, Tile{scale, image.Rect(x, y, x+tileColumns, y+tileRows).Intersect(all)})
			}
		}
	}
	return tiles
}

// MaxTiles is an upper bound on the tiles of any region of a frame.
func (p Plan) MaxTiles(width, height int) int {
	count := 0
	for size := p.Smallest; size <= 1.2*float64(min(width, height)); size *= scaleStep {
		scale := size / network.SweepFace
		count += (int(float64(width)/scale)/tileColumns + 1) * (int(float64(height)/scale)/tileRows + 1)
	}
	return count
}

// Sweeper holds the planes of one tile.
type Sweeper struct {
	planes planes.Set
}

// Size is the number of bytes that [New] needs.
func Size() int { return planes.Size(Layout) }

// New makes a Sweeper that works in the given memory.
func New(memory []byte) Sweeper { return Sweeper{planes.Over(memory, Layout)} }

// Sweep calls found for each window of the tile that a pass accepts.
func (s Sweeper) Sweep(p *pyramid.Pyramid, tile Tile, passes []Pass, found func(search.Box)) {
	s.render(p, tile)
	var scores kernel.Scores
	windows, bytes := tile.Windows, s.planes.Bytes()
	for _, pass := range passes {
		step := pass.RowStep
		// Rows lie on one grid whatever the region, and so do the faces found.
		for y := (step - windows.Min.Y%step) % step; y < windows.Dy(); y += step {
			for x := 0; x < windows.Dx(); x += kernel.Lanes {
				scores.Start(windows.Dx() - x)
				if !kernel.Scan(pass.Program, bytes[y*stride+x:], &scores) {
					continue
				}
				for lane, score := range scores[:kernel.Lanes] {
					if score != kernel.Rejected {
						found(search.Box{
							X: float32(float64(windows.Min.X+x+lane) * tile.Scale), Y: float32(float64(windows.Min.Y+y) * tile.Scale),
							Size: float32(network.SweepFace * tile.Scale), Roll: pass.Roll, Score: float32(score),
						})
					}
				}
			}
		}
	}
}

func (s Sweeper) render(p *pyramid.Pyramid, tile Tile) {
	octave, shrink := p.Octave(tile.Scale)
	step := tile.Scale * shrink
	axis := func(pixel int) kernel.Axis {
		return kernel.Axis{
			Start: pyramid.Fixed((float64(pixel)-(kernel.PatchSide-1)/2.0)*step - 0.5),
			Step:  min(pyramid.Fixed(step), 2<<kernel.PositionBits-1),
		}
	}
	width, height := tile.Windows.Dx()+kernel.PatchSide-1, tile.Windows.Dy()+kernel.PatchSide-1
	grey, rows := s.planes.Bytes(), axis(tile.Windows.Min.Y)
	for x := 0; x < width; x += kernel.StripWidth {
		strip := kernel.Image{Pix: grey[x:], Width: kernel.StripWidth, Height: height, Stride: stride}
		kernel.Resample(strip, octave, axis(tile.Windows.Min.X+x), rows)
	}
	block := kernel.Block{Width: (width + kernel.BlockAlign - 1) &^ (kernel.BlockAlign - 1), Rows: height, Stride: stride}
	kernel.Tone(grey, p.Veil(), block)
	s.planes.Derive(block)
}
