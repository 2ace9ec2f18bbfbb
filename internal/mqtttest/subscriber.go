package mqtttest

import (
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"
)

// Message is one message as a subscriber received it.
type Message struct {
	Topic, Payload string
	QoS            byte
	Retained       bool // it was stored before the subscription
	Time           time.Time
}

// Subscriber records messages. It does not survive a restart of the broker.
type Subscriber struct {
	t      T
	client paho.Client
	marker string // a topic of its own, for Sync
	marked chan struct{}
	news   chan struct{}

	mu       sync.Mutex
	messages []Message
	cursors  map[string]int // by topic, where Next and Await go on
}

// Subscribe records what matches the filters from now on, retained messages included.
func (b *Broker) Subscribe(filters ...string) *Subscriber {
	b.t.Helper()
	s := b.subscribe(filters...)
	b.t.Cleanup(s.Close)
	return s
}

const markers = "mqtttest/"

func (b *Broker) subscribe(filters ...string) *Subscriber {
	b.t.Helper()
	id := rand.Text()
	s := &Subscriber{t: b.t, marker: markers + id, marked: make(chan struct{}, 1), news: make(chan struct{}, 1), cursors: map[string]int{}}
	s.client = paho.NewClient(paho.NewClientOptions().AddBroker("tcp://" + loopback(b.watchPort)).
		SetClientID(id).SetAutoReconnect(false).SetConnectTimeout(Patience).
		SetDefaultPublishHandler(func(_ paho.Client, m paho.Message) { s.record(m) }))
	s.wait(s.client.Connect())
	for _, filter := range append(slices.Clone(filters), s.marker) {
		s.wait(s.client.Subscribe(filter, 1, nil))
	}
	s.Sync()
	return s
}

// Publish sends one message at QoS 1.
func (b *Broker) Publish(topic, payload string, retained bool) {
	b.t.Helper()
	s := b.subscribe()
	defer s.Close()
	s.wait(s.client.Publish(topic, 1, retained, payload))
}

// Retained returns the payloads that the broker holds now, by topic.
func (b *Broker) Retained(filter string) map[string]string {
	b.t.Helper()
	s := b.subscribe(filter)
	defer s.Close()
	retained := map[string]string{}
	for _, m := range s.Messages() {
		if m.Retained {
			retained[m.Topic] = m.Payload
		}
	}
	return retained
}

// AwaitRetained waits until the broker holds each payload; "" means none.
func (b *Broker) AwaitRetained(want map[string]string) {
	b.t.Helper()
	var wrong []string
	for deadline := time.Now().Add(Patience); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		got := b.Retained("#")
		wrong = nil
		for _, topic := range slices.Sorted(maps.Keys(want)) {
			if got[topic] != want[topic] {
				wrong = append(wrong, fmt.Sprintf("%s is %q, want %q", topic, got[topic], want[topic]))
			}
		}
		if wrong == nil {
			return
		}
	}
	b.t.Fatalf("retained %s", strings.Join(wrong, "; "))
}

func (s *Subscriber) record(m paho.Message) {
	notify := s.news
	switch {
	case m.Topic() == s.marker:
		notify = s.marked
	case strings.HasPrefix(m.Topic(), markers):
		return
	default:
		s.mu.Lock()
		s.messages = append(s.messages, Message{m.Topic(), string(m.Payload()), m.Qos(), m.Retained(), time.Now()})
		s.mu.Unlock()
	}
	select {
	case notify <- struct{}{}:
	default:
	}
}

func (s *Subscriber) wait(token paho.Token) {
	s.t.Helper()
	if !token.WaitTimeout(Patience) {
		s.t.Fatalf("mqtttest: the broker did not answer")
	}
	must(s.t, token.Error())
}

// Sync returns once everything that the broker had received has been recorded.
func (s *Subscriber) Sync() {
	s.t.Helper()
	s.wait(s.client.Publish(s.marker, 1, false, "sync"))
	select {
	case <-s.marked:
	case <-time.After(Patience):
		s.t.Fatalf("mqtttest: the broker delivers nothing")
	}
}

// Messages returns everything recorded so far, in order.
func (s *Subscriber) Messages() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.messages)
}

// Payloads returns those recorded so far on one topic, in order.
func (s *Subscriber) Payloads(topic string) []string {
	var payloads []string
	for _, m := range s.Messages() {
		if m.Topic == topic {
			payloads = append(payloads, m.Payload)
		}
	}
	return payloads
}

// Next waits for the first message on a topic that Next and Await have not yet passed.
func (s *Subscriber) Next(topic string) Message {
	s.t.Helper()
	return s.find(topic, "message", func(string) bool { return true })
}

// Await is Next, but passes over messages with other payloads.
func (s *Subscriber) Await(topic, payload string) Message {
	s.t.Helper()
	return s.find(topic, fmt.Sprintf("%q", payload), func(got string) bool { return got == payload })
}

func (s *Subscriber) find(topic, what string, match func(string) bool) Message {
	s.t.Helper()
	deadline := time.After(Patience)
	for {
		if m, found := s.advance(topic, match); found {
			return m
		}
		select {
		case <-s.news:
		case <-deadline:
			s.t.Fatalf("no further %s on %s; it has had %.200q", what, topic, s.Payloads(topic))
		}
	}
}

func (s *Subscriber) advance(topic string, match func(string) bool) (Message, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.cursors[topic] < len(s.messages) {
		m := s.messages[s.cursors[topic]]
		s.cursors[topic]++
		if m.Topic == topic && match(m.Payload) {
			return m, true
		}
	}
	return Message{}, false
}

// Close disconnects early; it is otherwise done when the test ends.
func (s *Subscriber) Close() { s.client.Disconnect(100) }
