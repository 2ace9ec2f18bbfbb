package presence

import "math"

const (
	side  = 16 // cells across a pattern
	cells = side * side
)

// pattern is a face on a coarse grid, with no mean and a length of 1 unless it is flat.
type pattern [cells]float32

// shades returns the mean grey levels of a grid laid over b, from up to
// samples × samples pixels a cell. The grid is moved by whole pixels of the image.
func (v *View) shades(b box, samples, shiftX, shiftY int) (p pattern) {
	const mostSamples = 4
	size := b.size / float64(v.Scale)
	samples = min(samples, mostSamples, int(size/side)+1)
	var columns, rows [side * mostSamples]int
	for i := range side * samples {
		offset := size * ((float64(i)+0.5)/float64(side*samples) - 0.5)
		columns[i] = min(max(int(b.x/float64(v.Scale)+offset)+shiftX, 0), v.Image.Rect.Dx()-1)
		rows[i] = min(max(int(b.y/float64(v.Scale)+offset)+shiftY, 0), v.Image.Rect.Dy()-1)
	}
	for i, y := range rows[:side*samples] {
		pixels, out := v.Image.Pix[y*v.Image.Stride:], p[i/samples*side:][:side]
		for cell := range out {
			sum := 0
			for _, x := range columns[cell*samples:][:samples] {
				sum += int(pixels[x])
			}
			out[cell] += float32(sum)
		}
	}
	return p
}

// looks is rough enough to stay alike as a face moves, which tells people apart when they cross.
func (v *View) looks(b box) pattern {
	p := v.shades(b, 1, 0, 0)
	p = p.blurred()
	p.normalise()
	return p
}

// texture is the fine detail of a place. Each cell is measured against its
// neighbours' level and contrast, so that light and shadow hardly change it.
func (v *View) texture(b box, shiftX, shiftY int) pattern {
	p := v.shades(b, 4, shiftX, shiftY)
	level := p.blurred()
	var contrast pattern
	var total float32
	for i := range p {
		p[i] -= level[i]
		contrast[i] = max(p[i], -p[i])
		total += contrast[i]
	}
	contrast = contrast.blurred()
	floor := total/cells/2 + 1e-3 // or noise would be blown up where the face is flat
	for i := range p {
		p[i] /= contrast[i] + floor
	}
	p.normalise()
	return p
}

// blurred averages each cell with its eight neighbours.
func (p *pattern) blurred() (out pattern) {
	var across pattern
	for row := 0; row < cells; row += side {
		for x := range side {
			across[row+x] = p[row+max(x-1, 0)] + p[row+x] + p[row+min(x+1, side-1)]
		}
	}
	for y := range side {
		above, below := max(y-1, 0)*side, min(y+1, side-1)*side
		for x := range side {
			out[y*side+x] = (across[above+x] + across[y*side+x] + across[below+x]) * (1.0 / 9)
		}
	}
	return out
}

func (p *pattern) normalise() {
	var sum float32
	for _, v := range p {
		sum += v
	}
	for i := range p {
		p[i] -= sum / cells
	}
	scale := float32(1 / math.Sqrt(p.likeness(p)+1e-9))
	for i := range p {
		p[i] *= scale
	}
}

// likeness is the correlation, from -1 to 1.
func (p *pattern) likeness(other *pattern) float64 {
	var sum float32
	for i := range p {
		sum += p[i] * other[i]
	}
	return float64(sum)
}
