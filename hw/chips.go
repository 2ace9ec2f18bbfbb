package hw

import (
	"errors"
	"fmt"
	"io/fs"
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

const lastOnHeader Pin = 27

// OnHeader reports whether the wire belongs to the chip behind a Pi's header.
func (w Wire) OnHeader() bool {
	if w.Chip == "" || w.Chip == Simulated {
		return w.Chip == ""
	}
	found, err := findChip(w.Chip)
	return err == nil && slices.Contains(headerLabels, found.label)
}

type chip struct {
	label, path string
	lines       int
}

// chooseChip returns the chip that [Wire.Chip] names.
func chooseChip(chips []chip, wanted string) (chip, error) {
	target := resolve(filepath.Join("/dev", strings.TrimPrefix(wanted, "/dev/")))
	index := slices.IndexFunc(chips, func(c chip) bool {
		if wanted == "" {
			return slices.Contains(headerLabels, c.label)
		}
		return c.label == wanted || resolve(c.path) == target
	})
	if index >= 0 {
		return chips[index], nil
	}
	var found []string
	for _, c := range chips {
		found = append(found, fmt.Sprintf("%s (%s)", c.label, c.path))
	}
	if wanted == "" {
		wanted = "a Raspberry Pi's header"
	}
	return chip{}, fmt.Errorf("%w: none is %s; set chip to one of %s", ErrNoChip, wanted, strings.Join(found, ", "))
}

// resolve follows links, such as the gpiochip4 that a Pi 5 keeps for old programs.
func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// findChip asks the kernel, not periph, which looks only once: at boot a chip
// may appear, or be given its group, after the first try.
func findChip(wanted string) (chip, error) {
	paths, _ := filepath.Glob("/dev/gpiochip*") // fails only on a bad pattern
	if len(paths) == 0 {
		return chip{}, fmt.Errorf("%w: there is no /dev/gpiochip*; to try without a board, set chip to %s", ErrNoChip, Simulated)
	}
	var chips []chip
	var denied error
	for _, path := range paths {
		var info unix.GPIOChipInfo
		if err := chipIoctl(path, unix.GPIO_GET_CHIPINFO_IOCTL, &info); err == nil {
			chips = append(chips, chip{unix.ByteSliceToString(info.Label[:]), path, int(info.Lines)})
		} else if errors.Is(err, fs.ErrPermission) && denied == nil {
			denied = fmt.Errorf("%w (%w): add this user to the gpio group and log in again", ErrForbidden, err)
		}
	}
	found, err := chooseChip(chips, wanted)
	if err != nil && denied != nil {
		err = denied
	}
	return found, err
}

func (c chip) periphLine(pin Pin) (*gpioioctl.GPIOLine, error) {
	if err := initPeriph(); err != nil {
		return nil, err
	}
	for _, known := range gpioioctl.Chips {
		if resolve(known.Path()) == resolve(c.path) && int(pin) < known.LineCount() {
			return known.ByNumber(int(pin)), nil
		}
	}
	return nil, fmt.Errorf("%s appeared after other pins were in use: restart snowface", c.path)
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
