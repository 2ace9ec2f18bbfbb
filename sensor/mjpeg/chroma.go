package mjpeg

import "math/bits"

const skipBits = 10 // how far the chroma tables look ahead

// skip passes over as many codes and their values as one lookup can see.
type skip struct {
	bits    uint8
	advance uint8 // by so many coefficients, plus endOfBlock if it follows
}

// chromaTables find the end of blocks whose content is of no use. Most take a
// single lookup.
type chromaTables struct {
	fromDC, fromAC [1 << skipBits]skip
	dc, ac         huffman
}

func (t *chromaTables) build(dc, ac *huffmanSpec) error {
	dcChanged, dcErr := t.dc.build(dc, false)
	acChanged, acErr := t.ac.build(ac, true)
	if dcErr != nil || acErr != nil {
		t.dc.built, t.ac.built = false, false // the skips match neither now
		return errHuffmanTable
	}
	if dcChanged || acChanged {
		for i := range t.fromDC {
			ahead := uint(i) << (bits.UintSize - skipBits)
			t.fromDC[i], t.fromAC[i] = t.skipAt(ahead, &t.dc), t.skipAt(ahead, &t.ac)
		}
	}
	return nil
}

// skipAt starts with a code from the given table. The last code's value may
// reach past the bits that are known, since only its length matters.
func (t *chromaTables) skipAt(ahead uint, table *huffman) skip {
	var s skip
	for s.advance < endOfBlock {
		c := table.find(ahead << s.bits)
		if c.bits == 0 || s.bits+c.bits > skipBits || (s.advance+c.advance)%endOfBlock >= lastIndex {
			break
		}
		s.bits += c.allBits
		s.advance += c.advance
		table = &t.ac
	}
	if s.bits == 0 {
		s.advance = lastIndex // the end of any block, so never used
	}
	return s
}

// pass is lumaTables.decode without the values.
func (t *chromaTables) pass(data *bitstream, pos uint) (next, end uint) {
	skips, table := &t.fromDC, &t.dc
	k := uint(0)
	for k < lastIndex {
		ahead := data.peek(pos)
		if s := &skips[ahead>>(bits.UintSize-skipBits)]; k+uint(s.advance)%endOfBlock < lastIndex {
			pos, k = pos+uint(s.bits), k+uint(s.advance)
		} else {
			c := table.find(ahead)
			pos, k = pos+uint(c.allBits), k+uint(c.advance)
		}
		skips, table = &t.fromAC, &t.ac
	}
	return pos, k
}
