// Package mqtt publishes the room's state to a broker, announces the device to
// Home Assistant and takes its commands. docs/mqtt.md lists the topics.
//
// Callers only leave values in a [Client]; one goroutine does all the talking.
// It keeps the newest value of each state topic and a bounded queue of events,
// so nothing that a broker does can delay a caller or grow the process.
package mqtt

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"snowface/daemon/config"
	"snowface/daemon/presence"
)

// Config says where to publish, and as whom. With no broker, a Client is idle.
type Config struct {
	config.MQTT
	ID      string // names the topics and the connection
	Version string // shown by Home Assistant
}

// PictureOK is the [Health.Picture] of a camera that shows something.
const PictureOK = "ok"

// Health is what is published beside the room's state.
type Health struct {
	Enabled   bool    // privacy is off, and that is on disk
	Camera    bool    // frames are arriving
	Picture   string  // ok, dark, washed_out or frozen
	Threshold float64 // the one in force
	FPS       float64 // frames processed a second
	Dropped   int64   // frames skipped since the start
}

// Status describes the connection.
type Status struct {
	Broker        string // without its login; empty if there is none
	Connected     bool
	Err           error // why it is not connected, or cannot take commands
	QueuedEvents  int   // not yet acknowledged
	DroppedEvents int64 // lost to a full queue since the start
}

// Client is safe for concurrent use. Only Close and WaitConnected ever wait.
type Client struct {
	log       *slog.Logger
	timing    timing
	wake      chan struct{}
	enabled   chan bool
	threshold chan float64
	abort     context.CancelFunc // cuts off a goodbye that takes too long
	stopped   chan struct{}

	mu       sync.Mutex // never held during I/O
	config   Config
	retire   context.CancelFunc // ends the use of the current connection settings
	closed   bool
	known    bool // Update has been called
	view     view
	changed  bool // view differs from what was last taken
	stats    stats
	faces    faceFeed
	events   eventQueue
	snapshot snapshot
	status   Status
	online   chan struct{} // closed while connected
}

// Start connects in the background, and reconnects for ever. Failures are logged
// once each and shown by [Client.Status]. Nothing is published before the first
// [Client.Update].
func Start(config Config, log *slog.Logger) *Client { return start(config, log, defaultTiming) }

func start(config Config, log *slog.Logger, timing timing) *Client {
	ctx, abort := context.WithCancel(context.Background())
	c := &Client{
		log: log, timing: timing, config: config, abort: abort,
		wake: make(chan struct{}, 1), enabled: make(chan bool, 1), threshold: make(chan float64, 1),
		stopped: make(chan struct{}), online: make(chan struct{}),
	}
	go c.run(ctx, c.nextTerm(ctx))
	return c
}

// Update gives the room's state, which is copied. Call it on every frame, and
// whenever something changes between frames. It allocates only to grow.
func (c *Client) Update(room *presence.State, health Health) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := summarise(room, health)
	zones := room.Zones
	changed := !c.known || now != c.view.summary || !slices.Equal(zones, c.view.zones)
	if changed {
		c.view = view{now, append(c.view.zones[:0], zones...)}
		c.known, c.changed = true, true
	}
	c.stats = stats{Totals: room.Totals, FPS: health.FPS, DroppedFrames: health.Dropped}
	if !health.Enabled {
		c.snapshot.discard()
	}
	if c.faces.offer(room, now.seeing, c.config.FacesPerSecond) || changed {
		replace(c.wake, struct{}{})
	}
}

// Event queues an arrival or a departure. Call it after the Update for its frame.
func (c *Client) Event(event presence.Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.config.Broker != "" {
		c.events.add(event, time.Now())
		replace(c.wake, struct{}{})
	}
}

// EnabledCommands delivers the newest unread command to the privacy switch.
// Acknowledge it through [Health.Enabled].
func (c *Client) EnabledCommands() <-chan bool { return c.enabled }

// ThresholdCommands delivers the newest unread threshold, from 0 to 1.
func (c *Client) ThresholdCommands() <-chan float64 { return c.threshold }

// Reconfigure reconnects if it has to. Queued events are kept for the new broker.
func (c *Client) Reconfigure(config Config) {
	c.mu.Lock()
	defer c.mu.Unlock()
	old := c.config
	c.config, c.changed = config, true
	if !config.Snapshot {
		c.snapshot.discard()
	}
	old.FacesPerSecond, old.Snapshot = config.FacesPerSecond, config.Snapshot
	if old != config {
		c.retire()
	}
	replace(c.wake, struct{}{})
}

// Status describes the connection.
func (c *Client) Status() Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	status := c.status
	status.QueuedEvents, status.DroppedEvents = len(c.events.queue), c.events.dropped
	return status
}

// WaitConnected reports whether a connection came up before ctx ended. With no
// broker it returns false at once.
func (c *Client) WaitConnected(ctx context.Context) bool {
	c.mu.Lock()
	online, idle := c.online, c.config.Broker == ""
	c.mu.Unlock()
	if idle {
		return false
	}
	select {
	case <-online:
		return true
	case <-ctx.Done():
		return false
	}
}

// Close delivers the queued events, clears presence and says offline. It gives
// up after a few seconds, and logs how many events were lost.
func (c *Client) Close() {
	c.mu.Lock()
	again := c.closed
	c.closed = true
	c.retire()
	c.mu.Unlock()
	select {
	case <-c.stopped:
	case <-time.After(c.timing.goodbye):
	}
	c.abort()
	if lost := c.Status().QueuedEvents; lost > 0 && !again {
		c.log.Warn("events were not delivered to the broker", "events", lost)
	}
}

// replace leaves value in a channel of capacity one, in place of an unread one.
func replace[T struct{} | bool | float64](c chan T, value T) {
	for {
		select {
		case c <- value:
			return
		default:
		}
		select {
		case <-c:
		default:
		}
	}
}
