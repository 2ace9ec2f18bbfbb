//go:build soak

package soak

import (
	"encoding/json"
	"fmt"
	"net"
	"sync"
	"testing"

	"github.com/eclipse/paho.mqtt.golang/packets"

	"snowface/daemon/presence"
)

// tap passes packets between daemon and broker, and notes each event that the
// broker acknowledged. A subscriber would also miss what a killed broker loses,
// which is no fault of the daemon's.
type tap struct {
	url string

	mu           sync.Mutex
	acknowledged map[string]bool // by eventName
}

func eventName(t testing.TB, payload []byte) string {
	var event presence.Event
	if err := json.Unmarshal(payload, &event); err != nil {
		t.Errorf("event %q: %v", payload, err)
	}
	return string(event.Type) + " " + event.Visit
}

func newTap(t testing.TB, brokerPort int) *tap {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	p := &tap{url: "mqtt://" + listener.Addr().String(), acknowledged: map[string]bool{}}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			if broker, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", brokerPort)); err == nil {
				p.join(t, client, broker)
			} else {
				client.Close()
			}
		}
	}()
	return p
}

func (p *tap) join(t testing.TB, client, broker net.Conn) {
	sent := map[uint16]string{}
	pass := func(from, to net.Conn) {
		defer to.Close()
		for {
			packet, err := packets.ReadPacket(from)
			if err != nil {
				return
			}
			p.mu.Lock()
			switch packet := packet.(type) {
			case *packets.PublishPacket:
				if packet.TopicName == "snowface/soak/event" {
					sent[packet.MessageID] = eventName(t, packet.Payload)
				}
			case *packets.PubackPacket:
				if name, isEvent := sent[packet.MessageID]; isEvent && from == broker {
					p.acknowledged[name] = true
					delete(sent, packet.MessageID)
				}
			}
			p.mu.Unlock()
			if packet.Write(to) != nil {
				return
			}
		}
	}
	go pass(client, broker)
	go pass(broker, client)
}

func (p *tap) saw(name string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.acknowledged[name]
}
