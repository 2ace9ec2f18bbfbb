package mjpeg

import "math/bits"

// pairBits is how far the luma table looks ahead. A 32-bit board may have only
// 16 kB of data cache, so its table is half the size.
const pairBits = 9 + bits.UintSize/32

// pair is the next two AC coefficients, values included, or the next one twice
// if only one is within reach.
type pair struct {
	bits          uint8
	first, second uint8 // how far on from the previous coefficient they are
	advance       uint8 // to the last of them, plus endOfBlock if it follows
	values        [2]int16
}

// lumaTables decode the blocks that make the picture.
type lumaTables struct {
	pairs  [1 << pairBits]pair
	dc, ac huffman
}

func (t *lumaTables) build(dc, ac *huffmanSpec) error {
	if _, err := t.dc.build(dc, false); err != nil {
		return err
	}
	if changed, err := t.ac.build(ac, true); !changed {
		return err
	}
	for i := range t.pairs {
		t.pairs[i] = t.pairAt(uint(i) << (bits.UintSize - pairBits))
	}
	return nil
}

func (t *lumaTables) pairAt(ahead uint) pair {
	first := t.ac.find(ahead)
	if first.bits == 0 || first.allBits > pairBits {
		return pair{second: blockSize} // past any block, so never used
	}
	if first.advance == endOfBlock { // stores a zero where a zero belongs
		return pair{bits: first.bits, first: 1, second: 1, advance: endOfBlock}
	}
	value := first.value(ahead << first.bits)
	p := pair{first.allBits, first.advance, first.advance, first.advance, [2]int16{value, value}}

	ahead <<= first.allBits
	second := t.ac.find(ahead)
	if second.bits == 0 || p.bits+second.allBits > pairBits {
		return p
	}
	p.bits += second.allBits
	p.advance += second.advance
	if second.advance != endOfBlock {
		p.second, p.values[1] = p.advance, second.value(ahead<<second.bits)
	}
	return p
}

// decode reads the block at pos into a lane (F.2.2), with its DC value as
// the difference that was sent. It returns the position after the block, and
// the index at which the block ended, for lastCoefficient.
func (t *lumaTables) decode(data *bitstream, pos uint, block *lane) (next, end uint) {
	const shiftMask = bits.UintSize - 1 // spares a check of the count
	c := t.dc.find(data.peek(pos))
	block[0] = c.value(data.peek(pos + uint(c.bits)))
	pos += uint(c.allBits)
	k := uint(c.advance)
	ahead := data.peek(pos)
	for k < lastIndex {
		// A full block has no end code: near the end, the second of a pair
		// could belong to the next block.
		p := &t.pairs[ahead>>(bits.UintSize-pairBits)]
		if second := k + uint(p.second); second < lastIndex {
			// The window is read at the old position so that this load does
			// not wait for the table.
			length := uint(p.bits)
			ahead = data.peek(pos) << (length & shiftMask)
			pos += length
			block[(k+uint(p.first))%blockSize*lanes] = p.values[0]
			block[second*lanes] = p.values[1]
			k += uint(p.advance)
			continue
		}
		c := t.ac.find(data.peek(pos))
		if k += uint(c.advance); k < blockSize {
			block[k*lanes] = c.value(data.peek(pos + uint(c.bits)))
		}
		pos += uint(c.allBits)
		ahead = data.peek(pos)
	}
	return pos, k
}
