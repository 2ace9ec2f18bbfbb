// Package papernet runs the two detectors of Yang, Roth and Ahuja: a SNoW over
// the primitive or the multi-scale features of an equalised 20×20 window.
// docs/papers.md says what was chosen where the paper is silent.
package papernet

import "encoding/binary"

// The size of a window, which a face fills.
const (
	Side   = 20
	Pixels = Side * Side
)

// Window holds a window's pixels, row by row.
type Window [Pixels]uint8

// levelPerPixel is the grey range that one pixel of a patch stands for, in
// 256ths of a level.
func levelPerPixel(pixels int) int { return 255 << 8 / pixels }

const halfLevel = 1 << 7

// Equalise replaces each pixel of a small patch by the share of its pixels
// that are no brighter, on a scale up to 255.
func Equalise(pixels []uint8) {
	var levels [256]int
	for _, grey := range pixels {
		levels[grey]++
	}
	level, unit := halfLevel, levelPerPixel(len(pixels))
	for grey, count := range levels {
		level += count * unit
		levels[grey] = level >> 8
	}
	for i, grey := range pixels {
		pixels[i] = uint8(levels[grey])
	}
}

// counts holds a 16-bit number for each grey value. It is kept as bytes so
// that four can be read as one word.
type counts [2 * 256]byte

func (c *counts) add(grey uint8, n uint16) {
	count := c[2*int(grey):]
	binary.LittleEndian.PutUint16(count, binary.LittleEndian.Uint16(count)+n)
}

// A tile is the part of a pyramid level that is in memory. Its stride is a
// constant so that a window's rows are at constant offsets.
const (
	tileColumns = 320 // of windows
	tileRows    = 64
	tileStride  = tileColumns + 24 // room for a last window, in whole strips
)

// View is a window that slides along a tile. It keeps the histogram up to
// date, and equalises only the pixels that are asked for.
type View struct {
	pix       []uint8 // from the window's top left corner
	histogram counts
	levels    counts         // what each grey value becomes, in 256ths
	cells     [Cells]moments // scratch for the multi-scale features
}

// slide visits every step'th window of the 20 rows that start at pix.
func (v *View) slide(pix []uint8, width, step int, visit func(x int)) {
	v.histogram = counts{}
	for y := range Side {
		for _, grey := range pix[y*tileStride:][:Side] {
			v.histogram.add(grey, 1)
		}
	}
	for x := 0; ; x += step {
		v.pix = pix[x:]
		v.accumulate()
		visit(x)
		if x+step+Side > width {
			return
		}
		for column := range step {
			v.dropAndAdd(pix[x+column:])
		}
	}
}

// dropAndAdd moves the histogram one column on from the window at pix.
func (v *View) dropAndAdd(pix []uint8) {
	const minusOne, lastRow = 0xffff, (Side - 1) * tileStride
	rows := (*[lastRow + Side + 1]uint8)(pix)
	for at := 0; at <= lastRow; at += tileStride {
		v.histogram.add(rows[at], minusOne)
		v.histogram.add(rows[at+Side], 1)
	}
}

// accumulate sums and scales the histogram four bins at a time: multiplying
// by a number in every lane adds each lane, times that, to those above it.
func (v *View) accumulate() {
	const everyLane = 0x0001_0001_0001_0001
	scale, before := uint64(levelPerPixel(Pixels))*everyLane, uint64(halfLevel*everyLane)
	for at := 0; at <= len(v.histogram)-16; at += 16 {
		from, to := (*[16]byte)(v.histogram[at:]), (*[16]byte)(v.levels[at:])
		low, high := binary.LittleEndian.Uint64(from[:])*scale, binary.LittleEndian.Uint64(from[8:])*scale
		binary.LittleEndian.PutUint64(to[:], low+before)
		before += low >> 48 * everyLane
		binary.LittleEndian.PutUint64(to[8:], high+before)
		before += high >> 48 * everyLane
	}
}

func (v *View) level(grey uint8) uint8 { return v.levels[2*int(grey)+1] }

// Equalised copies the whole window, as [Equalise] would leave it.
func (v *View) Equalised(window *Window) {
	for y := range Side {
		to, from := (*[Side]uint8)(window[y*Side:]), (*[Side]uint8)(v.pix[y*tileStride:])
		for x, grey := range from {
			to[x] = v.level(grey)
		}
	}
}
