package mqtt

import (
	"context"
	"maps"
	"slices"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"snowface/daemon/presence"
)

// window is how many messages may await an answer before more are held back.
const window = 32

// session publishes over one connection.
type session struct {
	client *Client
	link   *link
	topics topics

	news      news                 // guarded by the client's lock
	refusedAt map[string]time.Time // used only by receive

	failure   error // the first from publish, after which nothing is sent
	inFlight  []flight
	lastEvent int64             // the number of the last event sent
	held      map[string]string // the broker's retained payloads
	view      view
	stats     string
	statsDue  bool
	snapshots bool              // whether the announcement has the image entity
	entities  map[string]string // the platforms that Home Assistant may know, by key
	discovery string
}

// flight is a message that has not been answered yet.
type flight struct {
	token paho.Token
	sent  time.Time
	event *queuedEvent // nil for other messages
}

// unknown stands for a retained payload that has to be sent again.
const unknown = "\x00"

func newSession(client *Client, link *link, topics topics) *session {
	return &session{
		client: client, link: link, topics: topics, statsDue: true,
		refusedAt: map[string]time.Time{}, held: map[string]string{}, entities: map[string]string{},
	}
}

// serve publishes until the connection fails or is retired. It never waits for an
// answer before it sends a change, so one slow answer delays nothing.
func (s *session) serve(retired <-chan struct{}) error {
	statsTicker := time.NewTicker(s.client.timing.stats)
	defer statsTicker.Stop()
	overdue := time.NewTimer(s.link.patience)
	defer overdue.Stop()
	for {
		if len(s.inFlight) < window {
			s.publishNews()
		}
		if s.failure != nil {
			return s.failure
		}
		var answered <-chan struct{}
		overdue.Stop()
		if len(s.inFlight) > 0 {
			answered = s.inFlight[0].token.Done()
			overdue.Reset(s.link.patience - time.Since(s.inFlight[0].sent))
		}
		select {
		case <-s.client.wake:
		case <-statsTicker.C:
			s.statsDue = true
		case <-answered:
			if err := s.land(); err != nil {
				return err
			}
		case <-overdue.C:
			return errStalled
		case <-s.link.alive.Done():
			return context.Cause(s.link.alive)
		case <-retired:
			return s.sayGoodbye()
		}
	}
}

// publishNews sends what callers have left: state first, since it is most urgent.
func (s *session) publishNews() {
	c := s.client
	c.mu.Lock()
	if !c.known {
		c.mu.Unlock()
		return
	}
	changed := c.changed || s.statsDue
	var next view
	var told news
	if changed {
		next, told = view{c.view.summary, slices.Clone(c.view.zones)}, s.news
		c.changed, s.news = false, news{}
	}
	stats, snapshots := c.stats, c.config.Snapshot
	stats.DroppedEvents = c.events.dropped
	dropped, events := c.events.unlogged(), c.events.after(s.lastEvent, window)
	faces, picture := c.faces.take(), c.snapshot.take()
	c.mu.Unlock()

	if changed {
		s.absorb(told)
		s.publishState(next, stats, snapshots)
	}
	for _, event := range events {
		s.publish(s.topics.own("event"), 1, false, encode(event.Event), &event)
		s.lastEvent = event.number
	}
	if faces != nil {
		s.publish(s.topics.own("faces"), 0, false, encode(faces), nil)
	}
	if picture != nil {
		s.publish(s.topics.own("snapshot"), 1, false, string(picture), nil)
	}
	if dropped > 0 {
		c.log.Warn("the event queue overflowed; the oldest were lost", "events", dropped)
	}
}

// absorb corrects what the session believes that the broker holds.
func (s *session) absorb(told news) {
	if told.resend {
		for topic := range s.held {
			s.held[topic] = unknown
		}
	}
	if told.miscalled {
		s.held[s.topics.own("status")] = unknown
	}
	for _, topic := range told.zones {
		if _, ours := s.held[topic]; !ours {
			s.held[topic] = unknown
		}
	}
	if told.entities != nil {
		maps.Copy(s.entities, told.entities)
		s.discovery = ""
	}
}

func (s *session) publishState(next view, figures stats, snapshots bool) {
	sameName := func(a, b presence.ZoneState) bool { return a.Name == b.Name }
	if s.discovery == "" || snapshots != s.snapshots || !slices.EqualFunc(next.zones, s.view.zones, sameName) {
		s.prepareDiscovery(next.zones, snapshots)
	}
	if s.statsDue || next.totals != s.view.totals || next.running != s.view.running {
		figures.FPS, figures.DwellSeconds = tenths(figures.FPS), tenths(figures.DwellSeconds)
		s.stats = encode(figures)
	}
	if s.statsDue {
		s.held[s.topics.own("stats")], s.statsDue = unknown, false
	}
	s.view, s.snapshots = next, snapshots
	s.hold(online)
}

// prepareDiscovery makes the announcement, and first removes the entities that it lacks.
func (s *session) prepareDiscovery(zones []presence.ZoneState, snapshots bool) {
	if s.topics.discovery == "" {
		return
	}
	components := s.topics.components(zones, snapshots)
	if removals := withRemovals(components, s.entities); removals != nil {
		s.retain(message{s.topics.discovery, s.topics.announce(removals)})
	}
	s.discovery = s.topics.announce(components)
	clear(s.entities)
	for key, c := range components {
		s.entities[key] = c.Platform
	}
}

// hold makes the broker's retained topics match the view. Status goes last, so
// that what a crash left behind is replaced before it is believed.
func (s *session) hold(status string) {
	var wanted []message
	if s.topics.discovery != "" {
		wanted = append(wanted, message{s.topics.discovery, s.discovery})
	}
	wanted = append(wanted, s.topics.retained(s.view, s.stats)...)
	leftover := maps.Clone(s.held)
	for _, m := range wanted {
		s.retain(m)
		delete(leftover, m.topic)
	}
	delete(leftover, s.topics.own("status"))
	for topic := range leftover {
		s.retain(message{topic, ""})
		delete(s.held, topic)
	}
	s.retain(message{s.topics.own("status"), status})
}

func (s *session) retain(m message) {
	if payload, sent := s.held[m.topic]; !sent || payload != m.payload {
		s.held[m.topic] = m.payload
		s.publish(m.topic, 1, true, m.payload, nil)
	}
}

func (s *session) publish(topic string, qos byte, retained bool, payload string, event *queuedEvent) {
	if s.failure != nil {
		return
	}
	var token paho.Token
	if token, s.failure = s.link.publish(topic, qos, retained, payload); s.failure == nil {
		s.inFlight = append(s.inFlight, flight{token, time.Now(), event})
	}
}

// land waits for the answer to the oldest message.
func (s *session) land() error {
	oldest := s.inFlight[0]
	if err := s.link.await(oldest.token); err != nil {
		return err
	}
	s.inFlight = s.inFlight[1:]
	event := oldest.event
	if event == nil {
		return nil
	}
	s.client.mu.Lock()
	s.client.events.acknowledge(event.number)
	s.client.mu.Unlock()
	// The answer shows that the broker is not stalled, so this will not sit in a buffer.
	if event.Type == presence.Arrived && time.Since(event.raised) < s.client.timing.fresh {
		s.publish(s.topics.own("arrival"), 0, false, encode(event.Event), nil)
	}
	return nil
}

func (s *session) landAll() error {
	for len(s.inFlight) > 0 {
		if err := s.land(); err != nil {
			return err
		}
	}
	return s.failure
}

// sayGoodbye flushes and says offline. If it fails, the will says so instead.
func (s *session) sayGoodbye() error {
	s.statsDue = true
	for sent := int64(-1); sent != s.lastEvent; {
		sent = s.lastEvent
		s.publishNews()
		if err := s.landAll(); err != nil {
			return err
		}
	}
	if s.stats == "" { // nothing was ever published
		s.retain(message{s.topics.own("status"), offline})
	} else {
		s.client.mu.Lock()
		next := topicsOf(s.client.config)
		s.client.mu.Unlock()
		if next.discovery != s.topics.discovery {
			s.discovery = "" // removes the device, which will not come back under this name
		}
		s.view.camera, s.view.seeing, s.view.picture = false, false, ""
		s.hold(offline)
	}
	if err := s.landAll(); err != nil {
		return err
	}
	s.link.leave()
	return nil
}
