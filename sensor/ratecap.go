package sensor

import "time"

// rateCap thins frames to one an interval, on average.
type rateCap struct {
	interval time.Duration
	due      time.Duration
}

// admits reports whether to keep the frame at the given time, which must
// count from zero or later. A frame may come a little early, so that jitter
// costs nothing from a camera that already runs at the cap.
func (r *rateCap) admits(at time.Duration) bool {
	if r.interval == 0 {
		return true
	}
	if at < r.due-r.interval*2/5 {
		return false
	}
	r.due = max(r.due, at-r.interval/2) + r.interval
	return true
}
