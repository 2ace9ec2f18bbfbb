package hw

import "time"

// The patterns of a health output.
const (
	heartbeatOn, heartbeatPeriod = 100 * time.Millisecond, 2 * time.Second
	faultOn, faultPeriod         = 200 * time.Millisecond, 400 * time.Millisecond
)

// never is a wait that no timer needs to end.
const never = time.Duration(1<<63 - 1)

// indicator decides when one output is active. It does no I/O.
type indicator struct {
	Output
	active   bool
	since    time.Time // when active last changed; zero if it never has
	expired  bool      // LongestOn cut it off, and the cause has not ended since
	pulseEnd time.Time
	sight    Sight
	sightAt  time.Time // when sight last changed, where a health pattern starts
}

// step moves to now, and returns how long it can wait if nothing else happens.
func (i *indicator) step(now time.Time, state State, arrived bool) time.Duration {
	wanted, wait := i.wanted(now, state, arrived)
	i.expired = i.expired && wanted
	if wanted && !i.active && !i.expired {
		if rest := i.restLeft(now); rest > 0 {
			return min(wait, rest)
		}
		i.active, i.since = true, now
	}
	if i.active && wanted && i.LongestOn > 0 {
		left := i.LongestOn - now.Sub(i.since)
		if left > 0 {
			return min(wait, left)
		}
		i.expired = true
	}
	if i.active && (!wanted || i.expired) {
		i.active, i.since = false, now
	}
	return wait
}

// restLeft is what remains of ShortestOff.
func (i *indicator) restLeft(now time.Time) time.Duration {
	if i.active || i.since.IsZero() {
		return 0
	}
	return i.ShortestOff - now.Sub(i.since)
}

// wanted is the level before a relay's limits, and how long it lasts by itself.
func (i *indicator) wanted(now time.Time, state State, arrived bool) (bool, time.Duration) {
	seeing := state.Sight == Seeing
	switch i.Follow {
	case Presence:
		return seeing && state.area(i.Zone).Present, never
	case Count:
		return seeing && state.area(i.Zone).Count >= max(i.MinCount, 1), never
	case Arrival:
		return i.pulse(now, seeing, arrived)
	case Health:
		return i.blink(now, state.Sight)
	}
	return false, never
}

func (i *indicator) pulse(now time.Time, seeing, arrived bool) (bool, time.Duration) {
	cooled := i.pulseEnd.IsZero() || now.Sub(i.pulseEnd) >= i.Cooldown
	// An arrival during a relay's rest is ignored: a late or clipped pulse would mislead.
	if arrived && seeing && cooled && i.restLeft(now) <= 0 {
		i.pulseEnd = now.Add(i.Pulse)
	}
	if !now.Before(i.pulseEnd) {
		return false, never
	}
	if !seeing {
		i.pulseEnd = now
		return false, never
	}
	return true, i.pulseEnd.Sub(now)
}

func (i *indicator) blink(now time.Time, sight Sight) (bool, time.Duration) {
	if sight != i.sight {
		i.sight, i.sightAt = sight, now
	}
	on, period := heartbeatOn, heartbeatPeriod
	switch sight {
	case Starting, Private:
		return false, never
	case Blind:
		on, period = faultOn, faultPeriod
	case Seeing:
	}
	phase := now.Sub(i.sightAt) % period
	if phase < on {
		return true, on - phase
	}
	return false, period - phase
}
