// Package sweep runs a branching cascade over the windows of a frame at every
// scale. It works on one small tile at a time, so its memory does not depend on
// the frame and stays in the cache.
package sweep

import (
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

var layout = planes.Layout{Right: 1, Down: stride, Plane: stride * (tileRows + kernel.PatchSide), Split: true}

// Sweeper holds the planes of one tile.
type Sweeper struct {
	planes planes.Set
}

// Size is the number of bytes that [New] needs.
func Size() int { return planes.Size(layout) }

// New makes a Sweeper that works in the given memory.
func New(memory []byte) Sweeper { return Sweeper{planes.Over(memory, layout)} }

// Sweep calls found for each window of the tile that a branch accepts. A box's
// score is its weight, which is above zero.
func (s Sweeper) Sweep(p *pyramid.Pyramid, veil byte, tile Tile, passes []Pass, found func(search.Box)) {
	bytes, windows := s.render(p, veil, tile), tile.Windows
	var shared kernel.Scores
	for i := range passes {
		pass := &passes[i]
		step, columns := pass.rowStep, (windows.Dx()-pass.column+1)/2
		for y := (step - windows.Min.Y%step) % step; y < windows.Dy(); y += step {
			for x := 0; x < columns; x += kernel.Lanes {
				block := bytes[y*stride+x:]
				if shared.Start(columns - x); !kernel.Scan(pass.trunk, block, &shared) {
					continue
				}
				for b := range pass.branches {
					if scores := shared; kernel.Scan(pass.branches[b].program, block, &scores) {
						pass.branches[b].report(&scores, windows.Min.X+2*x+pass.column, windows.Min.Y+y, tile.Scale, found)
					}
				}
			}
		}
	}
}

func (b *branch) report(scores *kernel.Scores, x, y int, scale float64, found func(search.Box)) {
	for lane, score := range scores[:kernel.Lanes] {
		if score != kernel.Rejected {
			found(search.Box{
				X: float32(float64(x+2*lane) * scale), Y: float32(float64(y) * scale),
				Size: float32(network.SweepFace * scale), Roll: b.roll, Score: float32(score) - b.base,
			})
		}
	}
}

// render returns the tile's planes.
func (s Sweeper) render(p *pyramid.Pyramid, veil byte, tile Tile) []byte {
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
	kernel.Tone(grey, veil, block)
	s.planes.Derive(block)
	return s.planes.Split(block)
}
