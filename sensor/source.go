// Package sensor turns one string into a supply of upright grey frames.
//
// A [Source] is one connection to a device, stream or file. A [Camera] keeps a
// Source open through every failure and holds only its newest picture, which
// is decoded and turned only if somebody takes it.
package sensor

import (
	"context"
	"errors"
	"fmt"
	"image"
	"time"
)

// Limits on one picture. Sizes are checked before memory is taken.
const (
	MaxPixels = 16_000_000
	MaxBytes  = 16 << 20 // of a compressed picture
)

// Causes of failure that errors.Is tells apart.
var (
	ErrMissing   = errors.New("camera not found")
	ErrBusy      = errors.New("camera busy")
	ErrForbidden = errors.New("access denied")
	ErrPiCamera  = errors.New("this is a Pi camera")
	ErrStalled   = errors.New("camera stalled")
	ErrTooLarge  = errors.New("frame too large")
	// ErrCorrupt spoils one picture, and the Source can go on.
	ErrCorrupt = errors.New("corrupt frame")
)

// Opener connects to a Source. When ctx ends, the Source's Read must return.
type Opener func(ctx context.Context) (Source, error)

// Source is one connection to a camera or file, used by one goroutine.
type Source interface {
	Info() Info
	// Read waits for a picture and stores it in p, reusing the room in p.Data.
	// A recording ends with io.EOF. Any other error but ErrCorrupt makes the
	// Camera close the Source and open another.
	Read(p *Picture) error
	Close() error
}

// Info describes an open Source.
type Info struct {
	Name     string // for people; holds no secret
	Recorded bool   // pictures carry a Position, and the Camera sets the pace
	Capped   bool   // the Source keeps to Options.FPS by itself
	Flipped  bool   // the Source does the flips that Rotate and Mirror need
}

// Picture is a frame as a Source delivers it.
type Picture struct {
	Data []byte // a JPEG file, or rows of luma
	JPEG bool

	Width, Height, Stride int  // of luma
	Limited               bool // luma runs from 16 to 235

	Position time.Duration // from the start of a recording
	Captured time.Time     // zero means now
}

// SetGray makes p a copy of img.
func (p *Picture) SetGray(img *image.Gray) {
	size := img.Rect.Size()
	p.setLuma(size.X, size.Y, size.X)
	for y := range size.Y {
		copy(p.Data[y*size.X:(y+1)*size.X], img.Pix[y*img.Stride:])
	}
}

// setLuma makes room for full-range rows.
func (p *Picture) setLuma(width, height, stride int) {
	*p = Picture{Data: resize(p.Data, stride*height), Width: width, Height: height, Stride: stride}
}

// setJPEG empties p, ready for a JPEG file to be appended to Data.
func (p *Picture) setJPEG() { *p = Picture{Data: p.Data[:0], JPEG: true} }

// resize returns n bytes of any content, in b's room if they fit.
func resize(b []byte, n int) []byte {
	if cap(b) < n {
		return make([]byte, n)
	}
	return b[:n]
}

func checkSize(width, height int) error {
	if width < 1 || height < 1 {
		return fmt.Errorf("a frame of %d×%d is empty", width, height)
	}
	if width > MaxPixels/height {
		return fmt.Errorf("%w: %d×%d is over %d megapixels; lower the camera's resolution", ErrTooLarge, width, height, MaxPixels/1_000_000)
	}
	return nil
}

var errTooManyBytes = fmt.Errorf("%w: over %d MB; lower the camera's resolution or quality", ErrTooLarge, MaxBytes>>20)

// Frame is an upright picture with luma from 0 to 255.
type Frame struct {
	// Image has its origin at 0,0. It is Scale times smaller than the picture.
	Image *image.Gray
	// Scale is 1, 2, 4 or 8. Divide face sizes by it before searching Image,
	// and multiply boxes by it afterwards.
	Scale int
	// Size is that of the upright full-size picture. It may change at any frame.
	Size image.Point
	// Time is when the picture was captured, with a monotonic reading. In a
	// replay it is the time of Start plus the position in the file.
	Time  time.Time
	Sight Sight
}
