package scan

import (
	"encoding/binary"
	"image"
)

const (
	// A cell is judged by the sum of 4 spread rows of 8 pixels.
	sampleRows, sampleWidth = 4, 8
	samples                 = sampleRows * sampleWidth

	// The change of a cell's sum that counts lies between these, at
	// noiseFactor times the median change: five standard deviations of noise.
	leastChange, mostChange = 3 * samples, 12 * samples
	noiseFactor             = 7.5
)

// changeGrid finds the cells of a picture that differ from when they were last scanned.
type changeGrid struct {
	pitch         int // a cell's side in pixels
	columns, rows int
	now, scanned  []uint16
	changed       []image.Rectangle
}

// newChangeGrid makes cells so small that the smallest face covers several.
func newChangeGrid(size image.Point, minFace int) changeGrid {
	g := changeGrid{pitch: max(minFace/2, sampleWidth)}
	g.columns, g.rows = size.X/g.pitch, size.Y/g.pitch
	g.now, g.scanned = make([]uint16, g.columns*g.rows), make([]uint16, g.columns*g.rows)
	g.changed = make([]image.Rectangle, 0, mostRegions)
	return g
}

func (g *changeGrid) measure(img *image.Gray) {
	const even = 0x00ff00ff00ff00ff
	for row := range g.rows {
		line := func(i int) []byte {
			return img.Pix[(row*g.pitch+(2*i+1)*g.pitch/(2*sampleRows))*img.Stride:][:g.columns*g.pitch]
		}
		a, b, c, d := line(0), line(1), line(2), line(3)
		x := (g.pitch - sampleWidth) / 2
		sums := g.now[row*g.columns:][:g.columns]
		for i := range sums {
			p, q := binary.LittleEndian.Uint64(a[x:x+8]), binary.LittleEndian.Uint64(b[x:x+8])
			r, s := binary.LittleEndian.Uint64(c[x:x+8]), binary.LittleEndian.Uint64(d[x:x+8])
			lanes := p&even + p>>8&even + q&even + q>>8&even + r&even + r>>8&even + s&even + s>>8&even
			half := uint32(lanes) + uint32(lanes>>32)
			sums[i] = uint16(half + half>>16)
			x += g.pitch
		}
	}
}

// settle notes that the whole picture has been scanned.
func (g *changeGrid) settle() { copy(g.scanned, g.now) }

// changes returns a rectangle for each group of changed cells, which then count
// as scanned. It gives up if there are too many groups.
func (g *changeGrid) changes(ignored func(cell image.Rectangle) bool) (groups []image.Rectangle, few bool) {
	g.changed = g.changed[:0]
	threshold := g.threshold()
	for i, sum := range g.now {
		if difference(sum, g.scanned[i]) <= threshold {
			continue
		}
		g.scanned[i] = sum
		corner := image.Pt(i%g.columns, i/g.columns).Mul(g.pitch)
		if cell := (image.Rectangle{corner, corner.Add(image.Pt(g.pitch, g.pitch))}); !ignored(cell) && !g.group(cell) {
			return nil, false
		}
	}
	return g.changed, true
}

func (g *changeGrid) group(cell image.Rectangle) bool {
	near := cell.Inset(-3 * g.pitch)
	for i, group := range g.changed {
		if group.Overlaps(near) {
			g.changed[i] = group.Union(cell)
			return true
		}
	}
	if len(g.changed) == cap(g.changed) {
		return false
	}
	g.changed = append(g.changed, cell)
	return true
}

// threshold rises with the sensor's noise.
func (g *changeGrid) threshold() int {
	var histogram [mostChange / 4]int32
	for i, sum := range g.now {
		histogram[min(difference(sum, g.scanned[i]), len(histogram)-1)]++
	}
	median, below := 0, histogram[0]
	for int(below) < len(g.now)/2 {
		median++
		below += histogram[median]
	}
	return min(max(int(noiseFactor*float64(median)), leastChange), mostChange)
}

func difference(a, b uint16) int { return int(max(a, b) - min(a, b)) }
