package papernet

import "snowface/model/internal/modelfile"

// cell holds the weights of a 2×2 block's pixels and of the block itself.
type cell struct {
	pixels [4][Values]int8
	block  [Values]int8
	offset uint16 // of the first pixel in a View
	number uint8
}

// Cascade is a Network laid out in the order in which it is summed.
type Cascade struct {
	settings   Settings
	multiscale bool
	stages     [Stages][CellsPerStage]cell
	large      [largeBlocks][Values]int8
}

// Compile lays the network out for scanning.
func (n *Network) Compile() *Cascade {
	c := &Cascade{settings: n.Settings, multiscale: n.Kind == modelfile.Multiscale}
	weights := func(block int) [Values]int8 { return [Values]int8(n.Weights[Values*block:]) }
	for i, number := range n.Order {
		to, pixels := &c.stages[i/CellsPerStage][i%CellsPerStage], CellPixels(int(number))
		to.number, to.offset = number, uint16(pixels[0]/Side*tileStride+pixels[0]%Side)
		for j, pixel := range pixels {
			to.pixels[j] = weights(pixel)
		}
		if c.multiscale {
			to.block = weights(Pixels + int(number))
		}
	}
	for i := 0; c.multiscale && i < largeBlocks; i++ {
		c.large[i] = weights(firstLarge + i)
	}
	return c
}

// Score returns the window's score, or 0 as soon as it falls under a floor.
func (c *Cascade) Score(v *View) int32 {
	score, pix := c.settings.Bias, v.pix
	for s := range c.stages {
		for i := range CellsPerStage {
			cell := &c.stages[s][i]
			at := (*[tileStride + 2]uint8)(pix[cell.offset:])
			p, q, r, t := v.level(at[0]), v.level(at[1]), v.level(at[tileStride]), v.level(at[tileStride+1])
			score += int32(cell.pixels[0][p]) + int32(cell.pixels[1][q]) + int32(cell.pixels[2][r]) + int32(cell.pixels[3][t])
			if c.multiscale {
				m := cellMoments(p, q, r, t)
				v.cells[cell.number] = m
				score += int32(cell.block[scale2.value(m, 4)])
			}
		}
		if score < c.settings.Floors[s] {
			return 0
		}
	}
	if c.multiscale {
		for i, value := range largeValues(&v.cells) {
			score += int32(c.large[i][value])
		}
	}
	return score
}
