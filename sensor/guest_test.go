//go:build guest

package sensor_test

import (
	"errors"
	"fmt"
	"image"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"snowface/sensor"
	"snowface/sensor/v4l2"
)

// These tests meet the kernel's vivid driver, in an emulated Pi 3.

const (
	vividPattern   = 0xf0f000
	vividText      = 0xf0f001
	vividUnplug    = 0xf0f041
	vividBadBuffer = 0xf0f042

	blackPattern = 5
	whitePattern = 6
	noText       = 2
)

func control(t *testing.T, id, value uint32) {
	t.Helper()
	const setControl = 0xc008561c
	node, err := os.OpenFile(v4l2.Nodes()[0], os.O_RDWR, 0)
	check(t, err)
	defer node.Close()
	argument := [2]uint32{id, value}
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, node.Fd(), setControl, uintptr(unsafe.Pointer(&argument))); errno != 0 {
		t.Fatal(errno)
	}
}

// small keeps the emulated driver's work down.
func small(source string) sensor.Options {
	o := options(source)
	o.Width, o.Height, o.FPS = 333, 222, 15
	return o
}

func TestGuestCaptureBelievesTheDriver(t *testing.T) {
	control(t, vividText, noText)
	control(t, vividPattern, whitePattern)
	r := start(t, small("/dev/video0"))
	f := r.frame()
	if s := r.Status(); f.Size != image.Pt(320, 180) || !strings.Contains(s.Name, "GREY 320×180 at 15 fps") || s.Age <= 0 {
		t.Errorf("size %v, %+v", f.Size, s)
	}
	if darkest := slices.Min(f.Image.Pix); darkest != 255 || f.Sight != sensor.WashedOut {
		t.Errorf("white came as %d, %v", darkest, f.Sight)
	}
	control(t, vividPattern, blackPattern)
	for f.Sight != sensor.Dark {
		f = r.frame()
	}
	if brightest := slices.Max(f.Image.Pix); brightest != 0 {
		t.Errorf("black came as %d", brightest)
	}
	control(t, vividPattern, 0)
}

func TestGuestBadBufferUnplugAndRecovery(t *testing.T) {
	before := descriptors(t)
	r := start(t, small("auto"))
	for range 4 {
		r.frame()
	}
	if n := testing.AllocsPerRun(5, func() { _, _ = r.Next(r.ctx) }); n != 0 {
		t.Errorf("%v allocations a frame", n)
	}

	control(t, vividBadBuffer, 1)
	r.until("the bad buffer", func(s sensor.Status) bool { return s.Corrupt == 1 })
	r.frame()
	if s := r.Status(); s.Reopens != 0 {
		t.Errorf("one bad buffer reopened the camera: %+v", s)
	}

	// vivid stays unplugged while anybody has it open.
	holder, err := os.Open("/dev/video0")
	check(t, err)
	control(t, vividUnplug, 1)
	r.failure(sensor.ErrMissing, "unplugged")
	r.until("a few attempts", func(s sensor.Status) bool { return s.Reopens >= 2 && !s.Online })
	check(t, holder.Close())
	back := time.Now()
	for r.frame().Time.Before(back) {
		continue
	}

	r.Stop()
	maps, err := os.ReadFile("/proc/self/maps")
	check(t, err)
	if strings.Contains(string(maps), "/dev/video") || descriptors(t) > before {
		t.Errorf("%d descriptors, from %d; mappings:\n%s", descriptors(t), before, maps)
	}
}

func TestGuestBusyCameraIsTakenOverWhenFree(t *testing.T) {
	check(t, os.MkdirAll("/dev/v4l/by-id", 0o755))
	const link = "/dev/v4l/by-id/vivid-video-index0"
	check(t, os.Symlink("../../video0", link))
	defer os.Remove(link)

	first := start(t, small("/dev/video0"))
	first.frame()
	second := start(t, small(link))
	second.failure(sensor.ErrBusy, "fuser")
	if list := sensor.List(t.Context()); len(list) != 1 || list[0].Source != link || list[0].Err != nil ||
		!strings.Contains(fmt.Sprint(list[0].Formats), "YUYV 320×180@") {
		t.Errorf("listed %+v", list)
	}
	first.Stop()
	second.frame()
}

func TestGuestForbiddenCamera(t *testing.T) {
	const nobody = 65534
	runtime.LockOSThread() // for good, so the changed thread ends with the test
	check(t, unix.Setfsuid(nobody))
	if list := sensor.List(t.Context()); len(list) != 1 || !errors.Is(list[0].Err, sensor.ErrForbidden) {
		t.Errorf("listed %+v", list)
	}
}
