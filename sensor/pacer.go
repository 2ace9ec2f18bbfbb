package sensor

import (
	"context"
	"time"
)

// pacer sleeps again and again without allocating.
type pacer struct{ timer *time.Timer }

func (p *pacer) until(ctx context.Context, due time.Time) error {
	wait := time.Until(due)
	switch {
	case wait <= 0:
		return nil
	case p.timer == nil:
		p.timer = time.NewTimer(wait)
	default:
		p.timer.Reset(wait)
	}
	select {
	case <-p.timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
