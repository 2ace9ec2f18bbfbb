package daemon

import (
	"errors"
	"fmt"
	"time"

	"snowface/daemon/presence"
	"snowface/daemon/state"
)

// flipSwitch obeys the MQTT privacy switch.
func (d *Daemon) flipSwitch(enabled bool) {
	switch {
	case !enabled:
		wanted := d.privacy
		wanted.Switch = true
		d.setPrivacy(wanted, "mqtt")
	case d.heldByButton():
		d.complain(buttonProblem, errors.New("MQTT asked to open the camera, but only the button can"))
	default:
		d.setPrivacy(state.Privacy{}, "mqtt")
	}
}

// pressButton never opens a camera that the button has not shut: whoever
// presses it may not know that MQTT got there first.
func (d *Daemon) pressButton() {
	wanted := d.privacy
	wanted.Button = true
	if d.heldByButton() {
		wanted = state.Privacy{}
	}
	d.complain(buttonProblem, nil)
	d.setPrivacy(wanted, "button")
}

// heldByButton is false with no button configured, or nothing could open the camera again.
func (d *Daemon) heldByButton() bool {
	return d.fromFile.Button.Pin != "" && (d.privacy.Button || d.privacy.Unknown)
}

// setPrivacy shuts the camera before it saves, and opens it only after.
func (d *Daemon) setPrivacy(wanted state.Privacy, by string) {
	if wanted == d.privacy {
		return
	}
	d.privacy = wanted
	d.log.Info("privacy switched", "on", wanted.Shut(), "by", by)
	d.enforcePrivacy()
	if d.save(d.overrides) == nil { // or it is tried again
		d.enforcePrivacy()
	}
}

// enforcePrivacy keeps the camera closed if either the last request or the disk says so.
func (d *Daemon) enforcePrivacy() {
	l := &d.loop
	var damage error
	if d.privacy.Unknown {
		damage = fmt.Errorf("the camera stays shut because the state file was damaged: press the privacy button or, if there is none, "+
			"turn the MQTT switch on; or delete %s and restart", d.file.Path())
	}
	d.complain(damageProblem, damage)

	shut := d.privacy.Shut() || d.onDisk.Privacy.Shut()
	if l.setShut(shut, !d.onDisk.Privacy.Shut()) {
		l.camera.Stop()
	} else {
		l.camera.Start()
	}
}

// setShut reports whether the camera must be closed.
func (l *loop) setShut(shut, enabled bool) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ended {
		return true
	}
	was := l.shut
	l.shut, l.enabled = shut, enabled
	if shut != was {
		l.awaited, l.lost = time.Now(), false
	}
	if shut {
		l.goBlind(presence.Privacy)
	} else {
		l.publish(presence.Changes{})
	}
	return shut
}
