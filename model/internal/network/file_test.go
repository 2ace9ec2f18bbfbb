package network

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"snowface/model/internal/modelfile"
)

func parse(t *testing.T, data []byte) (*Network, error) {
	t.Helper()
	file, err := modelfile.Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	return Decode(file)
}

func load(t *testing.T, name string) *Network {
	t.Helper()
	data, err := os.ReadFile("../../testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	n, err := parse(t, data)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func TestEveryVersionSurvivesBeingWrittenAgain(t *testing.T) {
	for _, name := range []string{"version1.snow", "version2.snow"} {
		want := load(t, name)
		got, err := parse(t, want.Encode())
		if err != nil {
			t.Fatal(err)
		}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s changed", name)
		}
	}
}

func TestPresetsThatCannotRunAreRefused(t *testing.T) {
	for _, c := range []struct {
		cause string
		spoil func(*Preset)
	}{
		{"calibration", func(p *Preset) { p.Calibration.Spread = 0 }},
		{"sweep", func(p *Preset) { p.Overhang = MaxOverhang + 1 }},
		{"sweep", func(p *Preset) { p.Upright.RowStep = 0 }},
		{"sweep", func(p *Preset) { p.Turned.ColumnStep = 0 }},
		{"step", func(p *Preset) { p.Steps[1].Look = 3 }},
		{"step", func(p *Preset) { p.Steps[1].Views = 3 }},
		{"step", func(p *Preset) { p.Steps[1].Carry = float32(math.NaN()) }},
	} {
		n := load(t, "version2.snow")
		c.spoil(&n.Thorough)
		if _, err := parse(t, n.Encode()); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%+v: got %v, want %q", n.Thorough, err, c.cause)
		}
	}
}
