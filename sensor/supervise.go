package sensor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"time"
)

const (
	defaultStall = 3 * time.Second
	// A camera powers up, or a decoder waits for a key frame.
	startingStalls = 5

	firstRetry = 100 * time.Millisecond
	// Frames should flow within 5 s of a server's return, and most of that may
	// go in waiting for a key frame.
	lastRetry = time.Second
	// A connection that lasted this long starts the back-off afresh.
	steadyAfter = 10 * time.Second
	// How long the log remembers what it has said.
	logMemory = time.Hour
)

// finalError ends a Camera's attempts, for an input that cannot be reopened.
type finalError struct{ error }

func (e finalError) Unwrap() error { return e.error }

// costlyError asks for a longer pause than the back-off gives.
type costlyError struct {
	error
	pause time.Duration
}

func (e costlyError) Unwrap() error { return e.error }

// supervise opens the Source again and again until ctx or a recording ends.
func (c *Camera) supervise(ctx context.Context) {
	journal := journal{log: c.log}
	var pause pacer
	retry := firstRetry
	for {
		s := session{Camera: c, journal: &journal, began: time.Now()}
		err := s.run(ctx)
		if ctx.Err() != nil {
			return
		}
		over := s.info.Recorded && errors.Is(err, io.EOF)
		if over && s.pictures == 0 {
			over, err = false, s.empty()
		}
		_, final := errors.AsType[finalError](err)
		unplayable := c.recording && (s.pictures == 0 || !interrupted(err))
		if final || c.options.Replay || (over || unplayable) && !c.options.Loop {
			c.finish(err)
			return
		}
		if over {
			// The last frame of a lap is shown for as long as the others.
			if pause.until(ctx, time.Now().Add(max(c.options.interval(), defaultFrameTime))) != nil {
				return
			}
			continue
		}

		c.fail(err)
		failed := time.Now()
		// systemd stops our children along with us, which is nothing to log.
		if pause.until(ctx, failed.Add(firstRetry)) != nil {
			return
		}
		journal.failed(err)
		if s.pictures > 0 && time.Since(s.began) > steadyAfter {
			retry = firstRetry
		}
		costly, _ := errors.AsType[costlyError](err)
		if pause.until(ctx, failed.Add(max(retry, costly.pause))) != nil {
			return
		}
		retry = min(2*retry, lastRetry)
		c.mu.Lock()
		c.status.Reopens++
		c.mu.Unlock()
	}
}

// interrupted tells a decoder that hung or was killed from a file that is bad.
func interrupted(err error) bool {
	const killed, ffmpegSignalled = -1, 255
	exit, exited := errors.AsType[*exec.ExitError](err)
	return errors.Is(err, ErrStalled) || exited && (exit.ExitCode() == killed || exit.ExitCode() == ffmpegSignalled)
}

func (c *Camera) fail(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.status.Online, c.status.Err = false, err
}

func (c *Camera) finish(err error) {
	if errors.Is(err, io.EOF) {
		err = io.EOF
	}
	c.mu.Lock()
	c.status.Online, c.status.Err, c.end = false, err, err
	c.mu.Unlock()
	signal(c.ready)
}

// session is one connection, from opening to failure.
type session struct {
	*Camera
	journal  *journal
	began    time.Time
	info     Info
	pictures int64

	watchdog *time.Timer // ends the session if it fires
	pacer    pacer
	epoch    time.Time // when a recording's position was zero
	readable time.Time // when the taker last had no complaint
	skipped  error     // why the last picture was unreadable, if it was
}

func (s *session) run(parent context.Context) error {
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	stall := cmp.Or(s.options.Stall, defaultStall)
	s.watchdog = time.AfterFunc(startingStalls*stall, func() { cancel(ErrStalled) })
	defer s.watchdog.Stop()

	source, err := s.open(ctx)
	if err == nil {
		s.info = source.Info()
		err = s.pump(ctx, source, stall)
		_ = source.Close() // the first error is the one to tell
	}
	switch {
	case !errors.Is(context.Cause(ctx), ErrStalled):
		return err
	case s.skipped != nil:
		return s.gibberish(s.skipped)
	}
	return fmt.Errorf("%w: %s sends no frames; check its cable, power or network", ErrStalled, s.name())
}

func (s *session) name() string { return cmp.Or(s.info.Name, s.Status().Name) }

// pump hands pictures over until the Source fails.
func (s *session) pump(ctx context.Context, source Source, stall time.Duration) error {
	var limit rateCap
	if !s.info.Capped {
		limit.interval = s.options.interval()
	}
	for asked := time.Now(); ctx.Err() == nil; {
		p := &s.filling.Picture
		err := source.Read(p)
		if err == nil {
			err = vet(p)
		}
		if errors.Is(err, ErrCorrupt) {
			s.skipped = err
			s.skip(err)
			continue
		}
		if err != nil {
			return err
		}
		s.watchdog.Stop()
		s.skipped = nil
		s.pictures++
		now := time.Now()
		at := p.Position
		if !s.info.Recorded {
			at = now.Sub(s.began)
		}
		if limit.admits(at) {
			if err := s.deliver(ctx, now); err != nil {
				return err
			}
		}
		if err := s.checkUseful(now, stall); err != nil {
			return err
		}
		// A slow camera is not a stalled one, and a camera's rate is known
		// only from its second picture on.
		patience := max(stall, 3*s.options.interval(), min(3*now.Sub(asked), startingStalls*stall))
		if s.pictures == 1 || s.options.Replay {
			patience = max(patience, startingStalls*stall)
		}
		s.watchdog.Reset(patience)
		asked = time.Now()
	}
	return ctx.Err()
}

// checkUseful ends a live connection whose pictures come, but are of no use.
func (s *session) checkUseful(now time.Time, stall time.Duration) error {
	const fairTrial = 3 // pictures
	sight, unreadable := s.verdict()
	if unreadable == nil || s.pictures <= fairTrial {
		s.readable = now
	}
	switch {
	case s.info.Recorded:
	case now.Sub(s.readable) > stall:
		return s.gibberish(unreadable)
	case sight == Frozen && now.Sub(s.began) > frozenAfter:
		return fmt.Errorf("%w: %s repeats one picture; restart it", ErrStalled, s.name())
	}
	return nil
}

func (s *session) empty() error {
	if s.skipped != nil {
		return fmt.Errorf("%s holds no readable frame: %w", s.name(), s.skipped)
	}
	return fmt.Errorf("%s holds no frame", s.name())
}

func (s *session) gibberish(cause error) error {
	return fmt.Errorf("%w: %s sends nothing readable: %w", ErrStalled, s.name(), cause)
}

// deliver stamps the picture just read, and publishes it when it is due.
func (s *session) deliver(ctx context.Context, now time.Time) error {
	d := s.filling
	d.info = s.info
	if s.epoch.IsZero() {
		s.epoch = now.Add(-d.Position)
		s.journal.opened(s.info.Name)
	}
	switch due := s.epoch.Add(d.Position); {
	case s.options.Replay:
		d.Captured = due
	case s.info.Recorded && due.After(now):
		if err := s.pacer.until(ctx, due); err != nil {
			return err
		}
		d.Captured = due
	case d.Captured.IsZero():
		d.Captured = now
	}
	return s.publish(ctx)
}
