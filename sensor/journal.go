package sensor

import (
	"log/slog"
	"time"
)

// journal logs a Camera's changes of health, without repeating itself when the
// same failure comes every second for months.
type journal struct {
	log    *slog.Logger
	said   map[string]bool // failures since the last clearing
	since  time.Time
	online bool // as far as the log has told
}

func (j *journal) opened(name string) {
	if !j.online {
		j.log.Info("camera open", "source", name)
	}
	j.online = true
}

func (j *journal) failed(err error) {
	const mostCauses = 8 // some errors differ every time, by a port number
	if j.said == nil || j.online && time.Since(j.since) > logMemory {
		j.said, j.since = map[string]bool{}, time.Now()
	}
	text := err.Error()
	if j.said[text] || len(j.said) >= mostCauses {
		return
	}
	j.said[text], j.online = true, false
	j.log.Warn("camera failed; trying again", "error", text)
}
