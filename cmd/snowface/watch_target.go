package main

import (
	"context"
	"encoding/json"
	"io"
	"math"
	"time"

	"snowface/daemon/presence"
	"snowface/daemon/web"
)

// targetBacklog rides out a hiccup of the reader, and lets no real lag build up.
const targetBacklog = 4

// target is a line of watch --json.
type target struct {
	Time   string     `json:"time,omitempty"`
	Age    float64    `json:"age_ms,omitzero"`
	Lost   bool       `json:"lost"`
	Reason lossReason `json:"reason,omitempty"`
	Track  int        `json:"track,omitzero"`
	// Set unless the target is lost.
	CentreX *float64 `json:"cx,omitempty"`
	CentreY *float64 `json:"cy,omitempty"`
	Size    *float64 `json:"size,omitempty"`
}

type lossReason string

const (
	lostNobody lossReason = "nobody"
	lostHidden lossReason = "hidden" // the visit is open, so the face may be back
	lostCamera lossReason = "camera"
	lostDaemon lossReason = "daemon"
)

// stickyTarget keeps to the given track for as long as its visit lasts, and
// only then picks the largest face in view.
func stickyTarget(frame web.Frame, track int) target {
	if !frame.Seeing {
		return target{Lost: true, Reason: lostCamera}
	}
	var chosen *presence.Track
	for i := range frame.Tracks {
		candidate := &frame.Tracks[i]
		if candidate.ID == track {
			chosen = candidate
			break
		}
		if candidate.Visible && (chosen == nil || candidate.Size > chosen.Size) {
			chosen = candidate
		}
	}
	t := target{Time: frame.Time, Age: frame.Age}
	switch {
	case chosen == nil:
		t.Lost, t.Reason = true, lostNobody
	case !chosen.Visible:
		t.Lost, t.Reason, t.Track = true, lostHidden, chosen.ID
	default:
		t.Track, t.CentreX, t.CentreY, t.Size = chosen.ID, &chosen.CentreX, &chosen.CentreY, &chosen.Size
	}
	return t
}

type receivedTarget struct {
	target
	at time.Time
}

// targetPrinter prints on a goroutine of its own, so that a slow reader loses
// old targets and delays no command.
type targetPrinter struct {
	queue chan receivedTarget
	last  target
}

func newTargetPrinter() *targetPrinter {
	return &targetPrinter{queue: make(chan receivedTarget, targetBacklog)}
}

func (p *targetPrinter) frame(frame web.Frame) { p.send(stickyTarget(frame, p.last.Track)) }

func (p *targetPrinter) daemonGone() {
	if p.last.Reason != lostDaemon {
		p.send(target{Lost: true, Reason: lostDaemon})
	}
}

func (p *targetPrinter) send(t target) {
	p.last = t
	sendDroppingOldest(p.queue, receivedTarget{t, time.Now()})
}

func (p *targetPrinter) print(ctx context.Context, out io.Writer) error {
	encoder := json.NewEncoder(out)
	for {
		select {
		case <-ctx.Done():
			return nil
		case t := <-p.queue:
			if t.Time != "" {
				t.Age = math.Ceil(10*(t.Age+1000*time.Since(t.at).Seconds())) / 10
			}
			if err := encoder.Encode(t.target); err != nil {
				return err
			}
		}
	}
}
