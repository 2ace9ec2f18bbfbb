package hw

import (
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"snowface/internal/testkit"
)

const (
	ms  = time.Millisecond
	sec = time.Second
)

var (
	wire17, wire18 = Wire{Pin: 17}, Wire{Pin: 18}

	empty    = State{Seeing, []Area{{}}}
	occupied = State{Seeing, []Area{{Present: true, Count: 1}}}
)

// rig is a panel on simulated pins and synctest's clock.
type rig struct {
	*Panel
	*Simulator
	t     *testing.T
	start time.Time
	log   testkit.Transcript
}

func withRig(t *testing.T, config Config, test func(*rig)) {
	withDriver(t, config, func(s *Simulator) Driver { return s }, test)
}

func withDriver(t *testing.T, config Config, wrap func(*Simulator) Driver, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{Simulator: NewSimulator(), t: t, start: time.Now()}
		r.Panel = Open(config, Options{Driver: wrap(r.Simulator), Log: slog.New(slog.NewTextHandler(&r.log, nil))})
		defer r.Close()
		test(r)
	})
}

func outputs(list ...Output) Config { return Config{Outputs: list} }

// hold feeds one state at ten frames a second.
func (r *rig) hold(state State, duration time.Duration) {
	for end := time.Now().Add(duration); time.Now().Before(end); time.Sleep(min(100*ms, time.Until(end))) {
		r.Update(state)
		synctest.Wait()
	}
	synctest.Wait()
}

// want checks the times at which a pin changed: on, off, on and so on.
func (r *rig) want(pin Pin, times ...time.Duration) {
	r.t.Helper()
	synctest.Wait()
	var got []time.Duration
	for _, change := range r.History(pin) {
		got = append(got, change.Time.Sub(r.start))
	}
	if !slices.Equal(got, times) {
		r.t.Errorf("%v changed at %v, want %v", pin, got, times)
	}
}

func TestOutputsFollowTheirOwnAreaAndCount(t *testing.T) {
	withRig(t, outputs(
		Output{Wire: Wire{Pin: 1}, Follow: Presence},
		Output{Wire: Wire{Pin: 2}, Follow: Presence, Zone: "door"},
		Output{Wire: Wire{Pin: 3}, Follow: Count, MinCount: 2},
		Output{Wire: Wire{Pin: 4}, Follow: Count, Zone: "door"},
		Output{Wire: Wire{Pin: 5}, Follow: Presence, Zone: "deleted"},
	), func(r *rig) {
		r.hold(empty, sec)
		r.hold(State{Seeing, []Area{{"", true, 1}, {"door", false, 0}}}, sec)
		r.hold(State{Seeing, []Area{{"", true, 2}, {"door", true, 1}}}, sec)
		r.hold(State{Seeing, []Area{{"", true, 0}, {"door", true, 0}}}, sec)
		r.hold(empty, sec)
		r.want(1, 1*sec, 4*sec)
		r.want(2, 2*sec, 4*sec)
		r.want(3, 2*sec, 3*sec)
		r.want(4, 2*sec, 3*sec)
		r.want(5)
	})
}

func TestCannotSeeIsNeverSomebody(t *testing.T) {
	for _, sight := range []Sight{Starting, Blind, Private} {
		withRig(t, outputs(
			Output{Wire: Wire{Pin: 1}, Follow: Presence},
			Output{Wire: Wire{Pin: 2}, Follow: Count},
			Output{Wire: Wire{Pin: 3}, Follow: Arrival, Pulse: time.Minute},
		), func(r *rig) {
			r.Update(occupied)
			r.Arrived("")
			r.hold(occupied, sec)
			r.Update(State{sight, occupied.Areas})
			r.Arrived("")
			r.hold(State{sight, occupied.Areas}, sec)
			r.hold(empty, sec)
			for pin := range Pin(3) {
				r.want(pin+1, 0, sec)
			}
		})
	}
}

func TestArrivalPulsesAndCoolsDown(t *testing.T) {
	withRig(t, outputs(
		Output{Wire: wire17, Follow: Arrival, Pulse: 250 * ms, Cooldown: 2 * sec},
		Output{Wire: wire18, Follow: Arrival, Pulse: 250 * ms, Zone: "door"},
	), func(r *rig) {
		r.Update(occupied)
		for _, gap := range []time.Duration{100 * ms, 2100 * ms, 100 * ms, sec} {
			r.Arrived("")
			r.hold(occupied, gap)
		}
		r.Arrived("door")
		r.hold(occupied, sec)
		r.want(17, 0, 250*ms, 2300*ms, 2550*ms)
		r.want(18, 3300*ms, 3550*ms)
	})
}

func TestHealthBeatsBlinksAndRests(t *testing.T) {
	withRig(t, outputs(Output{Wire: wire17, Follow: Health}), func(r *rig) {
		r.hold(State{Sight: Starting}, sec)
		r.hold(empty, 3*sec)
		r.hold(State{Sight: Blind}, 700*ms)
		r.hold(State{Sight: Private}, 5*sec)
		r.want(17, 1000*ms, 1100*ms, 3000*ms, 3100*ms, 4000*ms, 4200*ms, 4400*ms, 4600*ms)
	})
}

func TestAStuckProgramDropsTheRelayAndShowsAFault(t *testing.T) {
	withRig(t, outputs(Output{Wire: wire17, Follow: Presence}, Output{Wire: wire18, Follow: Health}), func(r *rig) {
		r.hold(occupied, 1100*ms) // the last update is at 1 s
		time.Sleep(10600 * ms)
		synctest.Wait()
		if history := r.History(18); history[len(history)-1].Time.Sub(history[len(history)-2].Time) != faultOn {
			t.Errorf("no fault blink: %v", history)
		}
		r.hold(occupied, sec)
		r.want(17, 0, sec+stallAfter, 11700*ms)
	})
}

func TestLongestOnCutsOffUntilTheCauseEnds(t *testing.T) {
	withRig(t, outputs(Output{Wire: wire17, Follow: Presence, LongestOn: 2 * sec}), func(r *rig) {
		r.hold(occupied, 30*sec)
		r.hold(empty, sec)
		r.hold(occupied, sec)
		r.want(17, 0, 2*sec, 31*sec)
		if strings.Count(r.log.String(), "too long") != 1 {
			t.Error("the cut-off was not logged once")
		}
	})
}

func TestShortestOffDelaysTheNextActivation(t *testing.T) {
	withRig(t, outputs(
		Output{Wire: wire17, Follow: Presence, ShortestOff: 5 * sec},
		Output{Wire: wire18, Follow: Arrival, Pulse: 2 * sec, ShortestOff: 2 * sec},
	), func(r *rig) {
		r.Update(occupied)
		r.Arrived("")
		r.hold(occupied, sec)
		r.hold(empty, 2*sec)
		r.Arrived("")
		r.hold(occupied, 10*sec)
		r.want(17, 0, sec, 6*sec)
		r.want(18, 0, 2*sec)
	})
}

func TestRelayLimitsHoldWhateverHappens(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		span := func(label string) time.Duration { return time.Duration(rapid.IntRange(1, 3000).Draw(t, label)) * ms }
		i := indicator{Output: Output{
			Follow: rapid.SampledFrom([]Follow{Presence, Count, Arrival, Health}).Draw(t, "follow"),
			Pulse:  span("pulse"), Cooldown: span("cooldown"), LongestOn: span("longest"), ShortestOff: span("shortest"),
		}}
		now, changed := time.Unix(1, 0), time.Time{}
		for range 40 {
			state := rapid.SampledFrom([]State{empty, occupied, {Blind, occupied.Areas}}).Draw(t, "state")
			arrived := rapid.Bool().Draw(t, "arrived")
			for end := now.Add(span("gap")); now.Before(end); arrived = false {
				was := i.active
				wait := i.step(now, state, arrived)
				switch lasted := now.Sub(changed); {
				case wait <= 0:
					t.Fatalf("a wait of %v would spin", wait)
				case was && lasted > i.LongestOn:
					t.Fatalf("on for %v", lasted)
				case !was && i.active && lasted < i.ShortestOff:
					t.Fatalf("off for only %v", lasted)
				case i.active && state.Sight == Blind && i.Follow != Health:
					t.Fatal("on while blind")
				case was != i.active:
					changed = now
				}
				now = now.Add(min(wait, end.Sub(now)))
			}
		}
	})
}

func TestCloseLeavesEveryOutputInactiveAndFree(t *testing.T) {
	withRig(t, Config{[]Output{{Wire: wire17, Follow: Presence}}, &wire18}, func(r *rig) {
		r.hold(occupied, sec)
		r.Close()
		r.want(17, 0, sec)
		if err := errors.Join(SwitchOff(r.Simulator, wire17), SwitchOff(r.Simulator, wire18)); err != nil {
			t.Error(err)
		}
	})
}

func TestReconfigureLeavesAKeptRelayAlone(t *testing.T) {
	withRig(t, outputs(Output{Wire: wire17, Follow: Presence}, Output{Wire: wire18, Follow: Presence}), func(r *rig) {
		r.hold(occupied, sec)
		r.Reconfigure(outputs(Output{Wire: Wire{Pin: 19}, Follow: Presence}, Output{Wire: wire17, Follow: Count, LongestOn: 3 * sec}))
		r.hold(occupied, 5*sec)
		r.want(17, 0, 3*sec)
		r.want(18, 0, sec)
		r.want(19, sec)
		if status := r.Status(); len(status) != 2 || status[0].Pin != 19 || !status[0].Active || status[1].Active {
			t.Errorf("status %+v", status)
		}
	})
}

func TestABusyLineIsLoggedOnceAndClaimedWhenFree(t *testing.T) {
	var other Line
	takeFirst := func(s *Simulator) Driver {
		other, _ = s.Output(wire17)
		return s
	}
	withDriver(t, outputs(Output{Wire: wire17, Follow: Presence}, Output{Wire: wire18, Follow: Presence}), takeFirst, func(r *rig) {
		r.hold(occupied, 9*sec)
		if status := r.Status()[0]; !errors.Is(status.Err, ErrBusy) || status.Active {
			t.Errorf("status %+v", status)
		}
		other.Close()
		r.hold(occupied, 2*sec)
		r.want(17, 10*sec)
		r.want(18, 0)
		if strings.Count(r.log.String(), "cannot use pin") != 1 || strings.Count(r.log.String(), "works now") != 1 || r.Status()[0].Err != nil {
			t.Errorf("log:\n%s", &r.log)
		}
	})
}

// hookedDriver runs a function before each write, which may block or fail it.
type hookedDriver struct {
	*Simulator
	hook func() error
}

type hookedLine struct {
	Line
	hook func() error
}

func (d hookedDriver) Output(w Wire) (Line, error) {
	line, err := d.Simulator.Output(w)
	return hookedLine{line, d.hook}, err
}

func (l hookedLine) Set(active bool) error {
	if err := l.hook(); err != nil {
		return err
	}
	return l.Line.Set(active)
}

func hooked(hook func() error) func(*Simulator) Driver {
	return func(s *Simulator) Driver { return hookedDriver{s, hook} }
}

func TestAFailedSwitchOffIsTriedAgain(t *testing.T) {
	var broken atomic.Bool
	withDriver(t, outputs(Output{Wire: wire17, Follow: Presence}), hooked(func() error {
		if broken.Load() {
			return errors.New("bus error")
		}
		return nil
	}), func(r *rig) {
		r.hold(occupied, sec)
		broken.Store(true)
		r.hold(empty, sec)
		if r.Status()[0].Err == nil {
			t.Error("the failure is not shown")
		}
		broken.Store(false)
		r.hold(empty, 5*sec)
		r.want(17, 0, sec+retryEvery)
	})
}

func TestASlowChipNeverHoldsUpTheCaller(t *testing.T) {
	withDriver(t, outputs(Output{Wire: wire17, Follow: Presence}), hooked(func() error {
		time.Sleep(time.Hour)
		return nil
	}), func(r *rig) {
		for range 10 {
			r.hold(occupied, sec)
			r.Arrived("")
			r.Status()
			r.hold(empty, sec)
		}
		if took := time.Since(r.start); took != 20*sec {
			t.Errorf("20 s of frames took %v", took)
		}
	})
}

func TestButtonIsDebouncedAndIgnoredIfHeldAtStart(t *testing.T) {
	holdDown := func(s *Simulator) Driver {
		s.Press(18, true)
		return s
	}
	withDriver(t, Config{Button: &wire18}, holdDown, func(r *rig) {
		step := func(name string, want int, times ...time.Duration) {
			presses := 0
			for _, duration := range times {
				r.Press(18, !r.Active(18))
				time.Sleep(duration)
				synctest.Wait()
				select {
				case <-r.Presses():
					presses++
				default:
				}
			}
			if presses != want {
				t.Errorf("%s: %d presses, want %d", name, presses, want)
			}
		}
		time.Sleep(sec)
		step("held at start", 0, sec)
		step("noise", 0, 5*ms, sec)
		step("bouncing press", 1, ms, ms, 2*ms, ms, 200*ms, ms, 2*ms, sec)
		step("long press", 1, time.Minute, sec)
		step("two quick presses", 2, 70*ms, 70*ms, 70*ms, sec)
	})
}

func TestRecordListsTheOutputsThatAreOurs(t *testing.T) {
	t.Setenv("RUNTIME_DIRECTORY", t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		pins := NewSimulator()
		if _, err := pins.Output(Wire{Pin: 5}); err != nil { // another program's
			t.Fatal(err)
		}
		panel := Open(outputs(Output{Wire: wire17}), Options{Driver: pins, Record: RecordPath()})
		defer panel.Close()
		relay := Wire{"gpiochip2", 4, true}
		panel.Reconfigure(Config{[]Output{{Wire: relay}, {Wire: Wire{Pin: 5}}}, &wire18})
		synctest.Wait()
		if wires, err := Recorded(RecordPath()); err != nil || !slices.Equal(wires, []Wire{relay}) {
			t.Errorf("%s holds %v, %v", filepath.Base(RecordPath()), wires, err)
		}
	})
}

func TestUpdatesDoNotAllocate(t *testing.T) {
	withRig(t, outputs(Output{Wire: wire17, Follow: Presence}, Output{Wire: wire18, Follow: Health}), func(r *rig) {
		allocations := testing.AllocsPerRun(10, func() {
			r.hold(occupied, sec)
			r.hold(empty, sec)
		})
		if allocations != 0 {
			t.Errorf("%v allocations in 20 frames", allocations)
		}
	})
}

func BenchmarkUpdate(b *testing.B) {
	panel := Open(outputs(Output{Wire: wire17, Follow: Presence}), Options{Driver: NewSimulator()})
	defer panel.Close()
	for b.Loop() {
		panel.Update(occupied)
	}
}

func Example() {
	led := Output{Wire: Wire{Chip: Simulated, Pin: 17}, Follow: Presence}
	panel := Open(Config{Outputs: []Output{led}}, Options{})
	defer panel.Close()
	panel.Update(State{Sight: Seeing, Areas: []Area{{Present: false}}})
	fmt.Println(panel.Status()[0].Pin, panel.Status()[0].Active)
	// Output: GPIO17 false
}
