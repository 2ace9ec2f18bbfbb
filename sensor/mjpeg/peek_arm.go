//go:build !purego

package mjpeg

import (
	"math/bits"
	"unsafe"
)

// peek returns the bits from pos on, at the top of a word: 25 at least.
//
// ARMv6 and later load a word from any address, but the compiler does not
// count on that and would load four bytes.
func (b *bitstream) peek(pos uint) uint {
	word := *(*uint32)(unsafe.Pointer(&b.window[pos/8%windowBytes]))
	return uint(bits.ReverseBytes32(word)) << (pos % 8)
}
