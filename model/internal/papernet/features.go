package papernet

import (
	"math"

	"snowface/model/internal/modelfile"
)

// A block is a square of a window: a pixel, or 2, 4 or 10 pixels a side. Each
// takes one of 256 values, and feature 256×block + value is then active.
// Blocks are numbered by size, and row by row within a size.
const (
	Values = 256

	cellsAcross = Side / 2
	// Cells is the number of 2×2 blocks.
	Cells = cellsAcross * cellsAcross

	firstLarge  = Pixels + Cells
	largeBlocks = 25 + 4
	// MaxActive is the number of blocks in the multi-scale set.
	MaxActive = firstLarge + largeBlocks
)

// Blocks returns how many features of a kind are active in any window.
func Blocks(kind modelfile.Kind) int {
	if kind == modelfile.Multiscale {
		return MaxActive
	}
	return Pixels
}

// classes maps a statistic from 0 to 255 to one of 16 classes.
type classes [256]uint8

// normalClasses makes classes that a normal distribution fills equally, so
// they are finest near its mean.
func normalClasses(mean, deviation float64) (c classes) {
	for value := range c {
		share := 0.5 + 0.5*math.Erf((float64(value)+0.5-mean)/deviation/math.Sqrt2)
		c[value] = uint8(min(16*share, 15))
	}
	return c
}

// scale gives the value of a block of one size: 16 classes of its mean by 16
// of its spread. The distributions are those of equalised training windows.
type scale struct{ mean, deviation classes }

var (
	scale2  = scale{normalClasses(128, 68), normalClasses(23, 18)}
	scale4  = scale{normalClasses(128, 58), normalClasses(41, 20)}
	scale10 = scale{normalClasses(128, 36), normalClasses(63, 14)}
)

// moments are the sum of a block's pixels and the sum of their squares.
type moments struct{ sum, squares uint32 }

func cellMoments(a, b, c, d uint8) moments {
	w, x, y, z := uint32(a), uint32(b), uint32(c), uint32(d)
	return moments{w + x + y + z, w*w + x*x + y*y + z*z}
}

func (s *scale) value(m moments, pixels uint32) uint8 {
	deviation := uint32(int32(math.Sqrt(float64(int32(pixels*m.squares-m.sum*m.sum))))) / pixels
	return s.mean[uint8(m.sum/pixels)]<<4 | s.deviation[uint8(deviation)]
}

// largeValues gives the 4×4 and 10×10 blocks' values from the cells' moments.
func largeValues(cells *[Cells]moments) (values [largeBlocks]uint8) {
	var fours [25]moments
	var tens [4]moments
	for y := range uint(cellsAcross) {
		for x := range uint(cellsAcross) {
			cell, four, ten := cells[y*cellsAcross+x], &fours[y/2*5+x/2], &tens[y/5*2+x/5]
			*four = moments{four.sum + cell.sum, four.squares + cell.squares}
			*ten = moments{ten.sum + cell.sum, ten.squares + cell.squares}
		}
	}
	for i, m := range &fours {
		values[i] = scale4.value(m, 16)
	}
	for i, m := range &tens {
		values[len(fours)+i] = scale10.value(m, 100)
	}
	return values
}

// CellPixels returns the numbers of a cell's four pixels, row by row.
func CellPixels(cell int) [4]int {
	first := cell/cellsAcross*2*Side + cell%cellsAcross*2
	return [4]int{first, first + 1, first + Side, first + Side + 1}
}

// Primitive lists in dst the feature of each pixel of a patch of any size.
func Primitive(pixels []uint8, dst []int32) []int32 {
	dst = dst[:len(pixels)]
	for position, grey := range pixels {
		dst[position] = int32(Values*position) + int32(grey)
	}
	return dst
}

// Active lists the active features of an equalised window in dst, by block.
// The primitive features are the first 400 of the multi-scale ones.
func (w *Window) Active(kind modelfile.Kind, dst *[MaxActive]int32) []int32 {
	primitive := Primitive(w[:], dst[:])
	if kind != modelfile.Multiscale {
		return primitive
	}
	var cells [Cells]moments
	for cell := range cells {
		p := CellPixels(cell)
		cells[cell] = cellMoments(w[p[0]], w[p[1]], w[p[2]], w[p[3]])
		dst[Pixels+cell] = int32(Values*(Pixels+cell)) + int32(scale2.value(cells[cell], 4))
	}
	for i, value := range largeValues(&cells) {
		dst[firstLarge+i] = int32(Values*(firstLarge+i)) + int32(value)
	}
	return dst[:]
}
