package mjpeg

import "image"

const lastIndex = blockSize - 1

// lastCoefficient turns the index at which a block ended into that of its last
// coefficient. The result is over lastIndex if the block is corrupt.
func lastCoefficient(end uint) uint { return end % endOfBlock }

// scan is the progress through a frame's data.
type scan struct {
	pos          uint
	dc           int16 // of the previous luma block
	restarts     int   // markers passed
	untilRestart int   // MCUs; negative if there are no markers
	chroma       [maxMCUBlocks]*chromaTables
	chromaBlocks int
}

func (d *Decoder) prepareTables() error {
	h := &d.header
	if err := d.luma.build(&h.dc[h.components[0].dc], &h.ac[h.components[0].ac]); err != nil {
		return err
	}
	for _, c := range h.components[1:h.scanned] {
		if err := d.chromaTablesOf(c).build(&h.dc[c.dc], &h.ac[c.ac]); err != nil {
			return err
		}
	}
	return nil
}

// chromaTablesOf lets Cb and Cr share their tables, as they nearly always can.
func (d *Decoder) chromaTablesOf(c component) *chromaTables {
	if cb := &d.header.components[1]; c.dc == cb.dc && c.ac == cb.ac {
		return &d.chroma[0]
	}
	return &d.chroma[1]
}

// decodeScan fills batches with neighbouring blocks and turns them into pixels.
func (d *Decoder) decodeScan(dst *image.Gray, data []byte) error {
	h := &d.header
	s := scan{untilRestart: h.restartInterval}
	if h.restartInterval == 0 {
		s.untilRestart = -1
	}
	for _, c := range h.components[1:h.scanned] {
		for range c.sampling.X * c.sampling.Y {
			s.chroma[s.chromaBlocks] = d.chromaTablesOf(c)
			s.chromaBlocks++
		}
	}
	d.bits.open(data)
	defer func() { d.bits.rest = nil }() // the frame is the caller's
	side, blocksAcross := d.inverse.side, h.mcus.X*h.sampling.X
	for mcuRow := range h.mcus.Y {
		for left := 0; left < blocksAcross; left += lanes {
			blocks := min(lanes, blocksAcross-left)
			if err := d.fillBatches(&s, blocks); err != nil {
				return err
			}
			for row := range h.sampling.Y {
				top := mcuRow*h.sampling.Y + row
				d.inverse.run(dst.Pix[(top*dst.Stride+left)*side:], dst.Stride, &d.batches[row], blocks)
			}
		}
	}
	return nil
}

// fillBatches decodes the MCUs that span the given number of luma blocks.
func (d *Decoder) fillBatches(s *scan, blocks int) error {
	for left := 0; left < blocks; left += d.header.sampling.X {
		if s.untilRestart == 0 {
			if err := d.bits.restart(s.restarts); err != nil {
				return err
			}
			s.pos, s.dc, s.restarts, s.untilRestart = 0, 0, s.restarts+1, d.header.restartInterval
		}
		s.untilRestart--
		if s.pos > d.bits.safe {
			s.pos = d.bits.slide(s.pos)
		}
		pos := s.pos
		var end, allEnds uint
		for row := range d.header.sampling.Y {
			b := &d.batches[uint(row)%maxSampling]
			for x := left; x < left+d.header.sampling.X; x++ {
				i := uint(x) % lanes
				block := b.lane(i)
				pos, end = d.luma.decode(&d.bits, pos, block)
				s.dc += block[0]
				block[0], b.last[i] = s.dc, uint8(lastCoefficient(end))
				allEnds |= end
			}
		}
		for _, tables := range s.chroma[:s.chromaBlocks] {
			pos, end = tables.pass(&d.bits, pos)
			allEnds |= end
		}
		if pos > d.bits.end {
			return errCutShort
		}
		if lastCoefficient(allEnds) > lastIndex {
			return errImageData
		}
		s.pos = pos
	}
	return nil
}
