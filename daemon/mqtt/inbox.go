package mqtt

import (
	"fmt"
	"strings"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"
)

// maxLeftovers bounds the stale zone topics noted between two rounds of publishing.
const maxLeftovers = 1024

// news is what the broker has told a session since it last published.
type news struct {
	resend    bool              // Home Assistant has restarted
	miscalled bool              // status says offline, as when an old will comes late
	zones     []string          // zone topics that the broker retains
	entities  map[string]string // the platforms in the announcement that it retains
}

// subscribe listens for commands, and for what an earlier run left behind, such
// as a zone that has since been deleted. A refusal does not end the connection.
func (s *session) subscribe() (refusal, err error) {
	commands := []string{s.topics.own("enabled/set"), s.topics.own("threshold/set")}
	filters := []string{commands[0], commands[1], s.topics.own("status"), s.topics.own("zone/+/+")}
	if s.topics.discovery != "" {
		filters = append(filters, s.topics.birth, s.topics.discovery)
	}
	refused, err := s.link.subscribe(s.receive, filters...)
	if refused == commands[0] || refused == commands[1] {
		refusal = errRefused("subscribe to", refused)
	}
	return refusal, err
}

func errRefused(action, topic string) error {
	return fmt.Errorf("the broker does not let this user %s %s: check its access list", action, topic)
}

// receive runs on paho's goroutine, and must never wait for the broker.
func (s *session) receive(message paho.Message) {
	var refusal error
	switch message.Topic() {
	case s.topics.own("enabled/set"):
		refusal = deliver(message, parseEnabled, s.client.enabled)
	case s.topics.own("threshold/set"):
		refusal = deliver(message, parseThreshold, s.client.threshold)
	default:
		s.note(message)
	}
	if refusal == nil {
		return
	}
	// A flood of bad commands must not become a flood of writes to the SD card.
	if cause := message.Topic() + refusal.Error(); time.Since(s.refusedAt[cause]) > time.Minute {
		s.refusedAt[cause] = time.Now()
		s.client.log.Warn("command refused", "topic", message.Topic(), "error", refusal)
	}
}

func (s *session) note(message paho.Message) {
	topic, live := message.Topic(), !message.Retained()
	var entities map[string]string
	if topic == s.topics.discovery && !live {
		entities = platforms(message.Payload())
	}
	s.client.mu.Lock()
	defer s.client.mu.Unlock()
	switch {
	case live && topic == s.topics.birth && string(message.Payload()) == online:
		s.news.resend = true
	case live && topic == s.topics.own("status") && string(message.Payload()) == offline:
		s.news.miscalled = true
	case entities != nil:
		s.news.entities = entities
	case !live && strings.HasPrefix(topic, s.topics.own("zone/")) && len(s.news.zones) < maxLeftovers:
		s.news.zones = append(s.news.zones, topic)
	default:
		return
	}
	s.client.changed = true
	replace(s.client.wake, struct{}{})
}
