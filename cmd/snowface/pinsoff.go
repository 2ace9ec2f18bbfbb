package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"snowface/daemon/config"
	"snowface/hw"
)

type pinsOffCommand struct {
	Config string `placeholder:"FILE" help:"Configuration file (default: /etc/snowface/snowface.yaml, if it exists)."`
}

func (c pinsOffCommand) Run() error { return c.switchOff(hw.System(), os.Stdout) }

// switchOff goes on after a failure, since each output left on may be a relay.
func (c pinsOffCommand) switchOff(driver hw.Driver, out io.Writer) error {
	wires, err := c.outputs()
	if err != nil {
		return err
	}
	var failures []error
	for _, wire := range wires {
		err := hw.SwitchOff(driver, wire)
		if busy, ok := errors.AsType[hw.BusyError](err); ok && busy.BySnowface() {
			err = fmt.Errorf("%v: snowface is running and holds it; stopping snowface switches it off", wire)
		}
		if failures = append(failures, err); err == nil {
			fmt.Fprintf(out, "%v is off\n", wire)
		}
	}
	return errors.Join(failures...)
}

// outputs prefers what the dead service noted: its configuration file may have
// been changed or broken since it was read.
func (c pinsOffCommand) outputs() ([]hw.Wire, error) {
	if wires, err := hw.Recorded(hw.RecordPath()); err == nil {
		return wires, nil
	}
	settings, err := config.Load(c.Config)
	return settings.Hardware().Wires(), err
}
