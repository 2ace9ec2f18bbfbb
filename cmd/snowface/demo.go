package main

import (
	"context"
	"fmt"
	"image"
	"io"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/term"

	"snowface/daemon"
	"snowface/daemon/config"
	"snowface/daemon/presence"
	"snowface/hw"
	"snowface/sensor"
)

const demoPin hw.Pin = 17

type demoCommand struct {
	Listen string        `default:"127.0.0.1:8780" placeholder:"ADDRESS" help:"Serve the page at this loopback address."`
	For    time.Duration `placeholder:"TIME" help:"Stop after this long (default: at Ctrl-C)."`
}

// demoMoment is one frame's outcome, copied for the display.
type demoMoment struct {
	picture *image.Gray // nil unless the display draws it
	state   presence.State
	events  []presence.Event
	pin     bool
}

func (c demoCommand) Run(ctx context.Context) error {
	if c.For < 0 {
		return usageError{fmt.Errorf("--for %v: must not be negative", c.For)}
	}
	if c.For > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.For)
		defer cancel()
	}
	var terminalSize func() image.Point
	if fd := int(os.Stdout.Fd()); term.IsTerminal(fd) && os.Getenv("TERM") != "dumb" && os.Getenv("NO_COLOR") == "" {
		terminalSize = func() image.Point {
			columns, rows, _ := term.GetSize(fd) // without a size there is only text
			return image.Pt(columns, rows)
		}
	}
	return c.play(ctx, os.Stdout, terminalSize)
}

// play draws on a terminal, or prints lines if terminalSize is nil.
func (c demoCommand) play(ctx context.Context, out io.Writer, terminalSize func() image.Point) error {
	pins := hw.NewSimulator()
	moments := make(chan *demoMoment, 8)
	d, err := daemon.New(c.settings(), daemon.Options{
		Version: releaseName(), Source: newDemoScene().open, Pins: pins,
		Log: quietDemoLog(),
		OnFrame: func(frame *sensor.Frame, state *presence.State, events []presence.Event) {
			moment := &demoMoment{events: slices.Clone(events), pin: pins.Active(demoPin)}
			moment.state.CopyFrom(state)
			if terminalSize != nil {
				moment.picture = shrinkForTerminal(frame.Image, terminalSize())
			}
			select {
			case moments <- moment:
			default: // the terminal is behind
			}
		},
	})
	if err != nil {
		return err
	}
	page := "Page: http://" + d.PageAddress() + "/"
	if d.PageAddress() == "" {
		page = "No page: cannot listen on " + strconv.Quote(c.Listen) + ". Try --listen 127.0.0.1:0"
	}
	show := printDemo
	if terminalSize != nil {
		show = drawDemo
	}
	var showing sync.WaitGroup
	showing.Go(func() { show(out, page, moments) })
	err = d.Run(ctx)
	close(moments)
	showing.Wait()
	return err
}

// settings are the defaults, but for timers short enough to watch.
func (c demoCommand) settings() config.Config {
	settings := config.Default()
	settings.ID, settings.Web.Listen = "demo", c.Listen
	settings.Presence.Glance, settings.Presence.Hold = time.Second, 2*time.Second
	pin := config.DefaultPin()
	pin.Pin = strconv.Itoa(int(demoPin))
	settings.Pins = []config.Pin{pin}
	return settings
}

// quietDemoLog leaves the screen to the demo's own account of events.
func quietDemoLog() *slog.Logger {
	return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))
}
