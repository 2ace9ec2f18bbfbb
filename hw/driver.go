package hw

import (
	"errors"
	"fmt"
	"time"
)

// Driver hands out lines. [Kernel] and [Simulator] are drivers.
type Driver interface {
	// Output claims a line and makes it inactive, without passing through active.
	Output(Wire) (Line, error)
	// Input claims a line and pulls it towards inactive.
	Input(Wire) (Input, error)
}

// Line is a claimed output.
type Line interface {
	Set(active bool) error
	Close()
}

// Input is a claimed input.
type Input interface {
	Active() bool
	// Wait returns after an edge, an Interrupt or the timeout.
	Wait(timeout time.Duration)
	// Interrupt may be called during a Wait, from another goroutine.
	Interrupt()
	Close()
}

// Why a line cannot be claimed. Test for them with [errors.Is].
var (
	ErrNoChip    = errors.New("no such GPIO chip")
	ErrNoLine    = errors.New("no such line")
	ErrForbidden = errors.New("no permission to use GPIO")
	ErrBusy      = errors.New("the line is in use")
)

// System returns the driver that gives [Simulated] chips to a new [Simulator]
// and all others to the [Kernel].
func System() Driver { return system{NewSimulator()} }

type system struct{ simulator *Simulator }

func (s system) driver(w Wire) Driver {
	if w.Chip == Simulated {
		return s.simulator
	}
	return Kernel{}
}

func (s system) Output(w Wire) (Line, error) { return s.driver(w).Output(w) }
func (s system) Input(w Wire) (Input, error) { return s.driver(w).Input(w) }

// SwitchOff makes an output inactive and releases it.
func SwitchOff(driver Driver, w Wire) error {
	line, err := driver.Output(w)
	if err != nil {
		return fmt.Errorf("%s: %w", w, err)
	}
	line.Close()
	return nil
}
