// Package sensortest has Sources for tests: a live camera that does as it is
// told, and a recording. Pass either to [sensor.NewWith].
package sensortest

import (
	"context"
	"fmt"
	"image"
	"sync"
	"time"

	"snowface/sensor"
)

// Camera is a live camera. It starts plugged in and silent. Its methods may
// be called from any goroutine.
type Camera struct {
	mu        sync.Mutex
	changed   chan struct{}
	queue     []step
	showing   *image.Gray
	interval  time.Duration
	unplugged bool
	severed   bool // the open connection has seen an unplug
	open      bool
	opens     int
}

type step struct {
	img *image.Gray
	err error
}

var errUnplugged = fmt.Errorf("%w: the test camera is unplugged", sensor.ErrMissing)

// NewCamera returns a Camera that sends nothing yet.
func NewCamera() *Camera { return &Camera{changed: make(chan struct{}, 1)} }

// Send queues pictures, which go out once each and without pause. Set
// Options.FPS to 0, or the cap will thin them.
func (c *Camera) Send(pictures ...*image.Gray) {
	c.change(func() {
		for _, img := range pictures {
			c.queue = append(c.queue, step{img: img})
		}
	})
}

// SendCorrupt queues one unreadable picture.
func (c *Camera) SendCorrupt() {
	c.change(func() { c.queue = append(c.queue, step{err: sensor.ErrCorrupt}) })
}

// Show sends img at every interval, until the next Show or Stall.
func (c *Camera) Show(img *image.Gray, interval time.Duration) {
	c.change(func() { c.showing, c.interval = img, interval })
}

// Stall ends a Show. The camera stays open and sends nothing.
func (c *Camera) Stall() { c.Show(nil, 0) }

// Unplug fails the open connection, and every new one until Plug.
func (c *Camera) Unplug() { c.change(func() { c.unplugged, c.severed = true, true }) }

// Plug undoes Unplug.
func (c *Camera) Plug() { c.change(func() { c.unplugged = false }) }

// IsOpen reports whether anybody has the camera open.
func (c *Camera) IsOpen() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.open
}

// Opens returns how often the camera has been opened with success.
func (c *Camera) Opens() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.opens
}

func (c *Camera) change(edit func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	edit()
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

// Open is the Camera's [sensor.Opener]. Like a real device, it has one user at
// a time.
func (c *Camera) Open(ctx context.Context) (sensor.Source, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.unplugged:
		return nil, errUnplugged
	case c.open:
		return nil, fmt.Errorf("%w: the test camera is open already", sensor.ErrBusy)
	}
	c.open, c.severed = true, false
	c.opens++
	return &connection{camera: c, ctx: ctx, timer: time.NewTimer(0)}, nil
}

type connection struct {
	camera *Camera
	ctx    context.Context
	timer  *time.Timer
	shown  time.Time
}

func (*connection) Info() sensor.Info { return sensor.Info{Name: "test camera"} }

func (c *connection) Read(p *sensor.Picture) error {
	for {
		next, wait := c.next()
		if next.img != nil {
			p.SetGray(next.img)
		}
		if next != (step{}) {
			return next.err
		}
		c.timer.Reset(wait)
		select {
		case <-c.timer.C:
		case <-c.camera.changed:
		case <-c.ctx.Done():
			return c.ctx.Err()
		}
	}
}

// next returns the step that is due, or how long to wait for one.
func (c *connection) next() (next step, wait time.Duration) {
	camera := c.camera
	camera.mu.Lock()
	defer camera.mu.Unlock()
	switch wait = camera.interval - time.Since(c.shown); {
	case camera.severed:
		next.err = errUnplugged
	case len(camera.queue) > 0:
		next, camera.queue = camera.queue[0], camera.queue[1:]
	case camera.showing == nil:
		wait = time.Hour
	case time.Since(c.shown) >= camera.interval:
		next.img, c.shown = camera.showing, time.Now()
	}
	return next, wait
}

func (c *connection) Close() error {
	c.timer.Stop()
	c.camera.change(func() { c.camera.open = false })
	return nil
}
