package daemon

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	"snowface/daemon/config"
	"snowface/daemon/presence"
)

const (
	backlog    = 1024 // lines that may wait for a slow reader
	flushLimit = 2 * time.Second
)

func newLogger(settings config.Log, level slog.Leveler) *slog.Logger {
	options := &slog.HandlerOptions{Level: level}
	if settings.Format == config.LogJSON {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}

// reporter writes the frame loop's log lines and events, so that a full pipe cannot stall it.
type reporter struct {
	logger       *slog.Logger
	events       io.Writer
	logs, prints *outbox
	broken       chan struct{} // closed when events can no longer be written
	err          error         // why; read only after that
}

// newReporter makes callers wait instead of losing lines if lossless is set.
func newReporter(log *slog.Logger, events io.Writer, lossless bool) *reporter {
	return &reporter{
		logger: log, events: events, broken: make(chan struct{}),
		logs: newOutbox("the log", log, lossless), prints: newOutbox("standard output", log, lossless),
	}
}

func (r *reporter) log(level slog.Level, message string, attrs ...slog.Attr) {
	r.logs.post(func() { r.logger.LogAttrs(context.Background(), level, message, attrs...) })
}

func (r *reporter) event(e presence.Event) {
	attrs := []slog.Attr{slog.Int("track", e.Track), slog.String("visit", e.Visit)}
	if e.Type == presence.Left {
		attrs = append(attrs, slog.Duration("duration", e.Duration.Round(time.Millisecond)), slog.String("reason", string(e.Reason)))
	} else {
		attrs = append(attrs, slog.Int("size", e.Face.W), slog.Float64("score", e.Face.Score))
	}
	r.log(slog.LevelInfo, string(e.Type), attrs...)
	if r.events != nil {
		r.prints.post(func() { r.print(e) })
	}
}

func (r *reporter) print(e presence.Event) {
	if r.err != nil {
		return
	}
	if err := json.NewEncoder(r.events).Encode(e); err != nil {
		r.err = fmt.Errorf("printing an event: %w", err)
		close(r.broken)
	}
}

func (r *reporter) close() error {
	r.prints.close()
	r.logs.close()
	select {
	case <-r.broken:
		return r.err
	default:
		return nil
	}
}

// outbox does writes in order on a goroutine of its own.
type outbox struct {
	name     string
	log      *slog.Logger
	lossless bool
	writes   chan func()
	done     chan struct{}
	lost     atomic.Int64 // since that was last logged
}

func newOutbox(name string, log *slog.Logger, lossless bool) *outbox {
	o := &outbox{name: name, log: log, lossless: lossless, writes: make(chan func(), backlog), done: make(chan struct{})}
	go func() {
		defer close(o.done)
		for write := range o.writes {
			write()
			if len(o.writes) == 0 {
				o.admitLoss(0)
			}
		}
	}()
	return o
}

func (o *outbox) post(write func()) {
	if o.lossless {
		o.writes <- write
		return
	}
	select {
	case o.writes <- write:
	default:
		o.lost.Add(1)
	}
}

func (o *outbox) admitLoss(more int) {
	if lost := o.lost.Swap(0) + int64(more); lost > 0 {
		o.log.Warn("lines were lost to a slow reader", "of", o.name, "lines", lost)
	}
}

func (o *outbox) close() {
	close(o.writes)
	var limit <-chan time.Time
	if !o.lossless {
		limit = time.After(flushLimit)
	}
	select {
	case <-o.done:
	case <-limit:
		o.admitLoss(len(o.writes) + 1)
	}
}
