package hw

import (
	"slices"
	"sync"
	"time"
)

// Simulator is a [Driver] with no hardware behind it, for demonstrations and
// tests. Like the kernel, it gives each line to one holder at a time. It tells
// lines apart by number alone, and is safe for concurrent use.
type Simulator struct {
	mu   sync.Mutex
	pins map[Pin]*simulatedPin
}

// Change is a simulated output becoming active or inactive.
type Change struct {
	Active bool
	Time   time.Time
}

// historyLength bounds the memory of a demonstration that runs for days.
const historyLength = 1024

type simulatedPin struct {
	simulator *Simulator
	claimed   bool
	active    bool
	history   []Change
	edges     chan struct{}
}

// NewSimulator returns a Simulator whose lines are all free and inactive.
func NewSimulator() *Simulator { return &Simulator{pins: map[Pin]*simulatedPin{}} }

// pin needs s.mu held.
func (s *Simulator) pin(number Pin) *simulatedPin {
	if s.pins[number] == nil {
		s.pins[number] = &simulatedPin{simulator: s, edges: make(chan struct{}, 1)}
	}
	return s.pins[number]
}

func (s *Simulator) claim(number Pin) (*simulatedPin, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	pin := s.pin(number)
	if pin.claimed {
		return nil, BusyError{"simulation"}
	}
	pin.claimed = true
	return pin, nil
}

// Output implements [Driver].
func (s *Simulator) Output(w Wire) (Line, error) {
	pin, err := s.claim(w.Pin)
	if err != nil {
		return nil, err
	}
	return pin, pin.Set(false)
}

// Input implements [Driver].
func (s *Simulator) Input(w Wire) (Input, error) {
	pin, err := s.claim(w.Pin)
	if err != nil {
		return nil, err
	}
	return pin, nil
}

// Active reports whether a line is active. As on a Pi, a released output keeps its level.
func (s *Simulator) Active(number Pin) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pin(number).active
}

// History returns a line's latest changes, oldest first.
func (s *Simulator) History(number Pin) []Change {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.pin(number).history)
}

// Press holds a button down or lets it go. A press counts after 30 ms.
func (s *Simulator) Press(number Pin, down bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	pin := s.pin(number)
	pin.active = down
	pin.Interrupt()
}

func (p *simulatedPin) Set(active bool) error {
	p.simulator.mu.Lock()
	defer p.simulator.mu.Unlock()
	if active == p.active {
		return nil
	}
	if p.history == nil {
		p.history = make([]Change, 0, historyLength)
	} else if len(p.history) == historyLength {
		p.history = slices.Delete(p.history, 0, historyLength/2)
	}
	p.active, p.history = active, append(p.history, Change{active, time.Now()})
	return nil
}

func (p *simulatedPin) Active() bool {
	p.simulator.mu.Lock()
	defer p.simulator.mu.Unlock()
	return p.active
}

func (p *simulatedPin) Wait(timeout time.Duration) {
	select {
	case <-p.edges:
	case <-time.After(timeout):
	}
}

func (p *simulatedPin) Interrupt() { signal(p.edges) }

func (p *simulatedPin) Close() {
	p.simulator.mu.Lock()
	defer p.simulator.mu.Unlock()
	p.claimed = false
}
