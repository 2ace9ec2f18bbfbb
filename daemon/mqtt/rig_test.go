package mqtt

import (
	"context"
	"encoding/json"
	"image"
	"log/slog"
	"strconv"
	"testing"
	"time"

	"snowface/daemon/config"
	"snowface/daemon/presence"
	"snowface/internal/mqtttest"
	"snowface/internal/testkit"
)

const (
	hall          = "snowface/hall/"
	hallDiscovery = "homeassistant/device/snowface_hall/config"
)

var healthy = Health{Enabled: true, Camera: true, Picture: PictureOK, Threshold: 0.5, FPS: 15}

// patient retries at once, and never gives up on a busy machine.
var patient = timing{
	firstRetry: 4 * time.Millisecond, lastRetry: 20 * time.Millisecond,
	answer: mqtttest.Patience, goodbye: mqtttest.Patience, fresh: time.Hour, stats: time.Hour, steady: 0,
}

func settings(broker *mqtttest.Broker) Config {
	c := Config{MQTT: config.Default().MQTT, ID: "hall", Version: "1.2.3"}
	c.Broker = broker.URL
	return c
}

// rig is a client with its log.
type rig struct {
	*Client
	t      *testing.T
	logged testkit.Transcript
}

func newRig(t *testing.T, config Config, timing timing) *rig {
	r := &rig{t: t}
	r.Client = start(config, slog.New(slog.NewTextHandler(&r.logged, nil)), timing)
	t.Cleanup(r.crash)
	return r
}

// running returns a connected client that sees the given number of people.
func running(t *testing.T, broker *mqtttest.Broker, config Config, people int, zones ...string) *rig {
	t.Helper()
	r := newRig(t, config, patient)
	r.Update(room(people, zones...), healthy)
	broker.AwaitRetained(map[string]string{rootTopic + config.ID + "/status": online})
	return r
}

// crash cuts the connection as the death of the process would.
func (r *rig) crash() {
	r.abort()
	r.Close()
	<-r.stopped
}

func (r *rig) awaitConnected() {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), mqtttest.Patience)
	defer cancel()
	if !r.WaitConnected(ctx) {
		r.t.Fatalf("never connected; log:\n%s", r.logged.String())
	}
}

// room has the same number of people in the picture and in each zone.
func room(people int, zones ...string) *presence.State {
	state := &presence.State{
		Seeing: true, Time: time.Now(), Frame: image.Pt(640, 480),
		Occupancy: presence.Occupancy{Present: people > 0, Count: people},
	}
	for _, name := range zones {
		state.Zones = append(state.Zones, presence.ZoneState{Name: name, Occupancy: state.Occupancy})
	}
	for id := range people {
		state.Tracks = append(state.Tracks, presence.Track{
			ID: id + 1, Face: presence.Face{X: 288, Y: 96, W: 64, H: 64, Score: 0.9}, CentreX: 0.5, CentreY: 0.25, Size: 0.1, Visible: true,
		})
	}
	return state
}

func arrival(track int) presence.Event {
	return presence.Event{Type: presence.Arrived, Device: "hall", Visit: "v" + strconv.Itoa(track), Track: track, Time: time.Now()}
}

func decode[T any](t *testing.T, payload string) T {
	t.Helper()
	var value T
	if err := json.Unmarshal([]byte(payload), &value); err != nil {
		t.Fatalf("%v in %q", err, payload)
	}
	return value
}

func receive[T bool | float64](t *testing.T, commands <-chan T) T {
	t.Helper()
	select {
	case value := <-commands:
		return value
	case <-time.After(mqtttest.Patience):
		t.Fatal("no command arrived")
		panic("unreachable")
	}
}

// position is the index of the last message with this topic and payload.
func position(t *testing.T, messages []mqtttest.Message, topic, payload string) int {
	t.Helper()
	for i := len(messages) - 1; i >= 0; i-- {
		if messages[i].Topic == topic && messages[i].Payload == payload {
			return i
		}
	}
	t.Fatalf("no %q on %s", payload, topic)
	return 0
}
