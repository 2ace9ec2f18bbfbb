package mqtt

import (
	"bytes"
	"io"
	"net"
	"strings"
	"testing"

	"snowface/internal/mqtttest"
)

func TestCommandsAsPeopleSendThem(t *testing.T) {
	broker := mqtttest.Start(t)
	r := running(t, broker, settings(broker), 0)
	for payload, want := range map[string]bool{"ON": true, "OFF": false, "off\r\n": false, "\uFEFFOn": true, "true": true, "0": false} {
		broker.Publish(hall+"enabled/set", payload, false)
		if got := receive(t, r.EnabledCommands()); got != want {
			t.Errorf("%q gave %v", payload, got)
		}
	}
	for payload, want := range map[string]float64{"1": 1, "0.55": 0.55, ".7\n": 0.7, "0": 0} {
		broker.Publish(hall+"threshold/set", payload, false)
		if got := receive(t, r.ThresholdCommands()); got != want {
			t.Errorf("%q gave %v", payload, got)
		}
	}
	if got := broker.Retained(hall + "#"); got[hall+"enabled"] != on || got[hall+"threshold"] != "0.5" {
		t.Errorf("a command was acknowledged before the daemon applied it: %q", got)
	}
}

func TestBadHugeAndRetainedCommandsAreRefusedOnOneConnection(t *testing.T) {
	broker := mqtttest.Start(t)
	huge := "ON" + strings.Repeat(" ", 8*maxPacket)
	broker.Publish(hall+"enabled/set", on, true)
	broker.Publish(hall+"threshold/set", huge, true)
	r := running(t, broker, settings(broker), 0)
	for _, payload := range []string{"maybe", `{"state":"ON"}`, "\xff\x00", "", huge} {
		broker.Publish(hall+"enabled/set", payload, false)
	}
	for _, payload := range []string{"NaN", "Inf", "-0.1", "1.01", "55", "0,5", "1e999", "ON"} {
		broker.Publish(hall+"threshold/set", payload, false)
	}
	broker.Publish(hall+"threshold/set", huge, false)
	r.logged.Await(t, `threshold/set error="it is over 64 bytes`)
	if len(r.enabled)+len(r.threshold) != 0 {
		t.Error("a bad command was passed on")
	}
	log := r.logged.String()
	for text, want := range map[string]int{"connected": 1, "no connection": 0, "is retained": 2, "ON or OFF": 1, "from 0 to 1": 1, "maybe": 0} {
		if strings.Count(log, text) != want {
			t.Errorf("want %q %d times in the log:\n%s", text, want, log)
		}
	}
}

func TestUnreadCommandsStallNothingAndTheLastWins(t *testing.T) {
	broker := mqtttest.Start(t)
	r := running(t, broker, settings(broker), 0)
	for range 10 {
		broker.Publish(hall+"enabled/set", on, false)
	}
	broker.Publish(hall+"enabled/set", off, false)
	broker.Publish(hall+"threshold/set", "0.7", false)
	receive(t, r.ThresholdCommands())
	if receive(t, r.EnabledCommands()) {
		t.Error("the request for privacy was lost")
	}
}

type recordedConn struct {
	net.Conn
	data io.Reader
}

func (c recordedConn) Read(p []byte) (int, error) { return c.data.Read(p) }

func FuzzLimitPackets(f *testing.F) {
	f.Add([]byte("\x20\x02\x00\x00\xd0\x00\x30\x04\x00\x01ab"))
	f.Add([]byte("\x30\xff\xff\xff\x7f\x00\x01a"))
	f.Add([]byte("\x90\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"))
	f.Fuzz(func(t *testing.T, data []byte) {
		filter := func(data []byte) []byte {
			passed, _ := io.ReadAll(limitPackets(recordedConn{data: bytes.NewReader(data)})) // any error ends a connection
			return passed
		}
		if once := filter(data); len(once) > len(data) || !bytes.Equal(filter(once), once) {
			t.Errorf("%q became %q", data, once)
		}
	})
}
