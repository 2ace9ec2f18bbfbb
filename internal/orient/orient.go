// Package orient turns and mirrors grey pictures.
package orient

import (
	"encoding/binary"
	"image"
	"math/bits"
	"slices"
)

// Orientation is any rotation and mirror, as flips of the stored picture
// followed by an exchange of rows and columns.
type Orientation struct {
	FlipX, FlipY, Transpose bool
}

// Size returns what becomes of a picture's size.
func (o Orientation) Size(s image.Point) image.Point {
	if o.Transpose {
		return image.Pt(s.Y, s.X)
	}
	return s
}

// Apply writes the upright src to dst in one pass, reusing dst's pixels.
func (o Orientation) Apply(dst, src *image.Gray) {
	size := o.Size(src.Rect.Size())
	*dst = image.Gray{Pix: slices.Grow(dst.Pix[:0], size.X*size.Y)[:size.X*size.Y], Stride: size.X, Rect: image.Rectangle{Max: size}}
	if o.Transpose {
		o.transposeBlocks(dst, src)
		return
	}
	for y := range size.Y {
		to, from := dst.Pix[y*size.X:][:size.X], src.Pix[flip(o.FlipY, y, size.Y)*src.Stride:][:size.X]
		if o.FlipX {
			reverse(to, from)
		} else {
			copy(to, from)
		}
	}
}

func flip(flipped bool, i, n int) int {
	if flipped {
		return n - 1 - i
	}
	return i
}

func reverse(dst, src []byte) {
	for len(src) >= 8 && len(dst) >= 8 {
		binary.LittleEndian.PutUint64(dst, bits.ReverseBytes64(binary.LittleEndian.Uint64(src[len(src)-8:])))
		dst, src = dst[8:], src[:len(src)-8]
	}
	for i := range dst {
		dst[i] = src[len(src)-1-i]
	}
}

// transposeBlocks moves 8×8 blocks. The last block of a row or column overlaps
// its neighbour.
func (o Orientation) transposeBlocks(dst, src *image.Gray) {
	width, height := src.Rect.Dx(), src.Rect.Dy()
	from, fromStep := flip(o.FlipY, 0, height)*src.Stride, src.Stride
	if o.FlipY {
		fromStep = -fromStep
	}
	to, toStep := flip(o.FlipX, 0, width)*dst.Stride, dst.Stride
	if o.FlipX {
		toStep = -toStep
	}
	if width < 8 || height < 8 {
		for y := range height {
			for x := range width {
				dst.Pix[to+x*toStep+y] = src.Pix[from+y*fromStep+x]
			}
		}
		return
	}
	const band = 128 // columns, so that the rows being written stay in the cache
	for left := 0; left < width; {
		x := min(left, width-8)
		blocks := min(band, width-x) / 8
		for top := 0; top < height; top += 8 {
			y := min(top, height-8)
			transposeRun(dst.Pix, to+x*toStep+y, toStep, src.Pix, from+y*fromStep+x, fromStep, blocks)
		}
		left = x + 8*blocks
	}
}

// TransposeEightRows writes each column of src, which is eight rows of a
// multiple of eight bytes, as a row of dst.
func TransposeEightRows(dst []byte, stride int, src []byte) {
	transposeRun(dst, 0, stride, src, 0, len(src)/8, len(src)/64)
}

// transposeRunGo moves blocks that lie side by side in src.
func transposeRunGo(dst []byte, to, toStep int, src []byte, from, fromStep, blocks int) {
	for i := range blocks {
		transposeBlock(dst, to+8*i*toStep, toStep, src, from+8*i, fromStep)
	}
}

func transposeBlock(dst []byte, to, toStep int, src []byte, from, fromStep int) {
	load := func(row int) uint64 { i := from + row*fromStep; return binary.LittleEndian.Uint64(src[i : i+8]) }
	store := func(row int, v uint64) { i := to + row*toStep; binary.LittleEndian.PutUint64(dst[i:i+8], v) }
	const singles, pairs, quads = 0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff
	a, b := exchange(load(0), load(1), 8, singles)
	c, d := exchange(load(2), load(3), 8, singles)
	e, f := exchange(load(4), load(5), 8, singles)
	g, h := exchange(load(6), load(7), 8, singles)
	a, c = exchange(a, c, 16, pairs)
	b, d = exchange(b, d, 16, pairs)
	e, g = exchange(e, g, 16, pairs)
	f, h = exchange(f, h, 16, pairs)
	a, e = exchange(a, e, 32, quads)
	b, f = exchange(b, f, 32, quads)
	c, g = exchange(c, g, 32, quads)
	d, h = exchange(d, h, 32, quads)
	store(0, a)
	store(1, b)
	store(2, c)
	store(3, d)
	store(4, e)
	store(5, f)
	store(6, g)
	store(7, h)
}

// exchange swaps a's odd groups of bytes with b's even ones.
func exchange(a, b uint64, shift uint, even uint64) (uint64, uint64) {
	differ := (a>>shift ^ b) & even
	return a ^ differ<<shift, b ^ differ
}
