package daemon

import (
	"errors"
	"fmt"
	"reflect"
	"time"

	"snowface/daemon/config"
	"snowface/daemon/mqtt"
	"snowface/daemon/presence"
	"snowface/daemon/scan"
	"snowface/daemon/state"
	"snowface/daemon/web"
	"snowface/model"
	"snowface/sensor"
)

var errStopped = errors.New("the daemon is stopping")

// plan is a change of settings with all that could fail already done.
type plan struct {
	settings  config.Config
	overrides state.Overrides
	camera    *sensor.Camera // nil: keep the one there is
	scanner   *scan.Scanner  // likewise
}

// Reload puts new settings in force, and touches only the parts that they
// change. If load or the settings fail, the old ones stay.
func (d *Daemon) Reload(load func() (config.Config, error)) error {
	d.control.Lock()
	defer d.control.Unlock()
	if d.stopped {
		return errStopped
	}
	err := d.reload(load)
	if err != nil {
		err = fmt.Errorf("reload refused, so the old settings stay: %w", err)
		d.loop.setProblem(reloadProblem, "") // each refusal is an answer to a person, and is logged
	}
	d.complain(reloadProblem, err)
	return err
}

func (d *Daemon) reload(load func() (config.Config, error)) error {
	file, err := load()
	if err != nil {
		return err
	}
	if d.options.Replay {
		file.Web = config.Web{}
	}
	if old := d.fromFile; file.ID != old.ID || file.Log.Format != old.Log.Format {
		d.log.Warn("a new id or log.format needs a restart")
		file.ID, file.Log.Format = old.ID, old.Log.Format
	}
	next, err := d.prepare(file, d.overrides)
	if err != nil {
		return err
	}
	d.fromFile, d.overrides = file, next.overrides
	d.install(next)
	d.log.Info("settings reloaded")
	return nil
}

// Apply checks a change made at run time, saves it and puts it in force, or does none of these.
func (d *Daemon) Apply(change web.Change) error {
	d.control.Lock()
	defer d.control.Unlock()
	if d.stopped {
		return errStopped
	}
	o, file := d.overrides, d.fromFile
	o = state.Overrides{
		Threshold: o.Threshold.Set(change.Threshold, file.Detector.Threshold),
		Rotation:  o.Rotation.Set(change.Rotation, file.Camera.Rotation),
		Zones:     o.Zones.Set(change.Zones, file.Zones),
		Masks:     o.Masks.Set(change.Masks, file.Masks),
	}
	if reflect.DeepEqual(o, d.overrides) {
		return nil
	}
	wanted, _ := o.Apply(file)
	if change.Zones != nil {
		wanted.Zones = *change.Zones // so that removing a zone which a pin follows is refused
	}
	if err := wanted.Validate(); err != nil {
		return err
	}
	next, err := d.planFor(wanted, o)
	if err != nil {
		return err
	}
	if err := d.save(o); err != nil {
		return fmt.Errorf("%w: %w", web.ErrNotSaved, err)
	}
	d.overrides = o
	d.install(next)
	d.log.Info("settings changed at run time", "overridden", o.Keys(), "threshold", wanted.Detector.Threshold)
	return nil
}

// prepare plans for a file that has just been read.
func (d *Daemon) prepare(file config.Config, overrides state.Overrides) (plan, error) {
	if err := file.Validate(); err != nil {
		return plan{}, err
	}
	if err := web.Check(file.Web); err != nil {
		return plan{}, &config.Error{Err: err}
	}
	settings, overrides := overrides.Apply(file)
	if err := settings.Validate(); err != nil {
		d.log.Warn("dropping the values set at run time, which do not fit the file", "error", err)
		settings, overrides = file, state.Overrides{}
	}
	if keys := overrides.Keys(); keys != nil {
		d.log.Info("values set at run time win until they change in the file", "keys", keys)
	}
	next, err := d.planFor(settings, overrides)
	if err != nil {
		return plan{}, err
	}
	newDetector := d.options.Detector
	if newDetector == nil {
		// A model file is read again, since it may have been retrained.
		network, err := model.Load(settings.Detector.Model)
		if err != nil {
			return plan{}, &config.Error{Key: "detector.model", Err: err}
		}
		newDetector = scan.Using(network)
	}
	if d.loop.scanner == nil || settings.Detector.Model+d.loop.settings.Detector.Model != "" {
		next.scanner = scan.New(newDetector, scanOptions(settings))
	}
	return next, nil
}

// planFor makes another camera if the settings need one. It opens nothing.
func (d *Daemon) planFor(settings config.Config, overrides state.Overrides) (next plan, err error) {
	next = plan{settings: settings, overrides: overrides}
	if d.loop.camera != nil && settings.Camera == d.loop.settings.Camera {
		return next, nil
	}
	options := settings.Camera.Options()
	options.Replay = d.options.Replay
	if d.options.Source != nil {
		next.camera, err = sensor.NewWith(d.options.Source, options, d.log)
	} else {
		next.camera, err = sensor.New(options, d.log)
	}
	if err != nil {
		return plan{}, &config.Error{Key: "camera", Err: err}
	}
	return next, nil
}

// install carries out a plan. Each output compares its own settings.
func (d *Daemon) install(next plan) {
	l, settings := &d.loop, next.settings
	_ = d.logLevel.UnmarshalText([]byte(settings.Log.Level)) // checked when the file was read
	if next.camera != nil && l.camera != nil {
		l.camera.Stop()
	}
	l.panel.Reconfigure(settings.Hardware())
	l.broker.Reconfigure(d.brokerConfig(settings))
	l.adopt(next)
	d.enforcePrivacy()
	if err := l.page.Listen(settings.Web); err != nil {
		d.log.Error("the page keeps its old settings", "error", err)
	}
}

// adopt switches the loop over between two frames.
func (l *loop) adopt(next plan) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.settings = next.settings
	l.tracker.Configure(l.trackerOptions(next.settings))
	if next.scanner != nil {
		if l.scanner != nil {
			l.scanner.Close()
		}
		l.scanner = next.scanner
	}
	l.scanner.Configure(scanOptions(next.settings))
	if next.camera != nil {
		if l.camera != nil {
			l.earlier = l.cameraStatus()
			l.goBlind(presence.Camera)
		}
		l.camera, l.awaited, l.lost = next.camera, time.Now(), false
		signal(l.swapped)
	}
	l.camera.SetMinFace(next.settings.Detector.MinFace)
}

func scanOptions(c config.Config) scan.Options {
	c.Detector.Threshold = presence.KeepThreshold(c.Detector.Threshold)
	return scan.Options{Detector: c.Detector, Masks: c.Masks}
}

func (d *Daemon) brokerConfig(c config.Config) mqtt.Config {
	return mqtt.Config{MQTT: c.MQTT, ID: c.ID, Version: d.options.Version}
}
