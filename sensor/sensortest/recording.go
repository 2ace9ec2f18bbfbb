package sensortest

import (
	"context"
	"image"
	"io"
	"time"

	"snowface/sensor"
)

// Recording returns a file of the given number of frames, which come from
// draw. With Options.Replay, minutes of it pass in moments.
func Recording(fps float64, frames int, draw func(frame int) *image.Gray) sensor.Opener {
	return func(context.Context) (sensor.Source, error) {
		return &recording{fps: fps, frames: frames, draw: draw}, nil
	}
}

type recording struct {
	fps          float64
	frames, next int
	draw         func(int) *image.Gray
}

func (*recording) Info() sensor.Info { return sensor.Info{Name: "test recording", Recorded: true} }

func (r *recording) Read(p *sensor.Picture) error {
	if r.next == r.frames {
		return io.EOF
	}
	p.SetGray(r.draw(r.next))
	p.Position = time.Duration(float64(r.next) * float64(time.Second) / r.fps)
	r.next++
	return nil
}

func (*recording) Close() error { return nil }

// Flat returns a picture of one grey level.
func Flat(width, height int, level uint8) *image.Gray {
	img := image.NewGray(image.Rect(0, 0, width, height))
	for i := range img.Pix {
		img.Pix[i] = level
	}
	return img
}
