package hw

import (
	"fmt"
	"os"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
	"periph.io/x/conn/v3/gpio"
	"periph.io/x/host/v3/gpioioctl"
)

// Kernel drives real pins through the GPIO character device, which works on
// every Pi and needs no root.
type Kernel struct{}

// Output implements [Driver].
func (Kernel) Output(w Wire) (Line, error) {
	if w.ActiveLow {
		return requestActiveLow(w)
	}
	line, err := freeLine(w)
	if err != nil {
		return nil, err
	}
	if err := line.Out(gpio.Low); err != nil {
		line.Close() // or periph would believe that it holds the line
		return nil, err
	}
	return activeHighLine{line}, nil
}

// Input implements [Driver].
func (Kernel) Input(w Wire) (Input, error) {
	line, err := freeLine(w)
	if err != nil {
		return nil, err
	}
	pull := gpio.PullDown
	if w.ActiveLow {
		pull = gpio.PullUp
	}
	if err := line.In(pull, gpio.BothEdges); err != nil {
		line.Close()
		return nil, err
	}
	line.WaitForEdge(time.Nanosecond) // the first wait sets up what Halt reads without a lock
	return kernelInput{line, gpio.Level(!w.ActiveLow)}, nil
}

// Check reports why [System] could not claim a line now, without touching it.
func Check(w Wire) error {
	if w.Chip == Simulated {
		return nil
	}
	_, err := chipWithFree(w)
	return err
}

// BusyError is [ErrBusy] with the name that the line's holder gave the kernel.
type BusyError struct{ Holder string }

func (e BusyError) Error() string {
	return fmt.Sprintf("%v by %q: stop that program or overlay, or choose another pin", ErrBusy, e.Holder)
}

func (BusyError) Unwrap() error { return ErrBusy }

// BySnowface reports whether a running snowface holds the line.
func (e BusyError) BySnowface() bool { return strings.HasPrefix(e.Holder, consumer) }

// consumer names our requests. periph's own are the program's name and process id.
const consumer = "snowface"

// From linux/gpio.h.
const (
	flagUsed      = 1 << 0
	flagActiveLow = 1 << 1
	flagOutput    = 1 << 3
	flagPullUp    = 1 << 8
)

func freeLine(w Wire) (*gpioioctl.GPIOLine, error) {
	chip, err := chipWithFree(w)
	if err != nil {
		return nil, err
	}
	return chip.periphLine(w.Pin)
}

// chipWithFree returns a wire's chip, if it has that line and nobody holds it.
func chipWithFree(w Wire) (chip, error) {
	// The chip has more lines, but they run the board's own SD card and Wi-Fi.
	if w.Chip == "" && w.Pin > lastOnHeader {
		return chip{}, fmt.Errorf("%w: the header has GPIO0 to %v; give the GPIO number, not the position on the header", ErrNoLine, lastOnHeader)
	}
	chip, err := findChip(w.Chip)
	if err != nil {
		return chip, err
	}
	if int(w.Pin) >= chip.lines {
		return chip, fmt.Errorf("%w: %s has lines 0 to %d", ErrNoLine, chip.label, chip.lines-1)
	}
	info := unix.GPIOV2LineInfo{Offset: uint32(w.Pin)}
	if err := chipIoctl(chip.path, unix.GPIO_V2_GET_LINEINFO_IOCTL, &info); err != nil {
		return chip, err
	}
	if info.Flags&flagUsed != 0 {
		holder := unix.ByteSliceToString(info.Consumer[:])
		if holder == "" {
			holder = "kernel"
		}
		return chip, BusyError{holder}
	}
	return chip, nil
}

// activeHighLine never reads its line, which periph would turn into an input.
type activeHighLine struct{ line *gpioioctl.GPIOLine }

func (l activeHighLine) Set(active bool) error { return l.line.Out(gpio.Level(active)) }
func (l activeHighLine) Close()                { l.line.Close() }

// activeLowLine is the descriptor of a line requested without periph, which
// starts every output low and so would click an active-low relay.
type activeLowLine int

func requestActiveLow(w Wire) (Line, error) {
	chip, err := chipWithFree(w)
	if err != nil {
		return nil, err
	}
	request := unix.GPIOV2LineRequest{Num_lines: 1}
	request.Offsets[0] = uint32(w.Pin)
	copy(request.Consumer[:], consumer)
	// An output starts at logical 0, here high. The pull-up outlives the request,
	// and holds the line inactive on kernels that make a released line an input.
	request.Config.Flags = flagOutput | flagActiveLow | flagPullUp
	if err := chipIoctl(chip.path, unix.GPIO_V2_GET_LINE_IOCTL, &request); err != nil {
		return nil, err
	}
	return activeLowLine(request.Fd), nil
}

func (l activeLowLine) Set(active bool) error {
	values := unix.GPIOV2LineValues{Mask: 1}
	if active {
		values.Bits = 1
	}
	return ioctl(uintptr(l), unix.GPIO_V2_LINE_SET_VALUES_IOCTL, &values)
}

func (l activeLowLine) Close() { _ = unix.Close(int(l)) }

type kernelInput struct {
	line   *gpioioctl.GPIOLine
	active gpio.Level
}

func (i kernelInput) Active() bool               { return i.line.Read() == i.active }
func (i kernelInput) Wait(timeout time.Duration) { i.line.WaitForEdge(timeout) }
func (i kernelInput) Interrupt()                 { _ = i.line.Halt() }
func (i kernelInput) Close()                     { i.line.Close() }

type ioctlArgument interface {
	unix.GPIOChipInfo | unix.GPIOV2LineInfo | unix.GPIOV2LineRequest | unix.GPIOV2LineValues
}

func chipIoctl[T ioctlArgument](path string, request uintptr, argument *T) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return ioctl(file.Fd(), request, argument)
}

func ioctl[T ioctlArgument](fd, request uintptr, argument *T) error {
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, fd, request, uintptr(unsafe.Pointer(argument))); errno != 0 {
		return os.NewSyscallError("GPIO ioctl", errno)
	}
	return nil
}
