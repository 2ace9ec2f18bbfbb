package mjpeg

import (
	"encoding/hex"
	"math/bits"
)

const (
	maxCodeBits = 16
	shortBits   = 10 // codes up to this long are found by one lookup
)

// huffmanSpec is a table as a frame states it.
type huffmanSpec struct {
	counts  [maxCodeBits]byte // of the codes of each length
	symbols [256]byte         // in the order of their codes
}

func cutHuffmanSpec(data []byte) (spec huffmanSpec, rest []byte, ok bool) {
	data, total := data[copy(spec.counts[:], data):], 0
	for _, count := range spec.counts {
		total += int(count)
	}
	if total > len(spec.symbols) || total > len(data) {
		return spec, nil, false
	}
	return spec, data[copy(spec.symbols[:total], data):], true
}

// The tables of K.3, for luma and then chroma. Many webcams use them without
// sending them.
var (
	standardDC = [tableSlots]huffmanSpec{
		standardSpec("00010501010101010100000000000000" + "000102030405060708090a0b"),
		standardSpec("00030101010101010101010000000000" + "000102030405060708090a0b"),
	}
	standardAC = [tableSlots]huffmanSpec{
		standardSpec("0002010303020403050504040000017d" +
			"01020300041105122131410613516107227114328191a1082342b1c11552d1f02433627282090a161718191a25262728292a34353637" +
			"38393a434445464748494a535455565758595a636465666768696a737475767778797a838485868788898a92939495969798999aa2a3" +
			"a4a5a6a7a8a9aab2b3b4b5b6b7b8b9bac2c3c4c5c6c7c8c9cad2d3d4d5d6d7d8d9dae1e2e3e4e5e6e7e8e9eaf1f2f3f4f5f6f7f8f9fa"),
		standardSpec("00020102040403040705040400010277" +
			"000102031104052131061241510761711322328108144291a1b1c109233352f0156272d10a162434e125f11718191a262728292a3536" +
			"3738393a434445464748494a535455565758595a636465666768696a737475767778797a82838485868788898a92939495969798999a" +
			"a2a3a4a5a6a7a8a9aab2b3b4b5b6b7b8b9bac2c3c4c5c6c7c8c9cad2d3d4d5d6d7d8d9dae2e3e4e5e6e7e8e9eaf2f3f4f5f6f7f8f9fa"),
	}
)

func standardSpec(digits string) huffmanSpec {
	data, _ := hex.DecodeString(digits)
	spec, _, _ := cutHuffmanSpec(data)
	return spec
}

// endOfBlock is added to the index of a block's last coefficient when a code
// says that the rest are zero.
const endOfBlock = 128

// code is a Huffman code and what its symbol means (F.1.2).
type code struct {
	bits      uint8 // in the code itself; 0 if there is no such code
	valueBits uint8 // that follow it
	allBits   uint8
	advance   uint8 // from the previous coefficient to this one, or endOfBlock
}

// noCode leads to a coefficient past the block, which ends it as corrupt.
var noCode = code{advance: blockSize}

// huffman finds the code at the start of some bits.
type huffman struct {
	short [1 << shortBits]code
	// For longer codes: where those of each length end, as 16-bit numbers, and
	// what to add to one to get its place in codes.
	ends    [maxCodeBits + 1]uint32
	offsets [maxCodeBits + 1]int32
	codes   [256]code
	spec    huffmanSpec
	built   bool
}

// build follows annex C. It reports whether the table changed, which from one
// frame to the next it rarely does.
func (h *huffman) build(spec *huffmanSpec, isAC bool) (changed bool, err error) {
	if h.built && h.spec == *spec {
		return false, nil
	}
	h.built, h.spec = false, *spec
	clear(h.short[:])
	var next, place int32
	for length := uint8(1); length <= maxCodeBits; length++ {
		next <<= 1
		h.offsets[length] = place - next
		for range spec.counts[length-1] {
			symbol := spec.symbols[place]
			if next >= 1<<length || !isAC && symbol > 15 {
				return false, errHuffmanTable
			}
			h.codes[place] = newCode(length, symbol, isAC)
			if length <= shortBits {
				spare := shortBits - length
				for i := next << spare; i < (next+1)<<spare; i++ {
					h.short[i] = h.codes[place]
				}
			}
			next++
			place++
		}
		h.ends[length] = uint32(next) << (maxCodeBits - length)
	}
	if place == 0 {
		return false, errHuffmanTable
	}
	h.built = true
	return true, nil
}

func newCode(length, symbol uint8, isAC bool) code {
	zeros, valueBits := symbol>>4, symbol&15
	c := code{bits: length, valueBits: valueBits, allBits: length + valueBits}
	switch {
	case !isAC:
	case valueBits == 0 && zeros != 15:
		c.advance = endOfBlock
	default: // sixteen zeros are fifteen and then a value of zero
		c.advance = zeros + 1
	}
	return c
}

// find takes bits that start at the top of a word.
func (h *huffman) find(ahead uint) *code {
	if c := &h.short[ahead>>(bits.UintSize-shortBits)]; c.bits != 0 {
		return c
	}
	return h.findLong(ahead)
}

func (h *huffman) findLong(ahead uint) *code {
	top := uint32(ahead >> (bits.UintSize - maxCodeBits))
	for length := shortBits + 1; length <= maxCodeBits; length++ {
		if top < h.ends[length] {
			return &h.codes[uint8(int32(top>>(maxCodeBits-length))+h.offsets[length])]
		}
	}
	return &noCode
}

// value reads the signed number at the top of a word (F.2.2.1).
func (c *code) value(ahead uint) int16 {
	const mask = bits.UintSize - 1
	negative := uint(^(int(ahead) >> mask)) // all ones if the first bit is 0
	magnitude := (ahead ^ negative) >> 1 >> (^c.valueBits & mask)
	return int16(magnitude ^ negative - negative)
}
