// Package daemon wires a camera to the detector, the tracker and the outputs.
//
// One goroutine runs the frame loop (loop.go), which waits for nothing but the
// camera. Whatever may be slow, such as writing to the disk or closing a
// device, is done by the callers of the Daemon's methods and by control.go.
package daemon

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"snowface/daemon/config"
	"snowface/daemon/mqtt"
	"snowface/daemon/presence"
	"snowface/daemon/scan"
	"snowface/daemon/state"
	"snowface/daemon/web"
	"snowface/hw"
	"snowface/sensor"
)

// Options are a Daemon's surroundings. All may be left out.
type Options struct {
	Version     string
	StateFolder string       // empty: nothing is loaded or saved
	Replay      bool         // take every frame of a recording, on its own clock
	Events      io.Writer    // gets each event as a line of JSON
	Log         *slog.Logger // nil: standard error, as the settings say

	Source   sensor.Opener    // replaces camera.source
	Pins     hw.Driver        // replaces the kernel's GPIO
	Detector scan.NewDetector // replaces detector.model
	// OnFrame is called by the frame loop after the outputs. It must not wait,
	// call the Daemon or keep its arguments.
	OnFrame func(*sensor.Frame, *presence.State, []presence.Event)
}

// Daemon serves one camera.
type Daemon struct {
	options  Options
	log      *slog.Logger
	logLevel slog.LevelVar
	file     state.File
	loop     loop

	// control is held through every change of what follows. It is taken before
	// the loop's lock.
	control   sync.Mutex
	stopped   bool
	fromFile  config.Config // before overrides
	overrides state.Overrides
	privacy   state.Privacy // as last asked for
	onDisk    state.Saved
	savedAt   time.Time
	saves     *rate.Limiter // of totals and portraits
	savedMark progress
}

// New claims the pins, opens the page and starts to connect to the camera and
// the broker. The settings must name the device. Call [Daemon.Run] next, which
// also releases all that.
func New(settings config.Config, options Options) (*Daemon, error) {
	if options.Replay {
		options.StateFolder, settings.Web = "", config.Web{}
	}
	d := &Daemon{
		options: options, file: state.File{Folder: options.StateFolder}, fromFile: settings,
		saves: rate.NewLimiter(rate.Every(saveEvery), saveBurst),
	}
	d.log = cmp.Or(options.Log, newLogger(settings.Log, &d.logLevel))
	saved, damage := d.file.Load()
	d.onDisk, d.privacy, d.savedAt, d.savedMark = saved, saved.Privacy, time.Now(), progress{totals: saved.Totals}
	next, err := d.prepare(settings, saved.Overrides)
	if err != nil {
		return nil, err
	}
	d.overrides, d.loop.shut = next.overrides, true
	d.log.Info("starting", "version", options.Version, "id", settings.ID, "source", sensor.Redact(settings.Camera.Source))
	if damage != nil {
		d.log.Error("cannot read the state", "error", damage)
	}

	l := &d.loop
	l.init(options, d.log, strings.ToLower(rand.Text()[:12]))
	l.tracker = presence.NewTracker(l.trackerOptions(next.settings), saved.Memory)
	// The pins come first: periph's start-up closes descriptors that are not its own.
	l.panel = hw.Open(next.settings.Hardware(), hw.Options{Driver: options.Pins, Log: d.log, Record: hw.RecordPath()})
	l.broker = mqtt.Start(d.brokerConfig(next.settings), d.log)
	l.page = web.New(web.Options{Device: settings.ID, Version: options.Version, Daemon: d, Log: d.log})
	d.install(next)
	return d, nil
}

// PageAddress returns the host and port of the page, or "" if it is not served.
func (d *Daemon) PageAddress() string { return d.loop.page.Address() }

// Run processes frames until ctx or a recording ends. Then it ends the open
// visits, makes the pins inactive and saves the state.
func (d *Daemon) Run(ctx context.Context) error {
	if d.options.Replay {
		// A replay can be over before a connection is made.
		connecting, cancel := context.WithTimeout(ctx, 5*time.Second)
		d.loop.broker.WaitConnected(connecting)
		cancel()
	}
	running, cancel := context.WithCancel(ctx)
	var helpers sync.WaitGroup
	helpers.Go(func() { d.obey(running) })
	helpers.Go(func() { d.notifySystemd(running) })
	err := d.loop.run(running)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	d.loop.stop()
	cancel()
	helpers.Wait()
	return cmp.Or(err, d.close())
}

func (d *Daemon) close() error {
	d.control.Lock()
	d.stopped = true
	if d.unsaved() || d.loop.progress() != d.savedMark {
		_ = d.save(d.overrides) // which logs its failure
	}
	d.control.Unlock()

	l := &d.loop
	var closing sync.WaitGroup
	for _, closePart := range []func(){l.camera.Stop, l.broker.Close, l.page.Close, l.scanner.Close} {
		closing.Go(closePart)
	}
	closing.Wait()
	err := l.reporter.close()
	d.log.Info("stopped", "frames", l.cameraStatus().Frames, "visits", l.tracker.State().Totals.Visits)
	return err
}
