// Package pyramid keeps a frame at every halving of its size. Any other scale
// is interpolated from the nearest larger octave when it is needed.
package pyramid

import (
	"image"
	"math"
	"slices"

	"snowface/model/internal/kernel"
	"snowface/model/internal/search"
)

// SmallestSide is the least width and height of a frame or an octave.
const SmallestSide = 8

// slack lets a vector kernel load a whole register from a narrow last row.
const slack = 16

// Pyramid holds the octaves of one frame at a time.
type Pyramid struct {
	octaves [16]kernel.Image
	count   int
	memory  []byte
}

// Size is the number of bytes that [New] takes for the octaves.
func Size(maxWidth, maxHeight int) int { return maxWidth*maxHeight/3 + slack }

// New makes room for frames of up to the given size.
func New(maxWidth, maxHeight int) *Pyramid {
	return &Pyramid{memory: make([]byte, Size(maxWidth, maxHeight))}
}

// Crop returns a part of a picture, without copying it.
func Crop(m *image.Gray, r image.Rectangle) kernel.Image {
	return kernel.Image{Pix: m.Pix[m.PixOffset(r.Min.X, r.Min.Y):], Width: r.Dx(), Height: r.Dy(), Stride: m.Stride}
}

// Build halves the frame, which must outlive its use here.
func (p *Pyramid) Build(frame kernel.Image) {
	for band := range p.Start(frame) {
		p.HalveBand(band)
	}
	p.Finish()
}

// A band of the frame goes through several halvings while it is in the cache.
const (
	bandHalvings = 4
	bandRows     = 4 << bandHalvings
)

// Start lays out the octaves, and returns the number of bands. With HalveBand
// and Finish it is Build in steps, so that threads can share the bands.
func (p *Pyramid) Start(frame kernel.Image) (bands int) {
	p.octaves[0], p.count = frame, 1
	for free := p.memory; min(frame.Width, frame.Height)/2 >= SmallestSide; p.count++ {
		frame = kernel.Image{Pix: free, Width: frame.Width / 2, Height: frame.Height / 2, Stride: frame.Width / 2}
		p.octaves[p.count], free = frame, free[frame.Width*frame.Height:]
	}
	return (p.octaves[0].Height + bandRows - 1) / bandRows
}

// HalveBand fills one band of the larger octaves.
func (p *Pyramid) HalveBand(band int) {
	for i := 1; i < min(p.count, bandHalvings+1); i++ {
		half, whole, top := p.octaves[i], p.octaves[i-1], band*bandRows>>i
		if half.Height = min(half.Height-top, bandRows>>i); half.Height <= 0 {
			return
		}
		half.Pix, whole.Pix, whole.Height = half.Pix[top*half.Stride:], whole.Pix[2*top*whole.Stride:], 2*half.Height
		kernel.Halve(half, whole)
	}
}

// Finish fills the smaller octaves.
func (p *Pyramid) Finish() {
	for i := bandHalvings + 1; i < p.count; i++ {
		kernel.Halve(p.octaves[i], p.octaves[i-1])
	}
}

// Veil returns how far glare or haze has lifted the darkest part of the frame.
// The sweep takes it off, or the whole picture would lie in the flat end of the
// tone curve. Parts are no larger than an eye of the smallest face, since a
// larger one would hide a small dark face on a bright wall, and black it out.
func (p *Pyramid) Veil(smallestFace float64) byte {
	octave, _ := p.Octave(smallestFace / 5)
	darkest := byte(255)
	for y := range octave.Height {
		if darkest = min(darkest, slices.Min(octave.Row(y))); VeilOver(darkest) == 0 {
			break
		}
	}
	return VeilOver(darkest)
}

// VeilOver is the veil of a picture whose darkest part has the given value.
func VeilOver(darkest byte) byte { return darkest - min(darkest, 5) }

// Release drops the reference to the frame.
func (p *Pyramid) Release() { p.octaves[0].Pix = nil }

// Octave returns the smallest octave that has a pixel for every `scale` pixels
// of the frame, and its size as a share of the frame's.
func (p *Pyramid) Octave(scale float64) (octave kernel.Image, shrink float64) {
	index, shrink := 0, 1.0
	for ; index+1 < p.count && scale*shrink >= 2; index++ {
		shrink /= 2
	}
	return p.octaves[index], shrink
}

// Fixed turns a distance in pixels into the kernels' fixed point.
func Fixed(pixels float64) int32 { return int32(math.Floor(pixels*(1<<kernel.PositionBits) + 0.5)) }

// Sample fills a patch so that the box is upright in its middle and `side`
// pixels wide. A mirrored patch has left and right exchanged.
func (p *Pyramid) Sample(patch *kernel.Patch, box search.Box, side float64, mirrored bool) {
	scale := float64(box.Size) / side
	octave, shrink := p.Octave(scale)
	sin, cos := math.Sincos(float64(box.Roll))
	a := kernel.Affine{DownX: Fixed(-sin * scale * shrink), DownY: Fixed(cos * scale * shrink)}
	a.RightX, a.RightY = a.DownY, -a.DownX
	if mirrored {
		a.RightX, a.RightY = -a.RightX, -a.RightY
	}
	a.X = Fixed(float64(box.X)*shrink-0.5) - (a.RightX+a.DownX)*(kernel.PatchSide-1)/2
	a.Y = Fixed(float64(box.Y)*shrink-0.5) - (a.RightY+a.DownY)*(kernel.PatchSide-1)/2
	kernel.Warp(patch, octave, a)
}
