package mqtt

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"snowface/daemon/mqtt/address"
)

// timing holds every wait, so that tests can shorten them.
type timing struct {
	firstRetry, lastRetry time.Duration // the pause between attempts doubles from one to the other
	answer                time.Duration // how long a broker may take over anything
	goodbye               time.Duration // how long Close waits
	fresh                 time.Duration // an older arrival does not reach Home Assistant
	stats                 time.Duration
	steady                time.Duration // a connection that lasts this long was not evicted
}

var defaultTiming = timing{
	firstRetry: 250 * time.Millisecond, lastRetry: 5 * time.Second,
	answer: 10 * time.Second, goodbye: 3 * time.Second, fresh: 3 * time.Second,
	stats: 30 * time.Second, steady: 30 * time.Second,
}

// term is the time for which one set of connection settings is in force.
type term struct {
	config  Config
	retired context.Context // ends on Reconfigure and Close
}

// nextTerm returns nil once the client is closed.
func (c *Client) nextTerm(ctx context.Context) *term {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil
	}
	t := &term{config: c.config}
	t.retired, c.retire = context.WithCancel(ctx)
	c.status = Status{}
	if broker, err := address.ParseBroker(c.config.Broker); err == nil {
		c.status.Broker = broker.String()
	}
	return t
}

func (c *Client) run(ctx context.Context, t *term) {
	defer close(c.stopped)
	for ; t != nil; t = c.nextTerm(ctx) {
		if t.config.Broker == "" {
			<-t.retired.Done()
		} else {
			c.keepConnected(ctx, t)
		}
	}
}

// evictions is how many short connections in a row point to a shared id.
const evictions = 4

var errEvicted = errors.New("the broker keeps closing the connection: another device may have the same id; give each its own")

// keepConnected makes a new paho client for each connection, because paho's own
// reconnection replays stale messages out of order and forgets subscriptions.
func (c *Client) keepConnected(ctx context.Context, t *term) {
	log := c.log.With("broker", c.Status().Broker)
	pause, short, logged := c.timing.firstRetry, 0, ""
	for last := false; ; {
		var since time.Time
		err := c.converse(ctx, t, func() {
			since = time.Now()
			if short < evictions {
				log.Info("connected to the broker", "topics", rootTopic+t.config.ID)
				logged = ""
			}
		})
		if since.IsZero() || time.Since(since) > c.timing.steady {
			short = 0
		} else {
			short++
		}
		if short >= evictions && errors.Is(err, errHungUp) {
			err, pause = errEvicted, c.timing.lastRetry
		} else if !since.IsZero() {
			pause = c.timing.firstRetry
		}
		c.setStatus(false, err)
		if err != nil && err.Error() != logged && ctx.Err() == nil {
			logged = err.Error()
			log.Warn("no connection to the broker; will keep trying", "error", err)
		}
		if last || t.retired.Err() != nil {
			return
		}
		select {
		case <-time.After(pause/2 + rand.N(pause/2)): // spreads a fleet's return
			pause = min(2*pause, c.timing.lastRetry)
		case <-t.retired.Done():
			if last = c.closingWithEvents(); !last {
				return
			}
		}
	}
}

// closingWithEvents reports whether one more attempt could save events.
func (c *Client) closingWithEvents() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.closed && len(c.events.queue) > 0
}

// converse makes one connection and serves it to its end, which is nil after a goodbye.
func (c *Client) converse(ctx context.Context, t *term, connected func()) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	defer context.AfterFunc(t.retired, func() { time.AfterFunc(c.timing.goodbye, hangUp) })()
	topics := topicsOf(t.config)
	link, err := dial(ctx, t.config, c.timing.answer, "", topics.own("status"))
	if err != nil {
		return err
	}
	s := newSession(c, link, topics)
	refusal, err := s.subscribe()
	if err != nil {
		return err
	}
	connected()
	c.setStatus(true, refusal)
	if refusal != nil {
		c.log.Warn("commands will not arrive", "error", refusal)
	}
	return s.serve(t.retired.Done())
}

func (c *Client) setStatus(connected bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if connected {
		close(c.online)
	} else if c.status.Connected {
		c.online = make(chan struct{})
		c.snapshot.discard()
	}
	c.status.Connected, c.status.Err = connected, err
}
