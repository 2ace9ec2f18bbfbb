// Package v4l2 captures from Linux video devices by memory-mapped streaming,
// without cgo.
package v4l2

import (
	"cmp"
	"image"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// Role is what a device node is for.
type Role int

// Only a Camera can be streamed from.
const (
	Other    Role = iota // a codec, an image processor, a metadata node or the like
	Camera               // delivers pictures
	PiSensor             // a camera module's raw data, which needs libcamera
)

// Device is an open device node. Opening disturbs no other user of it.
type Device struct {
	Card   string // the product's name
	Driver string
	Bus    string // where it is plugged in
	Role   Role

	fd      int
	buffers [][]byte
	layout  Layout
	ioFails int // in a row
}

// Nodes returns the paths of all video nodes, in the order of their numbers.
func Nodes() []string {
	paths, _ := filepath.Glob("/dev/video[0-9]*")
	slices.SortFunc(paths, func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
	return paths
}

// Open opens a node and asks what it is. Errors wrap the system's error number.
func Open(path string) (*Device, error) {
	fd, err := unix.Open(path, unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC|unix.O_NOCTTY, 0)
	if err != nil {
		return nil, err
	}
	var c capability
	if err := ioctl(fd, queryCap, &c); err != nil {
		_ = unix.Close(fd)
		return nil, err
	}
	driver := unix.ByteSliceToString(c.driver[:])
	return &Device{
		Card: unix.ByteSliceToString(c.card[:]), Driver: driver, Bus: unix.ByteSliceToString(c.busInfo[:]),
		Role: roleOf(driver, c.deviceCaps), fd: fd,
	}, nil
}

func roleOf(driver string, caps uint32) Role {
	switch driver {
	case "unicam", "rp1-cfe":
		return PiSensor
	case "bcm2835-isp", "pispbe": // their outputs claim to be capture nodes
		return Other
	}
	if caps&capVideoCapture != 0 && caps&capStreaming != 0 && caps&capMemToMem == 0 {
		return Camera
	}
	return Other
}

// Close stops any stream and frees the device.
func (d *Device) Close() error {
	// The driver holds the device until the last mapping is gone.
	for _, b := range d.buffers {
		_ = unix.Munmap(b)
	}
	d.buffers = nil
	return unix.Close(d.fd)
}

// Mode is a pixel format and size that a device offers.
type Mode struct {
	Format FourCC
	Size   image.Point
	Rates  []float64 // frames a second; empty if the driver does not say
}

// Modes lists what the device offers. Where it takes any size or rate in a
// range, the list has the nearest to those wanted.
func (d *Device) Modes(want Request) []Mode {
	var modes []Mode
	for f := (fmtDesc{kind: typeVideoCapture}); ioctl(d.fd, enumFmt, &f) == nil; f.index++ {
		for _, size := range d.sizes(f.pixelFormat, want.Size) {
			modes = append(modes, Mode{f.pixelFormat, size, d.rates(f.pixelFormat, size, want.rate())})
		}
	}
	return modes
}

func (d *Device) sizes(pixels FourCC, want image.Point) []image.Point {
	var sizes []image.Point
	for e := (frameSizeEnum{pixelFormat: pixels}); ioctl(d.fd, enumFrameSizes, &e) == nil; e.index++ {
		v := e.values
		if e.kind != enumDiscrete {
			return []image.Point{{min(max(want.X, int(v[0])), int(v[1])), min(max(want.Y, int(v[3])), int(v[4]))}}
		}
		sizes = append(sizes, image.Pt(int(v[0]), int(v[1])))
	}
	if sizes == nil {
		return []image.Point{want}
	}
	return sizes
}

func (d *Device) rates(pixels FourCC, size image.Point, want float64) []float64 {
	var rates []float64
	e := frameIntervalEnum{pixelFormat: pixels, width: uint32(size.X), height: uint32(size.Y)}
	for ; ioctl(d.fd, enumFrameIntervals, &e) == nil; e.index++ {
		if e.kind != enumDiscrete {
			return []float64{min(max(want, e.values[1].rate()), e.values[0].rate())}
		}
		rates = append(rates, e.values[0].rate())
	}
	return rates
}

func (interval fraction) rate() float64 {
	if interval.numerator == 0 {
		return 0
	}
	return float64(interval.denominator) / float64(interval.numerator)
}
