package main

import (
	"context"
	"image"
	"regexp"
	"strings"
	"testing"

	"snowface/daemon"
	"snowface/daemon/presence"
	"snowface/hw"
	"snowface/internal/testkit"
	"snowface/sensor"
)

func TestDemoPrintsFacesAndThePinAndServesThePage(t *testing.T) {
	t.Parallel()
	out := new(testkit.Transcript)
	inBackground(t, func(ctx context.Context) error { return demoCommand{Listen: "127.0.0.1:0"}.play(ctx, out, nil) })
	for _, want := range []string{"GPIO17 (simulated): OFF", " arrived", " px at ", "GPIO17 (simulated): ON"} {
		out.Await(t, want)
	}
	held, _ := startWatch(t, watchCommand{URL: regexp.MustCompile(`http://\S+`).FindString(out.String())})
	held.Await(t, "on\n")
}

func TestDemoFitsTheTerminalAndRestoresIt(t *testing.T) {
	t.Parallel()
	out := new(testkit.Transcript)
	t.Cleanup(func() { // runs once the demo has stopped
		if !strings.HasSuffix(out.String(), leaveScreen) {
			t.Error("the terminal was not restored")
		}
	})
	inBackground(t, func(ctx context.Context) error {
		return demoCommand{Listen: "127.0.0.1:0"}.play(ctx, out, func() image.Point { return image.Pt(60, 24) })
	})
	out.Await(t, lampOn)
	out.Await(t, "\x1b[38;5;46;")
	rows := strings.Split(strings.Split(out.String(), cursorHome)[1], "\n")
	if width := strings.Count(rows[0], "▀"); len(rows) > 24 || width < 45 || width > 60 {
		t.Errorf("%d rows of %d columns", len(rows), width)
	}
}

func TestDemoSceneIsTwoVisitsAndThenAnEmptyRoom(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var frames, most int
	var end presence.State
	d, err := daemon.New(demoCommand{}.settings(), daemon.Options{
		Replay: true, Source: newDemoScene().open, Pins: hw.NewSimulator(), Log: quietDemoLog(),
		OnFrame: func(_ *sensor.Frame, state *presence.State, _ []presence.Event) {
			most = max(most, state.Count)
			if frames++; frames == demoLength {
				end.CopyFrom(state)
				cancel()
			}
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	if err := d.Run(ctx); err != nil {
		t.Fatal(err)
	}
	if end.Totals.Visits != 2 || most != 2 || end.Present || !end.Seeing {
		t.Errorf("at most %d at once, and in the end %+v", most, end)
	}
}
