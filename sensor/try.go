package sensor

import (
	"context"
	"fmt"
	"log/slog"
	"time"
)

// Try opens o.Source once and returns its first frame with the Source's name,
// or the reason why it gives none. It is for checking a configuration.
func Try(ctx context.Context, o Options) (*Frame, string, error) {
	c, err := New(o, slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, "", err
	}
	c.Start()
	defer c.Stop()
	// Failures show in the Status only.
	check := time.NewTicker(20 * time.Millisecond)
	defer check.Stop()
	for {
		frame, err := c.Take()
		status := c.Status()
		switch {
		case frame != nil || err != nil:
			return frame, status.Name, err
		case status.Err != nil && len(c.ready) == 0:
			return nil, status.Name, status.Err
		}
		select {
		case <-c.ready:
		case <-check.C:
		case <-ctx.Done():
			return nil, status.Name, fmt.Errorf("%s gave no frame in time: %w", status.Name, ctx.Err())
		}
	}
}
