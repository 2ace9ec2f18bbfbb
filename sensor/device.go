package sensor

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"time"

	"golang.org/x/sys/unix"

	"snowface/sensor/internal/luma"
	"snowface/sensor/v4l2"
)

// deviceSource streams from a V4L2 camera.
type deviceSource struct {
	ctx    context.Context
	path   string
	device *v4l2.Device
	layout v4l2.Layout
	began  time.Time
	limit  rateCap
}

func (o Options) request() v4l2.Request {
	return v4l2.Request{Size: image.Pt(o.Width, o.Height), FPS: o.FPS}
}

func openDevice(ctx context.Context, path string, o Options) (Source, error) {
	device, err := v4l2.Open(path)
	if err != nil {
		return nil, explainDevice(path, err)
	}
	s := &deviceSource{ctx: ctx, path: path, device: device, began: time.Now(), limit: rateCap{interval: o.interval()}}
	if err := s.start(o.request()); err != nil {
		device.Close()
		return nil, err
	}
	return s, nil
}

func (s *deviceSource) start(want v4l2.Request) (err error) {
	if err := checkRole(s.path, s.device); err != nil {
		return err
	}
	if s.layout, err = s.device.Negotiate(want); err != nil {
		return explainDevice(s.path, err)
	}
	if err := checkSize(s.layout.Size.X, s.layout.Size.Y); err != nil {
		return fmt.Errorf("%s: %w", s.path, err)
	}
	return explainDevice(s.path, s.device.Start())
}

func checkRole(path string, d *v4l2.Device) error {
	switch d.Role {
	case v4l2.PiSensor:
		return fmt.Errorf("%s: %w: use rpicam: as the source", path, ErrPiCamera)
	case v4l2.Other:
		return fmt.Errorf("%s (%s) is a codec, metadata or other node, not a camera: use auto, or a source that `snowface doctor` lists", path, d.Card)
	}
	return nil
}

// explainDevice adds to a system error what to do about it.
func explainDevice(path string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, unix.ENODEV), errors.Is(err, unix.ENXIO):
		return fmt.Errorf("%w: %s is absent or unplugged; check the cable, and list cameras with `snowface doctor`", ErrMissing, path)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w to %s: add this user to the group video (sudo usermod -aG video USER) and log in again", ErrForbidden, path)
	case errors.Is(err, unix.EBUSY):
		return fmt.Errorf("%w: another program is using %s; find it with `sudo fuser -v %[2]s` and stop it", ErrBusy, path)
	case errors.Is(err, unix.ENOTTY), errors.Is(err, unix.EISDIR):
		return fmt.Errorf("%s is not a video device: list cameras with `snowface doctor`", path)
	case errors.Is(err, unix.ENOSPC):
		return fmt.Errorf("%s: the USB bus has too little bandwidth left; lower the size or rate, or use another port", path)
	}
	return fmt.Errorf("%s: %w", path, err)
}

func (s *deviceSource) Info() Info {
	l := s.layout
	name := fmt.Sprintf("%s (%s) %s %d×%d", s.path, s.device.Card, l.Format, l.Size.X, l.Size.Y)
	if l.FPS > 0 {
		name += fmt.Sprintf(" at %.4g fps", l.FPS)
	}
	return Info{Name: name, Capped: true}
}

func (s *deviceSource) Read(p *Picture) error {
	for kept := false; !kept; {
		var tooLarge bool
		err := s.device.Next(s.ctx, func(data []byte, captured time.Time) {
			tooLarge = s.layout.Format.Compressed() && len(data) > MaxBytes
			if kept = !tooLarge && s.limit.admits(captured.Sub(s.began)); kept {
				copyLuma(p, data, s.layout)
				p.Captured = captured
			}
		})
		switch {
		case errors.Is(err, v4l2.ErrBadBuffer):
			return corrupt(err)
		case err != nil:
			return explainDevice(s.path, err)
		case tooLarge:
			return errTooManyBytes
		}
	}
	return nil
}

// copyLuma copies no more of a driver's buffer than detection needs.
func copyLuma(p *Picture, data []byte, l v4l2.Layout) {
	if l.Format.Compressed() {
		p.setJPEG()
		p.Data = append(p.Data, data...)
		return
	}
	if l.Format == v4l2.UYVY {
		data = data[1:]
	}
	width := l.Size.X
	p.setLuma(width, l.Size.Y, width)
	p.Limited = l.Limited
	for y := range l.Size.Y {
		if to, from := p.Data[y*width:][:width], data[y*l.Stride:]; l.Format.Packed() {
			luma.Unpack(to, from)
		} else {
			copy(to, from)
		}
	}
}

func (s *deviceSource) Close() error { return s.device.Close() }
