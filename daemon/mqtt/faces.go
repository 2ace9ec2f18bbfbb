package mqtt

import (
	"time"

	"snowface/daemon/presence"
)

// faceFeed picks the frames for the faces topic, and holds the newest of them.
type faceFeed struct {
	frame   presence.State
	waiting bool
	due     time.Time // on the frames' own clock
}

// facesPayload is the payload of the faces topic.
type facesPayload struct {
	Time   string           `json:"time"`
	Width  int              `json:"width"`
	Height int              `json:"height"`
	Faces  []presence.Track `json:"faces"`
}

// offer reports whether the frame is to be published.
func (f *faceFeed) offer(room *presence.State, seeing bool, perSecond float64) bool {
	if !seeing || len(room.Tracks) == 0 || perSecond <= 0 {
		if len(f.frame.Tracks) == 0 {
			return false
		}
		if room.Time.After(f.frame.Time) {
			f.frame.Time = room.Time
		}
		f.frame.Tracks, f.due, f.waiting = f.frame.Tracks[:0], time.Time{}, true
		return true
	}
	interval := time.Duration(float64(time.Second) / max(perSecond, 1e-6))
	early := f.due.Sub(room.Time) > interval/4 // frames jitter
	if room.Time.Equal(f.frame.Time) || room.Time.After(f.frame.Time) && early {
		return false
	}
	// Counting from the last due time keeps the rate when frames fall between beats.
	if room.Time.Sub(f.due).Abs() > interval {
		f.due = room.Time
	}
	f.due = f.due.Add(interval)
	f.frame.CopyFrom(room)
	f.waiting = true
	return true
}

// take returns nil if no frame is waiting.
func (f *faceFeed) take() *facesPayload {
	if !f.waiting {
		return nil
	}
	f.waiting = false
	return &facesPayload{
		Time:  f.frame.Time.UTC().Format(presence.TimeLayout),
		Width: f.frame.Frame.X, Height: f.frame.Frame.Y,
		Faces: append([]presence.Track{}, f.frame.Tracks...),
	}
}
