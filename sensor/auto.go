package sensor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"snowface/sensor/v4l2"
)

// identity tells cameras apart when their node numbers move.
type identity struct {
	card, bus string
	ordinal   int // a camera may have a second node, for infrared
}

var piModule = identity{card: "Pi camera module"}

type candidate struct {
	identity
	open Opener
}

// chooser is the source "auto". It settles on the first camera that delivers a
// picture, and from then on waits for that one: zones and masks would be wrong
// for any other.
type chooser struct {
	scan func() ([]candidate, error) // the error is for nodes that will not open

	chosen identity
	others []identity // that were there beside it
	silent []identity // opened, but gave no picture
}

func (c *chooser) open(ctx context.Context) (Source, error) {
	candidates, scanErr := c.scan()
	if c.chosen != (identity{}) {
		return c.reopen(ctx, candidates, scanErr)
	}
	// Those that stayed silent go last, the most recent one last of all.
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		return slices.Index(c.silent, a.identity) - slices.Index(c.silent, b.identity)
	})
	var firstErr error
	for _, camera := range candidates {
		c.silent = slices.DeleteFunc(c.silent, func(id identity) bool { return id == camera.identity })
		source, err := camera.open(ctx)
		if err == nil || ctx.Err() != nil {
			c.silent = append(c.silent, camera.identity)
		}
		if err == nil {
			return &trial{Source: source, passed: func() { c.settle(camera.identity, candidates) }}, nil
		}
		if ctx.Err() != nil {
			return nil, err
		}
		if !errors.Is(err, ErrMissing) {
			firstErr = cmp.Or(firstErr, err)
		}
	}
	return nil, cmp.Or(firstErr, scanErr, errNoCamera)
}

var errNoCamera = fmt.Errorf("%w: no USB camera or Pi camera module is attached; plug one in, or name a source", ErrMissing)

func (c *chooser) settle(chosen identity, candidates []candidate) {
	c.chosen, c.others = chosen, nil
	for _, camera := range candidates {
		if camera.identity != chosen {
			c.others = append(c.others, camera.identity)
		}
	}
}

// reopen takes the chosen camera at its old port, or else at a new one.
func (c *chooser) reopen(ctx context.Context, candidates []candidate, scanErr error) (Source, error) {
	i := slices.IndexFunc(candidates, func(camera candidate) bool { return camera.identity == c.chosen })
	if i < 0 {
		i = slices.IndexFunc(candidates, func(camera candidate) bool {
			return camera.card == c.chosen.card && camera.ordinal == c.chosen.ordinal && !slices.Contains(c.others, camera.identity)
		})
	}
	if i < 0 {
		return nil, cmp.Or(scanErr, fmt.Errorf("%w: %s is unplugged; plug it back in, or restart to choose another camera", ErrMissing, c.chosen.card))
	}
	return candidates[i].open(ctx)
}

// trial reports a Source's first picture.
type trial struct {
	Source
	passed func()
}

func (t *trial) Read(p *Picture) error {
	err := t.Source.Read(p)
	if err == nil && t.passed != nil {
		t.passed()
		t.passed = nil
	}
	return err
}

// scanner finds this machine's cameras: V4L2 ones first, then a Pi module.
type scanner struct {
	options Options
	// When libcamera last found no module. Asking it is costly, and a module
	// cannot be plugged into a running Pi.
	noModule time.Time
}

func (s *scanner) scan() (found []candidate, firstErr error) {
	piSensor := false
	for _, path := range v4l2.Nodes() {
		device, err := v4l2.Open(path)
		if err != nil {
			if err = explainDevice(path, err); !errors.Is(err, ErrMissing) {
				firstErr = cmp.Or(firstErr, err)
			}
			continue
		}
		device.Close()
		if piSensor = piSensor || device.Role == v4l2.PiSensor; device.Role != v4l2.Camera {
			continue
		}
		id := identity{card: device.Card, bus: device.Bus}
		for slices.ContainsFunc(found, func(c candidate) bool { return c.identity == id }) {
			id.ordinal++
		}
		found = append(found, candidate{id, func(ctx context.Context) (Source, error) { return openDevice(ctx, path, s.options) }})
	}
	if _, err := rpicamProgram(); (err == nil || piSensor) && time.Since(s.noModule) > time.Minute {
		found = append(found, candidate{piModule, s.openModule})
	}
	return found, firstErr
}

func (s *scanner) openModule(ctx context.Context) (Source, error) {
	source, err := openRpicam(ctx, 0, s.options)
	if errors.Is(err, ErrMissing) {
		s.noModule = time.Now()
	}
	return source, err
}
