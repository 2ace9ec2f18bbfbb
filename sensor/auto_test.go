package sensor

import (
	"context"
	"errors"
	"testing"
)

type namedSource struct {
	name string
	err  error
}

func (s namedSource) Info() Info          { return Info{Name: s.name} }
func (s namedSource) Read(*Picture) error { return s.err }
func (namedSource) Close() error          { return nil }

func usb(card, port string, openErr, readErr error) candidate {
	return candidate{identity{card: card, bus: port}, func(context.Context) (Source, error) {
		return namedSource{card + port, readErr}, openErr
	}}
}

func TestAutoSettlesOnTheFirstCameraThatWorks(t *testing.T) {
	busy, mute := usb("busy", "1", ErrBusy, nil), usb("mute", "2", nil, ErrStalled)
	first, twin := usb("cam", "3", nil, nil), usb("cam", "4", nil, nil)
	var attached []candidate
	c := chooser{scan: func() ([]candidate, error) { return attached, nil }}
	for i, step := range []struct {
		attached []candidate
		want     string
		err      error
	}{
		{nil, "", ErrMissing},
		{[]candidate{busy}, "", ErrBusy},
		{[]candidate{busy, mute, first, twin}, "mute2", ErrStalled},
		{[]candidate{busy, mute, first, twin}, "cam3", nil},
		{[]candidate{twin, usb("new", "3", nil, nil)}, "", ErrMissing},
		{[]candidate{twin, first}, "cam3", nil},                     // under another node number
		{[]candidate{twin, usb("cam", "5", nil, nil)}, "cam5", nil}, // at another port
	} {
		attached = step.attached
		got := ""
		source, err := c.open(t.Context())
		if err == nil {
			got, err = source.Info().Name, source.Read(nil)
		}
		if got != step.want || !errors.Is(err, step.err) {
			t.Errorf("step %d: %q, %v; want %q, %v", i, got, err, step.want, step.err)
		}
	}
}
