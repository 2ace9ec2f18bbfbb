package hw

import (
	"cmp"
	"log/slog"
	"slices"
	"sync"
	"time"
)

// stallAfter is how long a state is believed without an Update. Then the
// panel acts as if blind, so a stuck program holds no relay and shows a fault.
const stallAfter = 10 * time.Second

// Options are a Panel's surroundings. The zero value drives real pins.
type Options struct {
	Driver Driver       // nil: [System]
	Log    *slog.Logger // nil: the default logger
	Record string       // a file in which to note the outputs for [Recorded]; empty: none
}

// Status describes one output.
type Status struct {
	Output
	Active bool
	Err    error // why the line is not being driven
}

// Panel drives outputs from a goroutine of its own, so that a slow chip never
// holds up the caller. It is safe for concurrent use.
type Panel struct {
	wake    chan struct{}
	presses chan struct{}
	stop    chan struct{}
	stopped chan struct{}
	closing sync.Once

	mu       sync.Mutex // never held during I/O
	state    State
	updated  time.Time
	stalled  bool
	arrivals []string // zones entered since the last step
	config   *Config  // waiting to be applied
	status   []Status
}

// Open claims the lines and leaves every output inactive. A line that cannot be
// claimed is logged, shown by [Panel.Status] and tried again every few seconds.
func Open(config Config, options Options) *Panel {
	p := &Panel{
		wake: make(chan struct{}, 1), presses: make(chan struct{}, 1),
		stop: make(chan struct{}), stopped: make(chan struct{}),
		updated: time.Now(), config: &config,
	}
	options.Log = cmp.Or(options.Log, slog.Default())
	if options.Driver == nil {
		options.Driver = System()
	}
	board := &board{Options: options, presses: p.presses}
	go p.run(board, p.step(board))
	return p
}

// Update gives the room's state, which is copied. Call it on every frame, and at
// least every few seconds when there are none. It allocates only to grow.
func (p *Panel) Update(state State) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.updated = time.Now()
	if p.stalled || state.Sight != p.state.Sight || !slices.Equal(state.Areas, p.state.Areas) {
		p.state = State{state.Sight, append(p.state.Areas[:0], state.Areas...)}
		p.stalled = false
		signal(p.wake)
	}
}

// Arrived pulses the arrival outputs of a zone, or of the whole picture for "".
// Call it after the Update for the same frame.
func (p *Panel) Arrived(zone string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !slices.Contains(p.arrivals, zone) {
		p.arrivals = append(p.arrivals, zone)
	}
	signal(p.wake)
}

// Reconfigure changes the outputs and the button. A wire that stays is not
// released, so its relay does not drop out.
func (p *Panel) Reconfigure(config Config) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.config = &config
	signal(p.wake)
}

// Presses delivers a value for each press of the button.
func (p *Panel) Presses() <-chan struct{} { return p.presses }

// Status describes each output, in the order of the configuration.
func (p *Panel) Status() []Status {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.status)
}

// Close makes every output inactive and releases all lines.
func (p *Panel) Close() {
	p.closing.Do(func() { close(p.stop) })
	<-p.stopped
}

func (p *Panel) run(board *board, wait time.Duration) {
	defer close(p.stopped)
	timer := time.NewTimer(wait)
	defer timer.Stop()
	for {
		select {
		case <-p.stop:
			board.close()
			p.report(board)
			return
		case <-p.wake:
		case <-timer.C:
		}
		timer.Reset(p.step(board))
	}
}

// step brings the lines up to date, and returns when to do so again.
func (p *Panel) step(board *board) time.Duration {
	p.mu.Lock()
	config := p.config
	board.state = State{p.state.Sight, append(board.state.Areas[:0], p.state.Areas...)}
	board.arrivals = append(board.arrivals[:0], p.arrivals...)
	p.config, p.arrivals = nil, p.arrivals[:0]
	trusted := stallAfter - time.Since(p.updated)
	if p.stalled = trusted <= 0; p.stalled {
		board.state.Sight, trusted = Blind, never
	}
	p.mu.Unlock()

	if config != nil {
		board.configure(*config)
	}
	wait := board.step(time.Now())
	p.report(board)
	return min(wait, trusted)
}

func (p *Panel) report(board *board) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.status = p.status[:0]
	for _, o := range board.outputs {
		p.status = append(p.status, Status{o.Output, o.driven, o.err})
	}
}

// signal leaves one token in a channel of capacity one.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
