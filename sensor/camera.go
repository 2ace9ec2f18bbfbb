package sensor

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"
)

// Camera supervises a Source and holds its newest picture. Take and Next
// belong to one goroutine; the other methods may be called from any.
type Camera struct {
	options   Options
	open      Opener
	recording bool // if it will not play, waiting will not help
	log       *slog.Logger
	ready     chan struct{} // there may be something to take
	taken     chan struct{} // a replay may hand over its next picture

	switching sync.Mutex // held through Start and Stop
	stop      func()     // nil while stopped

	// Three pictures change places: one is being read, one waits, and one is
	// with the taker. So nothing is copied, and neither side blocks the other.
	filling, held *delivery
	developer     developer

	mu         sync.Mutex
	waiting    *delivery
	fresh      bool  // waiting has not been taken
	end        error // why no more pictures will come
	unreadable error // why the last picture taken gave no frame
	minFace    int
	status     Status
	corruptLog time.Time
}

// delivery is a picture on its way to the taker.
type delivery struct {
	Picture
	info Info
}

// Status is a Camera's health. The counters run on across Stop and Start.
type Status struct {
	Name    string // of the last Source opened; holds no secret
	Online  bool   // pictures are arriving
	Err     error  // why they are not, and what to do; holds no secret
	Sight   Sight  // of the last frame taken
	Frames  uint64 // taken
	Dropped uint64 // replaced by a newer one before they were taken
	Corrupt uint64 // skipped as unreadable
	Reopens uint64 // attempts after a failure
	// Age is the time from capture until the last frame was decoded and taken.
	Age time.Duration
}

// New returns a stopped Camera for o.Source. It fails only for bad options.
// Changes of health go to log.
func New(o Options, log *slog.Logger) (*Camera, error) {
	open, recording, err := o.resolve()
	if err != nil {
		return nil, err
	}
	c, err := NewWith(open, o, log)
	if err == nil {
		c.recording = recording
	}
	return c, err
}

// NewWith is New for a Source of the caller's own. It ignores o.Source.
func NewWith(open Opener, o Options, log *slog.Logger) (*Camera, error) {
	if err := o.validatePicture(); err != nil {
		return nil, err
	}
	return &Camera{
		options: o, open: open, log: log, minFace: o.MinFace,
		ready: make(chan struct{}, 1), taken: make(chan struct{}, 1),
		filling: new(delivery), waiting: new(delivery), held: new(delivery),
		developer: developer{orientation: o.orientation()},
		status:    Status{Name: Redact(o.Source)},
	}, nil
}

// Start opens the Source in the background and keeps it open until Stop. It
// does nothing to a Camera that is started.
func (c *Camera) Start() {
	c.switching.Lock()
	defer c.switching.Unlock()
	if c.stop != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { c.supervise(ctx) })
	c.stop = func() { cancel(); running.Wait() }
}

// Stop returns once the device is closed and any child process is gone. The
// waiting picture is thrown away. The Camera can be started again.
func (c *Camera) Stop() {
	c.switching.Lock()
	defer c.switching.Unlock()
	if c.stop == nil {
		return
	}
	c.stop()
	c.stop = nil
	c.mu.Lock()
	defer c.mu.Unlock()
	c.fresh, c.end = false, nil
	c.status.Online, c.status.Err = false, nil
}

// SetMinFace changes Options.MinFace without reopening the Source.
func (c *Camera) SetMinFace(pixels int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.minFace = pixels
}

// Status returns the Camera's health.
func (c *Camera) Status() Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.status
}

// Ready receives when Take may have something to return.
func (c *Camera) Ready() <-chan struct{} { return c.ready }

// Take returns the newest frame without waiting, or nil if there is no new
// one. The frame is valid until the next call, even one that returns nil.
//
// An error is final: io.EOF after the last frame of a recording, or the reason
// why a recording cannot be played. A camera's failures show in Status only.
func (c *Camera) Take() (*Frame, error) {
	c.mu.Lock()
	fresh, end, minFace := c.fresh, c.end, c.minFace
	if fresh {
		c.held, c.waiting, c.fresh = c.waiting, c.held, false
	}
	c.mu.Unlock()
	if !fresh {
		return nil, end
	}
	signal(c.taken)
	if end != nil {
		signal(c.ready)
	}
	frame, err := c.developer.develop(c.held, minFace)
	if err != nil {
		c.skip(err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.unreadable = err; frame == nil {
		return nil, nil
	}
	c.status.Frames++
	c.status.Sight = frame.Sight
	if !c.options.Replay {
		c.status.Age = time.Since(frame.Time)
	}
	return frame, nil
}

// Next is Take, but waits for a frame or for the end of ctx.
func (c *Camera) Next(ctx context.Context) (*Frame, error) {
	for {
		if frame, err := c.Take(); frame != nil || err != nil {
			return frame, err
		}
		select {
		case <-c.ready:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// publish makes the picture just read the waiting one.
func (c *Camera) publish(ctx context.Context) error {
	c.mu.Lock()
	for c.fresh && c.options.Replay {
		c.mu.Unlock()
		select {
		case <-c.taken:
		case <-ctx.Done():
			return ctx.Err()
		}
		c.mu.Lock()
	}
	if c.fresh {
		c.status.Dropped++
	}
	c.filling, c.waiting, c.fresh = c.waiting, c.filling, true
	if c.unreadable == nil {
		c.status.Online, c.status.Err, c.status.Name = true, nil, c.waiting.info.Name
	}
	c.mu.Unlock()
	signal(c.ready)
	return nil
}

// verdict returns what became of the last picture taken.
func (c *Camera) verdict() (sight Sight, unreadable error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.status.Sight, c.unreadable
}

// skip counts an unreadable picture, and logs one an hour at most.
func (c *Camera) skip(err error) {
	c.mu.Lock()
	c.status.Corrupt++
	total, quiet := c.status.Corrupt, time.Since(c.corruptLog) < time.Hour
	if !quiet {
		c.corruptLog = time.Now()
	}
	c.mu.Unlock()
	if !quiet {
		c.log.Warn("skipping unreadable frames", "total", total, "error", err)
	}
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func corrupt(cause error) error {
	if errors.Is(cause, ErrCorrupt) {
		return cause
	}
	return fmt.Errorf("%w: %w", ErrCorrupt, cause)
}
