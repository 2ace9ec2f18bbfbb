package hw

import (
	"testing"
	"testing/fstest"
)

func bootFiles(text string) fstest.MapFS {
	return fstest.MapFS{
		"boot/firmware/config.txt": {Data: []byte(text)},
		"boot/firmware/extra.txt":  {Data: []byte("include config.txt\ngpio=17=op,dh")},
		"boot/config.txt":          {Data: []byte("gpio=17=op,dl")}, // newer systems ignore it
	}
}

func TestReadBootSetting(t *testing.T) {
	relay := Wire{Pin: 17, ActiveLow: true}
	held, on := BootSetting{Driven: true}, BootSetting{Driven: true, Active: true}
	for text, want := range map[string]BootSetting{
		relay.BootLine():                   held,
		"\uFEFFgpio=17=op,dh\r\n\r\n":      held,
		"gpio=4,16-20=dh,op # relays":      held,
		"gpio=17=op\ngpio=17=dh":           held,
		"include extra.txt":                held,
		"[pi4]\nx=1\n[all]\ngpio=17=op,dh": held,
		"[cm4]\ngpio=17=op,dh":             {Driven: true, Section: "[cm4]"},
		"gpio=17=op,dh\ngpio=0-27=dl":      on,
		"gpio=17=op":                       on,
		"":                                 {},
		"#gpio=17=op,dh":                   {},
		"gpio=1,7,170,18-20=op,dh":         {},
		"gpio=17=op,dh\ngpio=17=ip":        {},
		"[none]\ngpio=17=op,dh":            {},
	} {
		want.File = "/boot/firmware/config.txt"
		if got := ReadBootSetting(bootFiles(text), relay); got != want {
			t.Errorf("%q gave %+v, want %+v", text, got, want)
		}
	}
	if got := ReadBootSetting(fstest.MapFS{}, relay); got != (BootSetting{}) {
		t.Errorf("with no file: %+v", got)
	}
}

func FuzzTheAdvisedBootLineAlwaysWins(f *testing.F) {
	f.Add("[pi5]\ngpio=0-27=op,dl\ninclude extra.txt", uint8(17), true)
	f.Add("[none]\ngpio=4=dh", uint8(4), false)
	f.Fuzz(func(t *testing.T, text string, pin uint8, activeLow bool) {
		w := Wire{Pin: Pin(pin), ActiveLow: activeLow}
		if got := ReadBootSetting(bootFiles(text+"\n[all]\n"+w.BootLine()), w); !got.Driven || got.Active || got.Section != "" {
			t.Errorf("after %q: %+v", text, got)
		}
	})
}
