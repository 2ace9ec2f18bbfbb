package web

import (
	"slices"
	"sync"
	"time"

	"snowface/daemon/presence"
)

const (
	maxStreams   = 16
	recentVisits = 20
	// backlog is how far a stream may fall behind before it is ended. It holds
	// a full picture of people leaving and another arriving.
	backlog = 4 * presence.MaxTracks
)

// feed keeps the newest state and visits, and passes changes on to streams.
// Its lock is only ever held to copy values.
type feed struct {
	mu          sync.Mutex
	state       presence.State
	age         time.Duration // of the last frame when it was published
	visits      [recentVisits]presence.Event
	visitCount  int // how much of visits is in use, newest first
	events      uint64
	subscribers []*subscriber
}

// update is a visit event or, if that has no type, a new occupancy.
type update struct {
	event     presence.Event
	zone      string
	seeing    bool
	occupancy presence.Occupancy
}

type subscriber struct {
	updates chan update   // closed when it overflows
	frame   chan struct{} // signals a newer frame; nil unless frames are wanted
	overrun bool
}

func (f *feed) publish(state *presence.State, events []presence.Event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for i := range events {
		f.remember(&events[i])
	}
	newFrame := !state.Time.Equal(f.state.Time)
	for _, sub := range f.subscribers {
		for i := range events {
			sub.send(update{event: events[i]})
		}
		sub.sendOccupancy(&f.state, state)
		if newFrame || state.Seeing != f.state.Seeing {
			select {
			case sub.frame <- struct{}{}:
			default:
			}
		}
	}
	if newFrame {
		f.age = time.Since(state.Time)
	}
	f.state.CopyFrom(state)
}

// remember keeps one entry for each visit: its arrival, until it has left.
func (f *feed) remember(event *presence.Event) {
	f.events++
	at := slices.IndexFunc(f.visits[:f.visitCount], func(e presence.Event) bool { return e.Visit == event.Visit })
	if at < 0 {
		copy(f.visits[1:], f.visits[:])
		at, f.visitCount = 0, min(f.visitCount+1, recentVisits)
	}
	f.visits[at] = *event
}

// sendOccupancy sends what differs from before, or everything if that is nil.
func (s *subscriber) sendOccupancy(before, now *presence.State) {
	all := before == nil || before.Seeing != now.Seeing ||
		!slices.EqualFunc(before.Zones, now.Zones, func(a, b presence.ZoneState) bool { return a.Name == b.Name })
	if all || before.Occupancy != now.Occupancy {
		s.send(update{seeing: now.Seeing, occupancy: now.Occupancy})
	}
	for i, zone := range now.Zones {
		if all || before.Zones[i] != zone {
			s.send(update{zone: zone.Name, seeing: now.Seeing, occupancy: zone.Occupancy})
		}
	}
	if all && before != nil {
		for _, old := range before.Zones {
			if !hasZone(now, old.Name) { // a zone that is gone cannot see
				s.send(update{zone: old.Name})
			}
		}
	}
}

func hasZone(state *presence.State, name string) bool {
	return slices.ContainsFunc(state.Zones, func(zone presence.ZoneState) bool { return zone.Name == name })
}

func (s *subscriber) send(u update) {
	if s.overrun {
		return
	}
	select {
	case s.updates <- u:
	default:
		s.overrun = true
		close(s.updates)
	}
}

// subscribe returns a subscriber that starts with the present occupancy, or
// nil if there are too many.
func (f *feed) subscribe(frames bool) *subscriber {
	sub := &subscriber{updates: make(chan update, backlog)}
	if frames {
		sub.frame = make(chan struct{}, 1)
		sub.frame <- struct{}{}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.subscribers) >= maxStreams {
		return nil
	}
	sub.sendOccupancy(nil, &f.state)
	f.subscribers = append(f.subscribers, sub)
	return sub
}

func (f *feed) unsubscribe(sub *subscriber) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.subscribers = slices.DeleteFunc(f.subscribers, func(other *subscriber) bool { return other == sub })
}

func (f *feed) copyState(into *presence.State) {
	f.mu.Lock()
	defer f.mu.Unlock()
	into.CopyFrom(&f.state)
}

// snapshot is all that the feed knows at one moment.
type snapshot struct {
	state   presence.State
	age     time.Duration
	visits  []presence.Event
	events  uint64
	streams int
}

func (f *feed) snapshot() *snapshot {
	s := &snapshot{visits: make([]presence.Event, 0, recentVisits)}
	f.mu.Lock()
	defer f.mu.Unlock()
	s.state.CopyFrom(&f.state)
	s.age, s.events, s.streams = f.age, f.events, len(f.subscribers)
	s.visits = append(s.visits, f.visits[:f.visitCount]...)
	return s
}
