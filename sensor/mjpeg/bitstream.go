package mjpeg

import "bytes"

const (
	windowBytes = 8 << 10
	wordBytes   = 8
	// maxMCUBytes is the most that one MCU can take, valid or not.
	maxMCUBytes = maxMCUBlocks*blockSize*(maxCodeBits+15)/8 + wordBytes
)

// bitstream is a window on a scan's data with the stuffed bytes (B.1.1.5)
// taken out, so that reading from it needs no branch. Readers keep their own
// position, in bits, and may run past the end; that is checked after an MCU.
type bitstream struct {
	window [windowBytes + wordBytes]byte
	end    uint   // position of the end of the data in the window
	safe   uint   // an MCU that starts by here has all its data in the window
	rest   []byte // not yet in the window
}

// open starts on a run of data that ends at the next marker.
func (b *bitstream) open(data []byte) {
	b.end, b.rest = 0, data
	b.slide(0)
}

// slide drops the whole bytes before pos, fills the window, and returns where
// pos is now.
func (b *bitstream) slide(pos uint) uint {
	filled := copy(b.window[:], b.window[pos/8:b.end/8])
	rest := b.rest
	b.safe = 8 * (windowBytes - maxMCUBytes)
	for filled < windowBytes {
		plain := rest[:min(len(rest), windowBytes-filled)]
		if at := bytes.IndexByte(plain, 0xff); at >= 0 {
			plain = plain[:at]
		}
		filled += copy(b.window[filled:], plain)
		if rest = rest[len(plain):]; filled == windowBytes {
			break
		}
		if len(rest) < 2 || rest[1] != 0 {
			b.safe = 8 * uint(filled)
			break
		}
		b.window[filled] = 0xff
		filled, rest = filled+1, rest[2:]
	}
	b.end, b.rest = 8*uint(filled), rest
	return pos % 8
}

// restart moves past the restart marker with the given number.
func (b *bitstream) restart(number int) error {
	marker, rest := cutMarker(b.rest)
	switch marker {
	case markerRestart + byte(number&7):
		b.open(rest)
		return nil
	case 0, markerEnd:
		return errCutShort
	}
	return errRestart
}
