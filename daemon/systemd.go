package daemon

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	systemd "github.com/coreos/go-systemd/v22/daemon"

	"snowface/daemon/web"
	"snowface/sensor"
)

const statusEvery = time.Second

// notifySystemd keeps the status line fresh, and feeds the watchdog for as long
// as the frame loop turns, which it also does while the camera is missing.
func (d *Daemon) notifySystemd(ctx context.Context) {
	notify := func(message string) bool {
		sent, _ := systemd.SdNotify(false, message) // systemd acts on a message that does not come
		return sent
	}
	shown := "Starting"
	if !notify(systemd.SdNotifyReady + "\nSTATUS=" + shown) {
		return
	}
	defer notify(systemd.SdNotifyStopping + "\nSTATUS=Stopping")
	deadline, _ := systemd.SdWatchdogEnabled(false) // 0 if there is no watchdog
	ticker := time.NewTicker(min(cmp.Or(deadline/4, statusEvery), statusEvery))
	defer ticker.Stop()
	var fedTurns uint64
	var fed time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		d.loop.mu.Lock()
		turns, visitors := d.loop.turns, d.loop.tracker.State().Count
		d.loop.mu.Unlock()
		if deadline > 0 && turns != fedTurns && time.Since(fed) >= deadline/8 && notify(systemd.SdNotifyWatchdog) {
			fedTurns, fed = turns, time.Now()
		}
		if line := statusLine(d.Status(), visitors); line != shown && notify("STATUS="+line) {
			shown = line
		}
	}
}

// statusLine starts with "Watching" exactly when frames flow, which deployment relies on.
func statusLine(s web.Status, visitors int) string {
	var line string
	switch camera := s.Camera; {
	case camera.Privacy:
		line = "Privacy is on: the camera is shut"
	case !camera.Online:
		line = "Cannot see: " + cmp.Or(camera.Problem, "waiting for the camera")
	case camera.Picture != sensor.OK.String():
		line = fmt.Sprintf("Watching %s, but cannot see: the picture is %s", camera.Source, camera.Picture)
	default:
		line = fmt.Sprintf("Watching %s: %d in view", camera.Source, visitors)
	}
	if s.Broker.Problem != "" {
		line += "; MQTT: " + s.Broker.Problem
	}
	for _, pin := range s.Pins {
		if pin.Problem != "" {
			line += "; " + pin.Name + ": " + pin.Problem
		}
	}
	for _, problem := range s.Problems {
		line += "; " + problem
	}
	return strings.ReplaceAll(line, "\n", " ") // a new line would start another message
}
