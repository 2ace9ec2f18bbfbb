package sensor

import (
	"errors"
	"image"
	"strings"
	"testing"

	"snowface/internal/qemutest"
	"snowface/sensor/v4l2"
)

// The tests are in guest_test.go.
func TestOnEmulatedPi(t *testing.T) {
	if !testing.Short() {
		qemutest.Guest{Machine: qemutest.Pi3, Camera: true}.RunTests(t)
	}
}

func TestLumaOfPaddedBuffers(t *testing.T) {
	for format, data := range map[v4l2.FourCC]string{
		v4l2.GREY: "ab....cd", v4l2.NV12: "ab....cd....uv", v4l2.YUYV: "aubv..cudv", v4l2.UYVY: "uavb..ucvd", v4l2.MJPG: "abcd",
	} {
		var p Picture
		copyLuma(&p, []byte(data), v4l2.Layout{Format: format, Size: image.Pt(2, 2), Stride: 6, Limited: true})
		if string(p.Data) != "abcd" || p.JPEG != (format == v4l2.MJPG) || p.Limited == p.JPEG {
			t.Errorf("%s: %+v", format, p)
		}
	}
}

func TestNodesThatAreNoCameraSayWhatToUse(t *testing.T) {
	if err := checkRole("/dev/video0", &v4l2.Device{Role: v4l2.PiSensor}); !errors.Is(err, ErrPiCamera) || !strings.Contains(err.Error(), "use rpicam:") {
		t.Errorf("a Pi sensor gave %v", err)
	}
	if err := checkRole("/dev/video10", &v4l2.Device{Role: v4l2.Other}); err == nil || !strings.Contains(err.Error(), "not a camera") {
		t.Errorf("a codec gave %v", err)
	}
}
