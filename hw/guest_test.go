//go:build guest

package hw

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"periph.io/x/conn/v3/gpio"
)

const (
	chipPath = "/dev/gpiochip0"
	tracing  = "/sys/kernel/debug/tracing/"
)

// TestGuestKernel keeps its parts in order, since periph starts once in a process.
func TestGuestKernel(t *testing.T) {
	t.Run("first use", testFirstUse)
	t.Run("levels", testLevels)
	t.Run("no twitch", testNoTwitch)
	t.Run("busy line", testBusyLine)
	t.Run("input", testInput)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

// register returns a pin's function and level as the chip has them, such as "gpio_out hi".
func register(t *testing.T, pin Pin) string {
	t.Helper()
	rows := read(t, "/sys/kernel/debug/pinctrl/3f200000.gpio-pinctrl-bcm2835/pins")
	match := regexp.MustCompile(fmt.Sprintf(`pin %d .*function (\w+) in (\w+);`, pin)).FindStringSubmatch(rows)
	if match == nil {
		t.Fatalf("no row for %v in:\n%s", pin, rows)
	}
	return match[1] + " " + match[2]
}

func awaitRegister(t *testing.T, pin Pin, want string) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); register(t, pin) != want; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%v is %s, want %s", pin, register(t, pin), want)
		}
	}
}

// written returns every level that the kernel wrote to any line during action.
func written(t *testing.T, action func()) string {
	t.Helper()
	must(t, os.WriteFile(tracing+"trace", nil, 0))
	must(t, os.WriteFile(tracing+"events/gpio/gpio_value/enable", []byte("1"), 0))
	action()
	var levels strings.Builder
	for _, match := range regexp.MustCompile(`gpio_value: \d+ set (\d)`).FindAllStringSubmatch(read(t, tracing+"trace"), -1) {
		levels.WriteString(match[1])
	}
	return levels.String()
}

func testFirstUse(t *testing.T) {
	want := func(w Wire, want error) {
		t.Helper()
		if err := SwitchOff(Kernel{}, w); !errors.Is(err, want) {
			t.Errorf("%v: got %v, want %v", w, err, want)
		}
	}
	// At boot the device appears first, and udev gives it its group later.
	must(t, os.Rename(chipPath, "/dev/hidden"))
	want(wire17, ErrNoChip)
	must(t, os.Rename("/dev/hidden", chipPath))
	must(t, syscall.Seteuid(65534))
	want(wire17, ErrForbidden)
	must(t, syscall.Seteuid(0))

	// A Pi 5 has its chip under two names.
	must(t, os.Symlink("gpiochip0", "/dev/gpiochip4"))
	defer os.Remove("/dev/gpiochip4")
	stdin, err := os.Readlink("/proc/self/fd/0")
	must(t, err)
	for _, chip := range []string{"", "pinctrl-bcm2835", "gpiochip0", "/dev/gpiochip4"} {
		want(Wire{Chip: chip, Pin: 2}, nil) // this device tree calls it SDA1
	}
	if after, err := os.Readlink("/proc/self/fd/0"); after != stdin {
		t.Errorf("standard input was %s and is now %q, %v", stdin, after, err)
	}
	want(Wire{Chip: "gpiochip9"}, ErrNoChip)
	want(Wire{Pin: 40}, ErrNoLine)
	want(Wire{Chip: "gpiochip0", Pin: 54}, ErrNoLine)
}

func testLevels(t *testing.T) {
	panel := Open(outputs(Output{Wire: wire17, Follow: Presence}, Output{Wire: Wire{Pin: 27, ActiveLow: true}, Follow: Presence}), Options{})
	defer panel.Close()
	for range 2 {
		panel.Update(empty)
		awaitRegister(t, 17, "gpio_out lo")
		awaitRegister(t, 27, "gpio_out hi")
		panel.Update(occupied)
		awaitRegister(t, 17, "gpio_out hi")
		awaitRegister(t, 27, "gpio_out lo")
	}
	for _, status := range panel.Status() { // asking must not make it an input
		if status.Err != nil || !strings.HasPrefix(register(t, status.Pin), "gpio_out") {
			t.Errorf("%+v is %s", status, register(t, status.Pin))
		}
	}
	// This kernel makes a released line an input, which would hide a level left on.
	if levels := written(t, panel.Close); levels != "01" {
		t.Errorf("Close wrote the levels %q, want 0 to GPIO17 and 1 to GPIO27", levels)
	}
}

func testNoTwitch(t *testing.T) {
	for wire, inactive := range map[Wire]string{{Pin: 22}: "0", {Pin: 22, ActiveLow: true}: "1"} {
		for name, action := range map[string]func(){
			"start and exit": func() { Open(outputs(Output{Wire: wire, Follow: Presence}), Options{}).Close() },
			"pins-off":       func() { must(t, SwitchOff(Kernel{}, wire)) },
		} {
			if levels := written(t, action); levels == "" || strings.Trim(levels, inactive) != "" {
				t.Errorf("%s of %+v wrote the levels %q", name, wire, levels)
			}
		}
	}
	// The trace does show a twitch, and periph still has the one that we avoid.
	line, err := freeLine(Wire{Pin: 22})
	must(t, err)
	defer line.Close()
	if levels := written(t, func() { must(t, line.Out(gpio.High)) }); levels != "01" {
		t.Errorf("periph's first Out(High) wrote %q", levels)
	}
}

func testBusyLine(t *testing.T) {
	wire := Wire{Pin: 23}
	other, err := Kernel{}.Output(Wire{Pin: 23, ActiveLow: true})
	must(t, err)
	panel := Open(outputs(Output{Wire: wire, Follow: Presence}), Options{})
	defer panel.Close()
	panel.Update(occupied)
	if busy, ok := errors.AsType[BusyError](panel.Status()[0].Err); !ok || !busy.BySnowface() {
		t.Errorf("status %+v", panel.Status())
	}
	must(t, other.Set(true))
	other.Close()
	awaitRegister(t, 23, "gpio_out hi")
}

// QEMU raises no edges, but an input reads the level that the pin was last driven to.
func testInput(t *testing.T) {
	for _, high := range []bool{true, false} {
		line, err := Kernel{}.Output(Wire{Pin: 24})
		must(t, err)
		must(t, line.Set(high))
		line.Close()
		input, err := Kernel{}.Input(Wire{Pin: 24, ActiveLow: true})
		must(t, err)
		if input.Active() == high || !strings.HasPrefix(register(t, 24), "gpio_in") {
			t.Errorf("a button to ground on a line that is %s is active: %v", register(t, 24), input.Active())
		}
		start := time.Now()
		if input.Wait(20 * time.Millisecond); time.Since(start) < 20*time.Millisecond {
			t.Error("Wait returned at once, so the button's loop would spin")
		}
		input.Close()
	}
	Open(Config{Button: &Button{Pin: 24, ActiveLow: true}}, Options{}).Close()
	must(t, Check(Wire{Pin: 24}))
}
