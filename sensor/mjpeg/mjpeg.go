// Package mjpeg decodes the luma of baseline JPEG frames, at full size or
// shrunk inside the transform, without allocating.
//
// It accepts what webcams send: any usual chroma sampling, restart markers,
// no Huffman tables, no end marker. Section numbers are those of ITU-T T.81.
package mjpeg

import (
	"errors"
	"fmt"
	"image"
)

// Every error from a frame's content wraps one of these.
var (
	// ErrCorrupt marks a frame that is damaged or cut short.
	ErrCorrupt = errors.New("corrupt JPEG")
	// ErrUnsupported marks a valid kind of JPEG that needs a general decoder,
	// such as a progressive one.
	ErrUnsupported = errors.New("unsupported JPEG")
)

// The errors are made once, so that a bad frame allocates nothing either.
var (
	errNotJPEG      = corrupt("no start marker")
	errCutShort     = corrupt("the data is cut short")
	errFrameHeader  = corrupt("bad or missing frame header")
	errScanHeader   = corrupt("bad scan header")
	errQuantization = corrupt("bad or missing quantisation table")
	errHuffmanTable = corrupt("bad or missing Huffman table")
	errImageData    = corrupt("bad image data")
	errRestart      = corrupt("bad restart marker")

	errProcess  = unsupported("progressive, lossless or arithmetic coding")
	errDepth    = unsupported("more than 8 bits a sample")
	errColour   = unsupported("neither grey nor YCbCr")
	errLayout   = unsupported("unusual sampling or order of scans")
	errTooLarge = unsupported("over 250 megapixels")
)

func corrupt(cause string) error     { return fmt.Errorf("%w: %s", ErrCorrupt, cause) }
func unsupported(cause string) error { return fmt.Errorf("%w: %s", ErrUnsupported, cause) }

// maxPixels keeps every offset within a 32-bit int. Callers set their own,
// lower limit with Size.
const maxPixels = 250_000_000

// Decoder holds the tables and scratch memory for one frame at a time, about
// 70 kB. The zero value is ready to use.
type Decoder struct {
	bits    bitstream
	luma    lumaTables
	chroma  [2]chromaTables
	batches [maxSampling]batch // one for each row of luma blocks in an MCU
	inverse transform
	header  header
}

// Size returns a frame's full size from its header, also for the kinds of
// JPEG that Decode does not support.
func Size(frame []byte) (image.Point, error) {
	rest, err := cutStartMarker(frame)
	for err == nil {
		var s segment
		if s, rest, err = cutSegment(rest); s.isFrameHeader() {
			return frameSize(s.body)
		} else if s.marker == markerScan {
			err = errFrameHeader
		}
	}
	return image.Point{}, err
}

// Decode sets dst to the frame's luma, with each side divided by shrink (1, 2,
// 4 or 8) and rounded up; a pixel is the mean of those that it stands for. It
// reuses dst.Pix, and allocates only if that is too small. The stride may
// exceed the width. After an error dst holds no picture.
func (d *Decoder) Decode(dst *image.Gray, frame []byte, shrink int) error {
	if shrink != 1 && shrink != 2 && shrink != 4 && shrink != 8 {
		return fmt.Errorf("cannot shrink a JPEG by %d: only by 1, 2, 4 or 8", shrink)
	}
	h := &d.header
	data, err := h.parse(frame)
	if err != nil {
		return err
	}
	// A block takes two bits at least, so a few bytes cannot claim much memory.
	if h.mcus.X*h.mcus.Y*h.sampling.X*h.sampling.Y/4 > len(data) {
		return errCutShort
	}
	if err := d.prepareTables(); err != nil {
		return err
	}
	side := blockSide / shrink
	d.inverse.prepare(&h.quantization[h.components[0].quantization].steps, side)

	// Batches are stored whole, so the picture is padded to a number of them.
	stride := ceilDiv(h.mcus.X*h.sampling.X, lanes) * lanes * side
	padded := stride * h.mcus.Y * h.sampling.Y * side
	if cap(dst.Pix) < padded {
		dst.Pix = make([]byte, padded)
	}
	*dst = image.Gray{
		Pix: dst.Pix[:padded], Stride: stride,
		Rect: image.Rect(0, 0, ceilDiv(h.size.X, shrink), ceilDiv(h.size.Y, shrink)),
	}
	if err := d.decodeScan(dst, data); err != nil {
		clear(d.batches[:]) // the next frame relies on zeros
		return err
	}
	return nil
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
