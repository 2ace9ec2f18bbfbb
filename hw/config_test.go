package hw

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestParsePin(t *testing.T) {
	for _, name := range []string{"17", "GPIO17", "gpio17", "BCM17", "bcm17", "GPIO 17", "GPIO_17", " 17\r", "017"} {
		if pin, err := ParsePin(name); pin != 17 || err != nil {
			t.Errorf("ParsePin(%q) = %v, %v", name, pin, err)
		}
	}
	// A header position must not be taken for a GPIO number: P1_11 is GPIO17.
	for _, name := range []string{"", "GPIO", "-17", "17.0", "0x11", "P1_11", "pin11", "BOARD11", "SDA1", "17 18", "65536"} {
		if _, err := ParsePin(name); err == nil || !strings.Contains(err.Error(), "GPIO17") {
			t.Errorf("ParsePin(%q) gave %v, want an error with an example", name, err)
		}
	}
}

func FuzzParsePin(f *testing.F) {
	f.Add("GPIO17")
	f.Add("bcm-4")
	f.Fuzz(func(t *testing.T, name string) {
		if pin, err := ParsePin(name); err == nil {
			if again, err := ParsePin(pin.String()); again != pin || err != nil {
				t.Errorf("%q is %v, which reads back as %v, %v", name, pin, again, err)
			}
		}
	})
}

func TestChipIsChosenByLabelNotNumber(t *testing.T) {
	oldPi5 := []chip{{"gpio-brcmstb@107d508500", "/dev/gpiochip0", 54}, {"pinctrl-rp1", "/dev/gpiochip4", 54}}
	newPi5 := []chip{{"pinctrl-rp1", "/dev/gpiochip0", 54}, {"gpio-brcmstb@107d508500", "/dev/gpiochip10", 54}}
	pi4 := []chip{{"raspberrypi-exp-gpio", "/dev/gpiochip1", 54}, {"pinctrl-bcm2711", "/dev/gpiochip0", 54}}
	for _, c := range []struct {
		chips  []chip
		wanted string
		index  int
	}{
		{oldPi5, "", 1}, {newPi5, "", 0}, {pi4, "", 1},
		{pi4, "raspberrypi-exp-gpio", 0}, {pi4, "gpiochip1", 0}, {pi4, "/dev/gpiochip1", 0},
	} {
		if got, err := chooseChip(c.chips, c.wanted); got != c.chips[c.index] || err != nil {
			t.Errorf("%q among %v: got %v, %v", c.wanted, c.chips, got, err)
		}
	}
}

func TestAnotherBoardsChipIsNeverGuessed(t *testing.T) {
	_, err := chooseChip([]chip{{"INT34C5:00", "/dev/gpiochip0", 54}}, "")
	if !errors.Is(err, ErrNoChip) || !strings.Contains(err.Error(), "INT34C5:00") {
		t.Errorf("got %v, want an error that lists the chips", err)
	}
}

func TestRecordedRefusesADamagedFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pins.json")
	if err := os.WriteFile(path, []byte(`[{"pin":`), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Recorded(path); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v, want an error that names the file", err)
	}
}
