package hw

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
	"periph.io/x/conn/v3/driver/driverreg"
	"periph.io/x/host/v3/gpioioctl"
)

// headerLabels are the chips behind the 40-pin header: Pi 5, Pi 4, and all
// earlier boards. Chip numbers change between kernels; labels do not.
var headerLabels = []string{"pinctrl-rp1", "pinctrl-bcm2711", "pinctrl-bcm2835"}

// chipName is what a chip can be chosen by.
type chipName struct{ label, path string }

// chooseChip returns the index of the chip that [Wire.Chip] names.
func chooseChip(chips []chipName, wanted string) (int, error) {
	target := resolve(filepath.Join("/dev", strings.TrimPrefix(wanted, "/dev/")))
	index := slices.IndexFunc(chips, func(chip chipName) bool {
		if wanted == "" {
			return slices.Contains(headerLabels, chip.label)
		}
		return chip.label == wanted || resolve(chip.path) == target
	})
	if index >= 0 {
		return index, nil
	}
	var found []string
	for _, chip := range chips {
		found = append(found, fmt.Sprintf("%s (%s)", chip.label, chip.path))
	}
	if wanted == "" {
		wanted = "a Raspberry Pi's header"
	}
	return 0, fmt.Errorf("%w: none is %s; set chip to one of %s", ErrNoChip, wanted, strings.Join(found, ", "))
}

// resolve follows links, such as the gpiochip4 that a Pi 5 keeps for old programs.
func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func findChip(wanted string) (*gpioioctl.GPIOChip, error) {
	// periph looks for chips only once, so hold it back until it would find one.
	if err := anyChipUsable(); err != nil {
		return nil, err
	}
	if err := initPeriph(); err != nil {
		return nil, err
	}
	names := make([]chipName, len(gpioioctl.Chips))
	for i, chip := range gpioioctl.Chips {
		names[i] = chipName{chip.Label(), chip.Path()}
	}
	index, err := chooseChip(names, wanted)
	if err != nil {
		return nil, err
	}
	return gpioioctl.Chips[index], nil
}

func anyChipUsable() error {
	paths, _ := filepath.Glob("/dev/gpiochip*") // fails only on a bad pattern
	if len(paths) == 0 {
		return fmt.Errorf("%w: there is no /dev/gpiochip*; to try without a board, set chip to %s", ErrNoChip, Simulated)
	}
	var err error
	for _, path := range paths {
		var fd int
		if fd, err = unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0); err == nil {
			return unix.Close(fd)
		}
	}
	return fmt.Errorf("%w (%s: %w): add this user to the gpio group and log in again", ErrForbidden, paths[len(paths)-1], err)
}

var initPeriph = sync.OnceValue(func() error {
	// periph closes descriptor 0 when it meets one chip under two names, as on
	// a Pi 5. That would cut off standard input, so it is put back.
	stdin, err := unix.FcntlInt(0, unix.F_DUPFD_CLOEXEC, 3)
	if err != nil {
		return fmt.Errorf("keeping standard input: %w", err)
	}
	defer unix.Close(stdin)
	state, err := driverreg.Init()
	if err != nil {
		return err
	}
	if err := unix.Dup3(stdin, 0, 0); err != nil {
		return fmt.Errorf("restoring standard input: %w", err)
	}
	if len(state.Failed) > 0 { // Init itself succeeds when a driver fails
		return state.Failed[0].Err
	}
	return nil
})
