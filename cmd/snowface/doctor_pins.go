package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"snowface/hw"
)

func (d *doctor) checkPins(context.Context) {
	d.section("Pins")
	hardware := d.settings.Hardware()
	for _, output := range hardware.Outputs {
		d.checkLine(output.Wire, "follows "+string(output.Follow))
		switch advice, serious := bootAdvice(d.root, output.Wire); {
		case serious:
			d.fail("%s", advice)
		case advice != "":
			d.warn("%s", advice)
		}
	}
	if hardware.Button != nil {
		d.checkLine(*hardware.Button, "the privacy button")
	} else if len(hardware.Outputs) == 0 {
		d.note("none are configured")
	}
}

func (d *doctor) checkLine(wire hw.Wire, role string) {
	if d.daemon != nil {
		for _, pin := range d.daemon.Pins {
			if pin.Name == wire.String() && pin.Problem != "" {
				d.fail("%v (%s): the daemon says: %s", wire, role, pin.Problem)
				return
			} else if pin.Name == wire.String() {
				d.ok("%v (%s) is driven by the daemon", wire, role)
				return
			}
		}
	}
	err := d.checkPin(wire)
	if busy, ok := errors.AsType[hw.BusyError](err); ok && busy.BySnowface() {
		d.ok("%v (%s) is held by a running snowface", wire, role)
	} else if err != nil {
		d.fail("%v (%s): %v", wire, role, err)
	} else {
		d.ok("%v (%s) is free", wire, role)
	}
}

// bootAdvice returns "" if the output is safely off while a Pi boots.
func bootAdvice(root fs.FS, wire hw.Wire) (advice string, serious bool) {
	if !wire.OnHeader() {
		return "", false
	}
	boot := hw.ReadBootSetting(root, wire)
	switch {
	case boot.Active:
		advice, serious = "is switched on by the boot configuration", boot.Section == ""
	case boot.Driven && boot.Section != "":
		advice = "is held off during boot only on boards that match " + boot.Section
	case boot.Driven:
		return "", false
	case wire.PulledActive():
		advice, serious = "is pulled towards on from power-up until snowface starts", boot.File != ""
	case wire.ActiveLow:
		advice = "is held off during boot by a weak resistor alone"
	default:
		return "", false
	}
	return fmt.Sprintf("%v %s\nFix: add these two lines at the end of %s, and reboot:\n  [all]\n  %s",
		wire, advice, cmp.Or(boot.File, "the Pi's config.txt"), wire.BootLine()), serious
}
