//go:build !arm || purego

package mjpeg

import (
	"encoding/binary"
	"math/bits"
)

// peek returns the bits from pos on, at the top of a word: 25 at least.
func (b *bitstream) peek(pos uint) uint {
	at := pos / 8 % windowBytes
	return uint(binary.BigEndian.Uint64(b.window[at:at+wordBytes]) << (pos % 8) >> (64 - bits.UintSize))
}
