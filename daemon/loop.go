package daemon

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"snowface/daemon/config"
	"snowface/daemon/mqtt"
	"snowface/daemon/presence"
	"snowface/daemon/scan"
	"snowface/daemon/web"
	"snowface/hw"
	"snowface/sensor"
)

const (
	cameraGrace = 3 * time.Second // without a frame, before "cannot see"
	tickEvery   = 250 * time.Millisecond
	rateWindow  = 2 * time.Second
)

// loop takes frames from the camera to the outputs.
type loop struct {
	options  Options
	runName  string
	panel    *hw.Panel
	broker   *mqtt.Client
	page     *web.Server
	reporter *reporter
	swapped  chan struct{} // there is another camera
	eventful chan struct{} // there may be something to save

	mu       sync.Mutex // held through each frame, and never during I/O
	settings config.Config
	camera   *sensor.Camera
	scanner  *scan.Scanner
	tracker  *presence.Tracker
	view     presence.View
	areas    []hw.Area
	problems [problemKinds]string

	shut    bool // frames must not be looked at
	enabled bool // the privacy switch as it is on disk
	ended   bool
	online  bool // frames are arriving
	lost    bool // they are overdue
	sight   sensor.Sight
	awaited time.Time // when the wait for the next frame began

	turns     uint64
	frameTurn uint64        // the last that had a frame
	earlier   sensor.Status // counted by the cameras before this one
	busy      time.Duration
	rate      frameRate
}

func (l *loop) init(options Options, log *slog.Logger, runName string) {
	l.options, l.runName, l.reporter = options, runName, newReporter(log, options.Events, options.Replay)
	l.swapped, l.eventful = make(chan struct{}, 1), make(chan struct{}, 1)
}

// run returns nil when ctx ends, and io.EOF when a recording does.
func (l *loop) run(ctx context.Context) error {
	ticker := time.NewTicker(tickEvery)
	defer ticker.Stop()
	for {
		ready, err := l.turn()
		if err != nil {
			return err
		}
		select {
		case <-ready:
		case <-l.swapped:
		case <-ticker.C:
		case <-l.reporter.broken:
			return nil // closing the reporter gives the error
		case <-ctx.Done():
			return nil
		}
	}
}

// turn handles the newest frame, or the lack of one, and returns what to wait on.
func (l *loop) turn() (ready <-chan struct{}, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.turns++
	began := time.Now()
	var frame *sensor.Frame
	if !l.shut {
		frame, err = l.camera.Take()
	}
	switch {
	case frame != nil:
		err = l.process(frame)
		l.awaited, l.frameTurn = time.Now(), l.turns
		l.busy += l.awaited.Sub(began)
	case err == nil && !l.lost && l.overdue(began):
		if l.lost = true; l.online {
			l.reporter.log(slog.LevelWarn, "cannot see: the camera sends no frames")
		}
		l.goBlind(presence.Camera)
	default:
		l.publish(presence.Changes{})
	}
	return l.camera.Ready(), err
}

// overdue also counts turns, so that a pause of the whole process is not blamed on the camera.
func (l *loop) overdue(now time.Time) bool {
	const fairChance = 4
	return !l.shut && !l.options.Replay && now.Sub(l.awaited) > cameraGrace && l.turns-l.frameTurn > fairChance
}

func (l *loop) process(frame *sensor.Frame) error {
	l.rate.count(frame.Time)
	var changes presence.Changes
	if frame.Sight == sensor.OK {
		faces, err := l.scanner.Scan(frame, l.tracker.Focus(frame.Time))
		if err != nil {
			return err
		}
		l.view = presence.View{Time: frame.Time, Size: frame.Size, Faces: faces, Image: frame.Image, Scale: frame.Scale}
		changes = l.tracker.Observe(&l.view)
	} else {
		changes = l.tracker.Blind(frame.Time, presence.Camera)
	}
	l.noteSight(frame.Sight)
	l.publish(changes)
	if arrived(changes) {
		l.broker.Snapshot(frame.Image)
	}
	l.page.Show(frame.Image, l.tracker.State())
	if l.options.OnFrame != nil {
		l.options.OnFrame(frame, l.tracker.State(), changes.Events)
	}
	return nil
}

// noteSight logs the changes of what a working camera shows.
func (l *loop) noteSight(sight sensor.Sight) {
	switch {
	case l.online && sight == l.sight:
		return
	case sight == sensor.OK:
		l.reporter.log(slog.LevelInfo, "watching")
	default:
		l.reporter.log(slog.LevelWarn, "cannot see", slog.String("picture", sight.String()))
	}
	l.online, l.lost, l.sight = true, false, sight
}

// goBlind ends the visits when frames stop.
func (l *loop) goBlind(reason presence.Reason) {
	now := time.Now()
	if l.options.Replay {
		now = l.tracker.State().Time
	}
	l.online, l.rate = false, frameRate{}
	l.publish(l.tracker.Blind(now, reason))
}

// stop leaves the outputs saying "cannot see", and releases the pins.
func (l *loop) stop() {
	l.mu.Lock()
	l.shut, l.ended = true, true
	l.goBlind(presence.Shutdown)
	l.mu.Unlock()
	l.panel.Close()
}

func (l *loop) trackerOptions(c config.Config) presence.Options {
	return presence.Options{Presence: c.Presence, Threshold: c.Detector.Threshold, Zones: c.Zones, Masks: c.Masks, Device: c.ID, Run: l.runName}
}

// frameRate measures frames a second over successive windows.
type frameRate struct {
	perSecond float64
	since     time.Time
	frames    int
}

func (r *frameRate) count(at time.Time) {
	if r.since.IsZero() {
		r.since = at
		return
	}
	r.frames++
	if window := at.Sub(r.since); window >= rateWindow {
		*r = frameRate{perSecond: float64(r.frames) / window.Seconds(), since: at}
	}
}

// signal leaves one token in a channel of capacity one.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
