package sensor

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"snowface/sensor/v4l2"
)

// Attached is a camera that is plugged into this machine.
type Attached struct {
	Source  string   // for Options.Source; one that survives a replug, where there is one
	Name    string   // the product or sensor
	Formats []string // one line for each pixel format, or for each sensor mode
	Err     error    // why it cannot be used, and what to do
}

// List returns the attached cameras in the order that "auto" tries them,
// without codec and metadata nodes. It streams from none, so it neither
// disturbs nor detects another user.
func List(ctx context.Context) []Attached {
	var cameras []Attached
	piSensor := false
	for _, path := range v4l2.Nodes() {
		device, err := v4l2.Open(path)
		if err != nil {
			cameras = append(cameras, Attached{Source: path, Err: explainDevice(path, err)})
			continue
		}
		if piSensor = piSensor || device.Role == v4l2.PiSensor; device.Role == v4l2.Camera {
			cameras = append(cameras, describeDevice(path, device))
		}
		device.Close()
	}
	program, err := rpicamProgram()
	if err != nil {
		if piSensor {
			cameras = append(cameras, Attached{Source: "rpicam:", Name: "Pi camera module", Err: err})
		}
		return cameras
	}
	for _, m := range listModules(ctx, program) {
		camera := Attached{Source: fmt.Sprint("rpicam:", m.index), Name: m.sensor}
		for _, mode := range m.modes {
			camera.Formats = append(camera.Formats, fmt.Sprintf("mode %d:%d, up to %.4g fps, sees %d×%d of the sensor",
				mode.size.X, mode.size.Y, mode.fps, mode.view.X, mode.view.Y))
		}
		cameras = append(cameras, camera)
	}
	return cameras
}

func describeDevice(path string, device *v4l2.Device) Attached {
	camera := Attached{Source: stablePath(path), Name: device.Card}
	var previous v4l2.FourCC
	for _, mode := range device.Modes(DefaultOptions().request()) {
		if !mode.Format.Usable() {
			continue
		}
		if mode.Format != previous {
			camera.Formats, previous = append(camera.Formats, mode.Format.String()), mode.Format
		}
		line := &camera.Formats[len(camera.Formats)-1]
		*line += fmt.Sprintf(" %d×%d", mode.Size.X, mode.Size.Y)
		if len(mode.Rates) > 0 {
			*line += fmt.Sprintf("@%.4g", slices.Max(mode.Rates))
		}
	}
	if camera.Formats == nil {
		camera.Err = explainDevice(path, v4l2.ErrNoFormat)
	}
	return camera
}

// stablePath returns udev's link to a node, since node numbers move.
func stablePath(node string) string {
	for _, kind := range []string{"by-id", "by-path"} {
		links, _ := filepath.Glob(filepath.Join("/dev/v4l", kind, "*"))
		for _, link := range links {
			if target, _ := filepath.EvalSymlinks(link); target == node {
				return link
			}
		}
	}
	return node
}
