package kernel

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
		out, upper, lower := dst.Row(y), src.Row(2*y), src.Row(2*y+1)
		for x := range out {
			a, b := (*[2]byte)(upper[2*x:]), (*[2]byte)(lower[2*x:])
			out[x] = byte((uint(a[0]) + uint(a[1]) + uint(b[0]) + uint(b[1]) + 2) >> 2)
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
func split(position, last int32) (pixel int, weight uint) {
	position = min(max(position, 0), last)
	return int(position >> PositionBits), uint(position>>(PositionBits-weightBits)) % wholeWeight
}

func blend(a, b byte, weight uint) byte {
	return byte((uint(a)*(wholeWeight-weight) + uint(b)*weight + wholeWeight/2) >> weightBits)
}

// StripWidth is the number of columns that [Resample] writes.
const StripWidth = 8

// strip says how eight output columns come from 16 bytes of a source row.
type strip struct {
	pixels  [2 * StripWidth]byte // each column's left and right pixel
	weights [2 * StripWidth]byte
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
	left, _ := split(x.Start, lastPosition(src.Width))
	left = max(min(left, src.Width-len(s.pixels)), 0)
	if !useVector || len(src.Pix) < (src.Height-1)*src.Stride+left+len(s.pixels) {
		resamplePlain(dst, src, x, y)
		return
	}
	for i := range StripWidth {
		pixel, weight := split(x.Start+int32(i)*x.Step, lastPosition(src.Width))
		s.pixels[2*i], s.pixels[2*i+1] = byte(pixel-left), byte(pixel-left+1)
		s.weights[2*i], s.weights[2*i+1] = byte(wholeWeight-weight), byte(weight)
	}
	resampleVector(&dst.Pix[0], dst.Stride, dst.Height, &src.Pix[left], src.Stride, &s, y.Start, y.Step, lastPosition(src.Height))
}

func resamplePlain(dst, src Image, x, y Axis) {
	for row := range dst.Height {
		warpRowPlain(dst.Row(row), src, x, Axis{Start: y.Start + int32(row)*y.Step})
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
	for row := range int32(PatchSide) {
		warpRowPlain(dst[row*PatchSide:][:PatchSide], src, Axis{a.X + row*a.DownX, a.RightX}, Axis{a.Y + row*a.DownY, a.RightY})
	}
}

func warpRowPlain(out []byte, src Image, x, y Axis) {
	lastX, lastY := lastPosition(src.Width), lastPosition(src.Height)
	for i := range out {
		column, across := split(x.Start, lastX)
		row, down := split(y.Start, lastY)
		upper := row*src.Stride + column
		lower := upper + src.Stride
		out[i] = blend(blend(src.Pix[upper], src.Pix[upper+1], across), blend(src.Pix[lower], src.Pix[lower+1], across), down)
		x.Start += x.Step
		y.Start += y.Step
	}
}
