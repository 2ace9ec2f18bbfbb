package daemon

import (
	"fmt"
	"slices"

	"snowface/daemon/web"
	"snowface/hw"
	"snowface/sensor"
)

// problemKind is a fault of the daemon's own, as opposed to one of a part.
type problemKind int

const (
	damageProblem problemKind = iota
	saveProblem
	reloadProblem
	buttonProblem
	problemKinds
)

// complain shows a problem in the status until it is cleared with nil, and logs it once.
func (d *Daemon) complain(kind problemKind, err error) {
	if d.loop.setProblem(kind, errorText(err)) && err != nil {
		d.log.Error(err.Error())
	}
}

func (l *loop) setProblem(kind problemKind, text string) (changed bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	changed, l.problems[kind] = l.problems[kind] != text, text
	return changed
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// cameraStatus counts across reloads.
func (l *loop) cameraStatus() sensor.Status {
	s := l.camera.Status()
	s.Frames += l.earlier.Frames
	s.Dropped += l.earlier.Dropped
	s.Corrupt += l.earlier.Corrupt
	s.Reopens += l.earlier.Reopens
	return s
}

// Status describes the camera, the outputs and the settings in force. It holds no secret.
func (d *Daemon) Status() web.Status {
	l := &d.loop
	l.mu.Lock()
	defer l.mu.Unlock()
	camera, broker, c := l.cameraStatus(), l.broker.Status(), l.settings
	status := web.Status{
		Camera: web.CameraStatus{
			Source: camera.Name, Online: l.online, Privacy: l.shut, Picture: l.sight.String(), Problem: errorText(camera.Err),
			FPS: l.rate.perSecond, Frames: camera.Frames, Dropped: camera.Dropped, Corrupt: camera.Corrupt, Reopens: camera.Reopens, Busy: l.busy,
		},
		Broker: web.BrokerStatus{URL: broker.Broker, Connected: broker.Connected, Problem: errorText(broker.Err), EventsDropped: uint64(broker.DroppedEvents)},
		Settings: web.Settings{
			Threshold: c.Detector.Threshold, Rotation: c.Camera.Rotation, Mirror: c.Camera.Mirror,
			MinFace: c.Detector.MinFace, Zones: c.Zones, Masks: c.Masks,
		},
		Problems: slices.DeleteFunc(slices.Clone(l.problems[:]), func(text string) bool { return text == "" }),
	}
	for _, pin := range l.panel.Status() {
		status.Pins = append(status.Pins, web.PinStatus{Name: pin.String(), Follows: describe(pin.Output), Active: pin.Active, Problem: errorText(pin.Err)})
	}
	return status
}

func describe(pin hw.Output) string {
	text := string(pin.Follow)
	if pin.Follow == hw.Count {
		text = fmt.Sprintf("a count of %d or more", pin.MinCount)
	}
	if pin.Zone != "" {
		text += " in " + pin.Zone
	}
	return text
}
