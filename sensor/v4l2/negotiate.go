package v4l2

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
)

// FourCC names a pixel format.
type FourCC uint32

// The formats that have usable luma.
const (
	GREY FourCC = 'G' | 'R'<<8 | 'E'<<16 | 'Y'<<24
	NV12 FourCC = 'N' | 'V'<<8 | '1'<<16 | '2'<<24
	YU12 FourCC = 'Y' | 'U'<<8 | '1'<<16 | '2'<<24
	YUYV FourCC = 'Y' | 'U'<<8 | 'Y'<<16 | 'V'<<24
	UYVY FourCC = 'U' | 'Y'<<8 | 'V'<<16 | 'Y'<<24
	MJPG FourCC = 'M' | 'J'<<8 | 'P'<<16 | 'G'<<24
	JPEG FourCC = 'J' | 'P'<<8 | 'E'<<16 | 'G'<<24
)

var cheapestFirst = []FourCC{GREY, NV12, YU12, YUYV, UYVY, MJPG, JPEG}

func (f FourCC) String() string { return string(binary.LittleEndian.AppendUint32(nil, uint32(f))) }

// Usable reports whether the format can be streamed.
func (f FourCC) Usable() bool { return slices.Contains(cheapestFirst, f) }

// Compressed reports whether each frame is a JPEG file.
func (f FourCC) Compressed() bool { return f == MJPG || f == JPEG }

// Packed reports whether luma and chroma bytes alternate.
func (f FourCC) Packed() bool { return f == YUYV || f == UYVY }

// Request is what a caller would like.
type Request struct {
	Size image.Point
	FPS  float64 // 0 means 30
}

func (r Request) rate() float64 { return cmp.Or(r.FPS, 30) }

// Layout is what the driver granted.
type Layout struct {
	Format  FourCC
	Size    image.Point
	Stride  int     // bytes from row to row, unless compressed
	Limited bool    // luma runs from 16 to 235
	FPS     float64 // 0 if the driver does not say
}

func (l Layout) rowBytes() int {
	if l.Format.Packed() {
		return 2 * l.Size.X
	}
	return l.Size.X
}

// leastBytes is the size of a frame that has all its luma.
func (l Layout) leastBytes() int64 {
	if l.Format.Compressed() {
		return 1
	}
	return int64(l.Stride)*int64(l.Size.Y-1) + int64(l.rowBytes())
}

// ErrNoFormat means that none of a camera's pixel formats is usable.
var ErrNoFormat = errors.New("it offers none of GREY, NV12, YU12, YUYV, UYVY and MJPEG")

// Negotiate sets the mode nearest to the request. It fails with EBUSY if
// another program is streaming.
func (d *Device) Negotiate(want Request) (Layout, error) {
	mode, ok := choose(d.Modes(want), want)
	if !ok {
		return Layout{}, ErrNoFormat
	}
	f := format{kind: typeVideoCapture, pix: pixFormat{
		width: uint32(mode.Size.X), height: uint32(mode.Size.Y), pixelFormat: mode.Format, field: fieldNone,
	}}
	if err := ioctl(d.fd, setFmt, &f); err != nil {
		return Layout{}, fmt.Errorf("setting the format: %w", err)
	}
	if d.layout = f.pix.layout(); !d.layout.Format.Usable() {
		return Layout{}, ErrNoFormat
	}
	const precision = 1000
	parm := streamParm{kind: typeVideoCapture, timePerFrame: fraction{precision, uint32(math.Round(mode.rateFor(want) * precision))}}
	if ioctl(d.fd, setParm, &parm) == nil { // some cameras have one fixed rate
		d.layout.FPS = parm.timePerFrame.rate()
	}
	return d.layout, nil
}

func (p pixFormat) layout() Layout {
	l := Layout{
		Format: p.pixelFormat, Size: image.Pt(int(p.width), int(p.height)),
		Limited: p.quantization == quantizationLimited || p.quantization == quantizationDefault && p.colorspace != colorspaceJPEG,
	}
	l.Stride = max(int(p.bytesPerLine), l.rowBytes())
	return l
}

// choose ranks modes by size, then by reaching the rate, then by cost. So USB 2
// cameras give raw frames at 640×480, and MJPEG at sizes where raw ones crawl.
func choose(modes []Mode, want Request) (Mode, bool) {
	modes = slices.DeleteFunc(slices.Clone(modes), func(m Mode) bool { return !m.Format.Usable() })
	if len(modes) == 0 {
		return Mode{}, false
	}
	misfit := func(m Mode) float64 {
		return math.Abs(math.Log(float64(m.Size.X)/float64(want.Size.X))) + math.Abs(math.Log(float64(m.Size.Y)/float64(want.Size.Y)))
	}
	shortfall := func(m Mode) float64 { return max(nearly*want.rate()-m.rateFor(want), 0) }
	return slices.MinFunc(modes, func(a, b Mode) int {
		return cmp.Or(
			cmp.Compare(misfit(a), misfit(b)),
			cmp.Compare(shortfall(a), shortfall(b)),
			slices.Index(cheapestFirst, a.Format)-slices.Index(cheapestFirst, b.Format))
	}), true
}

// nearly lets 29.97 pass for 30.
const nearly = 0.99

// rateFor returns the lowest rate that is enough, or else the highest.
func (m Mode) rateFor(want Request) float64 {
	rate := want.rate()
	for _, rate = range slices.Sorted(slices.Values(m.Rates)) {
		if rate >= nearly*want.rate() {
			break
		}
	}
	return rate
}
