package v4l2

import (
	"image"
	"testing"
	"unsafe"
)

// A 64-bit kernel forgives a 32-bit program some wrong sizes, and a Pi Zero's
// does not. So the sizes are checked when this file is compiled or vetted: an
// index other than 0 is an error.
const wide = unsafe.Sizeof(uintptr(0))/4 - 1

var _ = [...]int{
	[1]int{}[unsafe.Sizeof(capability{})-104],
	[1]int{}[unsafe.Sizeof(fmtDesc{})-64],
	[1]int{}[unsafe.Sizeof(frameSizeEnum{})-44],
	[1]int{}[unsafe.Sizeof(frameIntervalEnum{})-52],
	[1]int{}[unsafe.Sizeof(streamParm{})-204],
	[1]int{}[unsafe.Sizeof(requestBuffers{})-20],
	[1]int{}[unsafe.Sizeof(format{})-(204+4*wide)],
	[1]int{}[unsafe.Offsetof(format{}.pix)-(4+4*wide)],
	[1]int{}[unsafe.Sizeof(buffer{})-(68+20*wide)],
	[1]int{}[unsafe.Offsetof(buffer{}.memory)-(48+12*wide)],
	[1]int{}[unsafe.Offsetof(buffer{}.offset)-(52+12*wide)],
	[1]int{}[unsafe.Offsetof(buffer{}.length)-(56+16*wide)],
}

func TestChooseCheapestThatKeepsUp(t *testing.T) {
	vga, hd := image.Pt(640, 480), image.Pt(1920, 1080)
	const h264 = 'H' | '2'<<8 | '6'<<16 | '4'<<24
	webcam := []Mode{
		{h264, vga, []float64{30}},
		{MJPG, vga, []float64{60, 30}}, {MJPG, hd, []float64{30, 20, 10}},
		{YUYV, vga, []float64{29.97, 15, 5}}, {YUYV, hd, []float64{5}},
		{GREY, image.Pt(160, 120), nil},
	}
	for _, c := range []struct {
		want   Request
		format FourCC
		size   image.Point
		rate   float64
	}{
		{Request{vga, 15}, YUYV, vga, 15},
		{Request{vga, 0}, YUYV, vga, 29.97},
		{Request{vga, 100}, MJPG, vga, 60},
		{Request{hd, 15}, MJPG, hd, 20},
		{Request{image.Pt(1600, 900), 2}, YUYV, hd, 5},
		{Request{image.Pt(176, 144), 15}, GREY, image.Pt(160, 120), 15},
	} {
		if m, _ := choose(webcam, c.want); m.Format != c.format || m.Size != c.size || m.rateFor(c.want) != c.rate {
			t.Errorf("%+v: got %+v at %v", c.want, m, m.rateFor(c.want))
		}
	}
	if m, ok := choose(webcam[:1], Request{vga, 15}); ok {
		t.Errorf("chose %+v", m)
	}
}

func TestGrantedStrideAndRange(t *testing.T) {
	const srgb, full = 8, 1
	for _, c := range []struct {
		granted pixFormat
		stride  int
		limited bool
	}{
		{pixFormat{pixelFormat: YUYV, width: 100, bytesPerLine: 256, colorspace: srgb}, 256, true},
		{pixFormat{pixelFormat: YUYV, width: 100, colorspace: colorspaceJPEG}, 200, false},
		{pixFormat{pixelFormat: NV12, width: 100, colorspace: srgb, quantization: full}, 100, false},
	} {
		if l := c.granted.layout(); l.Stride != c.stride || l.Limited != c.limited {
			t.Errorf("%+v gave %+v", c.granted, l)
		}
	}
}

func TestRolesOfAPisNodes(t *testing.T) {
	const capture, metadata = capVideoCapture | capStreaming, 0x00800000 | capStreaming
	for _, c := range []struct {
		driver string
		caps   uint32
		want   Role
	}{
		{"uvcvideo", capture, Camera}, {"uvcvideo", metadata, Other}, {"bm2835 mmal", capture, Camera},
		{"bcm2835-codec", 0x4000 | capStreaming, Other}, {"bcm2835-isp", capture, Other},
		{"unicam", capture, PiSensor}, {"rp1-cfe", capture, PiSensor},
	} {
		if got := roleOf(c.driver, c.caps); got != c.want {
			t.Errorf("%s with %#x: role %d, want %d", c.driver, c.caps, got, c.want)
		}
	}
}
