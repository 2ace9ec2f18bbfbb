package hw

import (
	"context"
	"log/slog"
	"slices"
	"time"
)

// retryEvery is how often a line that failed is claimed again.
const retryEvery = 2 * time.Second

// board holds the lines. Only the panel's goroutine uses it.
type board struct {
	Options
	state    State
	arrivals []string
	outputs  []*output
	button   *button // nil: none
	presses  chan<- struct{}
}

// claim tracks the attempts to get one line.
type claim struct {
	err     error
	retryAt time.Time
}

// settle notes an attempt's result, and logs it if it differs from the last.
func (c *claim) settle(log *slog.Logger, w Wire, now time.Time, err error) {
	switch {
	case err != nil && (c.err == nil || c.err.Error() != err.Error()):
		log.Error("cannot use pin; will keep trying", "pin", w.String(), "error", err)
	case err == nil && c.err != nil:
		log.Info("pin works now", "pin", w.String())
	}
	c.err, c.retryAt = err, now.Add(retryEvery)
}

type output struct {
	indicator
	claim
	line   Line // nil until claimed
	ours   bool // it has been claimed, if only once
	driven bool // the line is active
}

// release leaves the line inactive, since a Pi keeps driving a released one.
func (o *output) release(log *slog.Logger) {
	if o.line == nil {
		return
	}
	if err := o.line.Set(false); err != nil && o.err == nil {
		log.Error("cannot switch pin off", "pin", o.String(), "error", err)
	}
	o.line.Close()
	o.line, o.driven = nil, false
}

func (b *board) configure(config Config) {
	old := b.outputs
	b.outputs = nil
	for _, settings := range config.Outputs {
		o := &output{}
		if i := slices.IndexFunc(old, func(o *output) bool { return o.Wire == settings.Wire }); i >= 0 {
			o = old[i]
			old = slices.Delete(old, i, i+1)
		}
		o.Output = settings
		b.outputs = append(b.outputs, o)
	}
	for _, o := range old {
		o.release(b.Log)
	}
	if b.button != nil && (config.Button == nil || *config.Button != b.button.wire) {
		b.button.release()
		b.button = nil
	}
	if b.button == nil && config.Button != nil {
		b.button = &button{wire: *config.Button}
	}
	b.noteOutputs()
}

// noteOutputs leaves out lines that were never ours: they are not ours to switch off.
func (b *board) noteOutputs() {
	wires := []Wire{}
	for _, o := range b.outputs {
		if o.ours {
			wires = append(wires, o.Wire)
		}
	}
	if err := record(b.Record, wires); err != nil {
		b.Log.Warn("cannot note the pins for pins-off", "error", err)
	}
}

// step drives every line, and returns how long it can wait if nothing happens.
func (b *board) step(now time.Time) time.Duration {
	wait := never
	for _, o := range b.outputs {
		wait = min(wait, b.drive(o, now))
		if o.line == nil {
			wait = min(wait, o.retryAt.Sub(now))
		}
	}
	if button := b.button; button != nil && button.input == nil {
		if !now.Before(button.retryAt) {
			button.settle(b.Log, button.wire, now, button.watch(b.Driver, b.presses))
		}
		wait = min(wait, button.retryAt.Sub(now))
	}
	return wait
}

func (b *board) drive(o *output, now time.Time) time.Duration {
	if o.line == nil && !now.Before(o.retryAt) {
		var err error
		o.line, err = b.Driver.Output(o.Wire)
		o.settle(b.Log, o.Wire, now, err)
		if err == nil && !o.ours {
			o.ours = true
			b.noteOutputs()
		}
	}
	wasExpired := o.expired
	wait := o.step(now, b.state, slices.Contains(b.arrivals, o.Zone))
	if o.line == nil || o.active == o.driven {
		return wait
	}
	if err := o.line.Set(o.active); err != nil {
		o.settle(b.Log, o.Wire, now, err)
		o.release(b.Log) // claiming it again starts from inactive
		return wait
	}
	o.driven = o.active
	switch {
	case o.Follow == Health:
	case o.expired && !wasExpired:
		b.Log.Info("pin switched off: on for too long", "pin", o.String(), "longest_on", o.LongestOn)
	case b.Log.Enabled(context.Background(), slog.LevelDebug): // its arguments would allocate
		b.Log.Debug("pin changed", "pin", o.String(), "active", o.active)
	}
	return wait
}

func (b *board) close() {
	for _, o := range b.outputs {
		o.release(b.Log)
	}
	if b.button != nil {
		b.button.release()
	}
}
