package kernel

import "unsafe"

// Halve fills dst with the means of the 2×2 blocks of src.
func Halve(dst, src Image) {
	if dst.Width <= 0 || dst.Height <= 0 || 2*dst.Width > src.Width || 2*dst.Height > src.Height {
		panic("kernel: bad half size")
	}
	_, _ = dst.Pix[dst.size()-1], src.Pix[src.size()-1]
	const shortest = 16
	if !useVector || dst.Width < shortest {
		halvePlain(dst, src)
		return
	}
	for y := range dst.Height {
		halveVector(&dst.Pix[y*dst.Stride], &src.Pix[2*y*src.Stride], src.Stride, dst.Width)
	}
}

func halvePlain(dst, src Image) {
	for y := range dst.Height {
		out, upper, lower := dst.Row(y), at(src.Pix, 2*y*src.Stride), at(src.Pix, (2*y+1)*src.Stride)
		for x := range out {
			left := uint32(2 * x)
			out[x] = byte((upper.value(left) + upper.value(left+1) + lower.value(left) + lower.value(left+1) + 2) >> 2)
		}
	}
}

// Positions in an image are fixed-point numbers, with a pixel's centre on a
// whole number. Interpolation uses the top bits of the fraction.
const (
	PositionBits = 12
	weightBits   = 6
	wholeWeight  = 1 << weightBits
)

// lastPosition is the highest position whose next pixel exists.
func lastPosition(side int) int32 { return int32(side-1)<<PositionBits - 1 }

// split clamps a position and returns its pixel and the next pixel's weight.
func split(position, last int32) (pixel int, weight int32) {
	position = min(position&^(position>>31), last)
	return int(position >> PositionBits), position >> (PositionBits - weightBits) & (wholeWeight - 1)
}

func blend(a, b, weight int32) int32 { return a + ((b-a)*weight+wholeWeight/2)>>weightBits }

// blend mixes the pixel at an offset with the next.
func (p place) blend(offset uint32, weight int32) int32 {
	pair := (*[2]byte)(unsafe.Add(p.start, offset))
	return blend(int32(pair[0]), int32(pair[1]), weight)
}

// StripWidth is the number of columns that [Resample] writes.
const StripWidth = 8

// strip says how eight output columns come from 16 bytes of a source row.
type strip struct {
	pixels  [2 * StripWidth]byte // each column's left and right pixel
	weights [2 * StripWidth]byte
}

// plan fills the strip, and returns the column at which its 16 bytes start.
func (s *strip) plan(x Axis, width int) (left int) {
	left, _ = split(x.Start, lastPosition(width))
	left = max(min(left, width-len(s.pixels)), 0)
	for i := range StripWidth {
		pixel, weight := split(x.Start+int32(i)*x.Step, lastPosition(width))
		s.pixels[2*i], s.pixels[2*i+1] = byte(pixel-left), byte(pixel-left+1)
		s.weights[2*i], s.weights[2*i+1] = byte(wholeWeight-weight), byte(weight)
	}
	return left
}

// Axis is a run of evenly spaced positions.
type Axis struct {
	Start, Step int32
}

// Resample fills StripWidth columns of dst by bilinear interpolation,
// repeating the edge pixels of src. The x step must be from 0 to under two
// pixels, and src at least 2×2.
func Resample(dst, src Image, x, y Axis) {
	if dst.Width != StripWidth || dst.Height <= 0 || min(src.Width, src.Height) < 2 || x.Step < 0 || x.Step >= 2<<PositionBits {
		panic("kernel: bad resampling")
	}
	_, _ = dst.Pix[dst.size()-1], src.Pix[src.size()-1]
	var s strip
	src.Pix = src.Pix[s.plan(x, src.Width):]
	if useVector && len(src.Pix) >= (src.Height-1)*src.Stride+len(s.pixels) {
		resampleVector(&dst.Pix[0], dst.Stride, dst.Height, &src.Pix[0], src.Stride, &s, y.Start, y.Step, lastPosition(src.Height))
		return
	}
	resamplePlain(dst, src, &s, y)
}

func resamplePlain(dst, src Image, s *strip, y Axis) {
	for row := range dst.Height {
		pixel, down := split(y.Start+int32(row)*y.Step, lastPosition(src.Height))
		out, upper, lower := (*[StripWidth]byte)(dst.Row(row)), at(src.Pix, pixel*src.Stride), at(src.Pix, (pixel+1)*src.Stride)
		for i := range out {
			offset, across := uint32(s.pixels[2*i]), int32(s.weights[2*i+1])
			out[i] = byte(blend(upper.blend(offset, across), lower.blend(offset, across), down))
		}
	}
}

// PatchSide is the width and height of what [Warp] writes.
const PatchSide = 32

// Patch is a small square picture.
type Patch [PatchSide * PatchSide]byte

// Affine maps a patch's pixels to positions in an image.
type Affine struct {
	X, Y           int32 // of the first pixel
	RightX, RightY int32 // step to the next column
	DownX, DownY   int32 // step to the next row
}

// Warp fills a patch by bilinear interpolation, repeating the edge pixels of
// src, which must be at least 2×2.
func Warp(dst *Patch, src Image, a Affine) {
	if min(src.Width, src.Height) < 2 || src.Stride < src.Width {
		panic("kernel: bad image")
	}
	_ = src.Pix[src.size()-1]
	if useVector {
		warpVector(dst, &src.Pix[0], src.Stride, &a, lastPosition(src.Width), lastPosition(src.Height))
		return
	}
	warpPlain(dst, src, a)
}

func warpPlain(dst *Patch, src Image, a Affine) {
	lastX, lastY := lastPosition(src.Width), lastPosition(src.Height)
	upper, lower := at(src.Pix, 0), at(src.Pix, src.Stride)
	for row := range int32(PatchSide) {
		x, y, out := a.X+row*a.DownX, a.Y+row*a.DownY, (*[PatchSide]byte)(dst[row*PatchSide:])
		for i := range out {
			left, across := split(x, lastX)
			top, down := split(y, lastY)
			offset := uint32(top*src.Stride + left)
			out[i] = byte(blend(upper.blend(offset, across), lower.blend(offset, across), down))
			x, y = x+a.RightX, y+a.RightY
		}
	}
}
