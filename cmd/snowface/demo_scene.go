package main

import (
	"context"
	"image"
	"math"
	"time"

	"snowface/internal/scene"
	"snowface/sensor"
)

const (
	demoFPS    = 15
	demoLength = 16 * demoFPS // frames, after which the scene starts again
)

// demoVisitor walks in from the side, stands about, and goes back. Times are in seconds.
type demoVisitor struct {
	portrait       func() *scene.Photo
	outside, x, y  float64
	size           float64
	enters, leaves float64
}

var demoVisitors = []demoVisitor{
	{portrait: scene.Astronaut, outside: -330, x: 170, y: 190, size: 96, enters: 0, leaves: 8},
	{portrait: scene.Hopper, outside: 830, x: 450, y: 235, size: 130, enters: 3, leaves: 10.5},
}

func (v demoVisitor) draw(frame *image.Gray, at float64) {
	const walk = 2.0
	progress := min(at-v.enters, v.leaves+walk-at, walk) / walk
	if progress <= 0 {
		return
	}
	x := v.outside + (v.x-v.outside)*math.Sin(progress*math.Pi/2)
	sway := at + v.enters
	scene.Person(frame, v.portrait(), x+22*math.Sin(0.9*sway), v.y+5*math.Sin(2.1*sway), v.size*(1+0.04*math.Sin(0.6*sway)))
}

// demoScene is an endless recording. It plays on when it is opened again.
type demoScene struct {
	room, frame    *image.Gray
	number, opened int64
}

func newDemoScene() *demoScene {
	room := scene.Room(640, 480)
	return &demoScene{room: room, frame: image.NewGray(room.Rect)}
}

func (s *demoScene) open(context.Context) (sensor.Source, error) {
	s.opened = s.number
	return s, nil
}

func (s *demoScene) Info() sensor.Info { return sensor.Info{Name: "built-in scene", Recorded: true} }

func (s *demoScene) Read(p *sensor.Picture) error {
	copy(s.frame.Pix, s.room.Pix)
	for _, visitor := range demoVisitors {
		visitor.draw(s.frame, float64(s.number%demoLength)/demoFPS)
	}
	scene.Noise(s.frame, 1.5, uint64(s.number))
	p.SetGray(s.frame)
	p.Position = time.Duration(s.number-s.opened) * time.Second / demoFPS
	s.number++
	return nil
}

func (s *demoScene) Close() error { return nil }
