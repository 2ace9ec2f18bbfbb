package hw

import (
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// PulledActive reports whether a header pin's own resistor pulls it towards
// active from power-up: GPIO0 to GPIO8 are pulled up, and the rest down.
func (w Wire) PulledActive() bool { return w.ActiveLow != (w.Pin <= 8) }

// BootLine returns the line of config.txt that makes a Pi's firmware hold the
// output inactive, long before any program runs.
func (w Wire) BootLine() string {
	if w.ActiveLow {
		return fmt.Sprintf("gpio=%d=op,dh,pu", w.Pin)
	}
	return fmt.Sprintf("gpio=%d=op,dl,pd", w.Pin)
}

// BootSetting is what config.txt does to one output.
type BootSetting struct {
	File    string // empty if the machine has none
	Driven  bool   // the firmware makes it an output
	Active  bool   // and drives it to the active level
	Section string // a filter such as [pi4] on which that depends; empty if none
}

// ReadBootSetting reads config.txt from a Pi's root file system.
func ReadBootSetting(root fs.FS, w Wire) BootSetting {
	for _, file := range []string{"boot/firmware/config.txt", "boot/config.txt"} {
		if _, err := fs.Stat(root, file); err == nil {
			r := bootReader{root: root, pin: w.Pin, seen: map[string]bool{}}
			r.read(file)
			return BootSetting{"/" + file, r.output, r.output && r.high != w.ActiveLow, r.setIn}
		}
	}
	return BootSetting{}
}

// bootReader applies the gpio lines for one pin in order, as the firmware does.
type bootReader struct {
	root         fs.FS
	pin          Pin
	seen         map[string]bool
	section      string
	output, high bool
	setIn        string
}

func (r *bootReader) read(file string) {
	if r.seen[file] {
		return
	}
	r.seen[file] = true
	text, _ := fs.ReadFile(r.root, file) // a missing include sets nothing
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\uFEFF")) {
		line, _, _ = strings.Cut(line, "#")
		line = strings.TrimSpace(line)
		included, isInclude := strings.CutPrefix(line, "include ")
		setting, isGPIO := strings.CutPrefix(line, "gpio=")
		switch {
		case strings.EqualFold(line, "[all]"):
			r.section = ""
		case r.section == "[none]": // only [all] ends it
		case strings.HasPrefix(line, "["):
			r.section = line
		case isInclude:
			r.read(path.Join(path.Dir(file), strings.TrimSpace(included)))
		case isGPIO:
			r.apply(setting)
		}
	}
}

// apply takes what follows "gpio=", such as "17-21,4=op,dh".
func (r *bootReader) apply(setting string) {
	pins, attributes, _ := strings.Cut(setting, "=")
	listed := false
	for span := range strings.SplitSeq(pins, ",") {
		var first, last Pin
		n, _ := fmt.Sscanf(span, "%d-%d", &first, &last) // n tells a range from one pin
		listed = listed || n == 1 && r.pin == first || n == 2 && first <= r.pin && r.pin <= last
	}
	if !listed {
		return
	}
	for attribute := range strings.SplitSeq(attributes, ",") {
		switch attribute = strings.TrimSpace(attribute); attribute {
		case "op", "ip", "a0", "a1", "a2", "a3", "a4", "a5":
			r.output, r.setIn = attribute == "op", r.section
		case "dh", "dl":
			r.high, r.setIn = attribute == "dh", r.section
		}
	}
}
