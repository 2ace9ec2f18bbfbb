package daemon

import (
	"context"
	"fmt"
	"time"

	"snowface/daemon/presence"
	"snowface/daemon/state"
	"snowface/daemon/web"
)

// Totals are saved as they change until saveBurst writes are used up, and then
// once every saveEvery, to spare the SD card.
const (
	saveBurst  = 5
	saveEvery  = 2 * time.Minute
	dwellEvery = 10 * time.Minute // for the dwell of a visit that goes on and on
	retryEvery = 2 * time.Second
)

// progress changes whenever the tracker has something new to save.
type progress struct {
	totals    presence.Totals
	portraits int
	visitors  int
}

func (l *loop) progress() progress {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.progressLocked()
}

func (l *loop) progressLocked() progress {
	room := l.tracker.State()
	return progress{room.Totals, l.tracker.PortraitsLearnt(), room.Count}
}

// obey takes commands and saves the state until ctx ends.
func (d *Daemon) obey(ctx context.Context) {
	ticker := time.NewTicker(retryEvery)
	defer ticker.Stop()
	d.withControl(func() {
		if err := d.file.Reserve(); err != nil {
			d.complainOfSave(err)
		}
		d.saveIfDue()
	})
	for {
		select {
		case <-ctx.Done():
			return
		case enabled := <-d.loop.broker.EnabledCommands():
			d.withControl(func() { d.flipSwitch(enabled) })
		case <-d.loop.panel.Presses():
			d.withControl(d.pressButton)
		case threshold := <-d.loop.broker.ThresholdCommands():
			_ = d.Apply(web.Change{Threshold: &threshold}) // it is in range, and a failed save is logged
		case <-d.loop.eventful:
			d.withControl(d.saveIfDue)
		case <-ticker.C:
			d.withControl(d.saveIfDue)
		}
	}
}

func (d *Daemon) withControl(do func()) {
	d.control.Lock()
	defer d.control.Unlock()
	do()
}

// unsaved reports whether the disk lags behind something that a person asked for.
func (d *Daemon) unsaved() bool {
	return d.privacy != d.onDisk.Privacy || d.overrides != d.onDisk.Overrides
}

func (d *Daemon) saveIfDue() {
	now := d.loop.progress()
	counted := now != d.savedMark || now.visitors > 0 && time.Since(d.savedAt) > dwellEvery
	if (d.unsaved() || counted && d.saves.Allow()) && d.save(d.overrides) == nil {
		d.enforcePrivacy()
	}
}

func (d *Daemon) save(overrides state.Overrides) error {
	l := &d.loop
	l.mu.Lock()
	saved, mark := state.Saved{Privacy: d.privacy, Overrides: overrides, Memory: l.tracker.Memory()}, l.progressLocked()
	l.mu.Unlock()
	if err := d.file.Save(saved); err != nil {
		d.complainOfSave(err)
		return err
	}
	if l.setProblem(saveProblem, "") {
		d.log.Info("the state can be saved again")
	}
	d.onDisk, d.savedMark, d.savedAt = saved, mark, time.Now()
	return nil
}

func (d *Daemon) complainOfSave(err error) {
	d.complain(saveProblem, fmt.Errorf("cannot save the state: %w", err))
}
