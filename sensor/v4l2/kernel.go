package v4l2

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// The structures of linux/videodev2.h. Fields as wide as a pointer give each
// its 32-bit or 64-bit layout.

type capability struct {
	driver     [16]byte
	card       [32]byte
	busInfo    [32]byte
	_          uint32 // version
	_          uint32 // capabilities of all the device's nodes together
	deviceCaps uint32
	_          [3]uint32
}

type fmtDesc struct {
	index, kind uint32
	_           [36]byte // flags, description
	pixelFormat FourCC
	_           [4]uint32
}

type frameSizeEnum struct {
	index       uint32
	pixelFormat FourCC
	kind        uint32
	// Width and height if discrete; else least, most and step of each.
	values [6]uint32
	_      [2]uint32
}

type fraction struct{ numerator, denominator uint32 }

type frameIntervalEnum struct {
	index         uint32
	pixelFormat   FourCC
	width, height uint32
	kind          uint32
	values        [3]fraction // the interval if discrete; else least, most and step
	_             [2]uint32
}

type pixFormat struct {
	width, height uint32
	pixelFormat   FourCC
	field         uint32
	bytesPerLine  uint32
	_             uint32 // image size
	colorspace    uint32
	_             [3]uint32 // private, flags, encoding
	quantization  uint32
	_             uint32 // transfer function
}

type format struct {
	kind uint32
	_    [0]uintptr // the union holds pointers
	pix  pixFormat
	_    [200 - unsafe.Sizeof(pixFormat{})]byte
}

type streamParm struct {
	kind         uint32
	_            [2]uint32 // capability, mode
	timePerFrame fraction
	_            [184]byte
}

type requestBuffers struct {
	count, kind, memory uint32
	_                   [2]uint32
}

type buffer struct {
	index, kind uint32
	bytesUsed   uint32
	flags       uint32
	_           uint32 // field
	timestamp   unix.Timeval
	_           [5]uint32 // time code, sequence
	memory      uint32
	offset      uintptr // a union; the offset is its low half
	length      uint32
	_           [2]uint32
}

const (
	capVideoCapture = 0x1
	capMemToMem     = 0x4000 | 0x8000
	capStreaming    = 0x04000000

	typeVideoCapture = 1
	memoryMmap       = 1
	fieldNone        = 1
	enumDiscrete     = 1
	colorspaceJPEG   = 7

	quantizationDefault = 0
	quantizationLimited = 2

	flagError              = 0x40
	flagTimestampMask      = 0xe000
	flagTimestampMonotonic = 0x2000
)

// request is an ioctl's direction and number. The size comes from the argument.
type request uintptr

const (
	in    = 1<<30 | 'V'<<8
	out   = 2<<30 | 'V'<<8
	inOut = in | out

	queryCap           request = out
	enumFmt            request = inOut | 2
	setFmt             request = inOut | 5
	reqBufs            request = inOut | 8
	queryBuf           request = inOut | 9
	queueBuf           request = inOut | 15
	dequeueBuf         request = inOut | 17
	streamOn           request = in | 18
	setParm            request = inOut | 22
	enumFrameSizes     request = inOut | 74
	enumFrameIntervals request = inOut | 75
)

func ioctl[T any](fd int, r request, arg *T) error {
	for {
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), uintptr(r)|unsafe.Sizeof(*arg)<<16, uintptr(unsafe.Pointer(arg)))
		if errno == 0 {
			return nil
		}
		if errno != unix.EINTR {
			return errno
		}
	}
}
