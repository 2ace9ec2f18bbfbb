package daemon

import (
	"context"
	"encoding/json"
	"image"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"snowface/daemon/config"
	"snowface/daemon/presence"
	"snowface/daemon/scan"
	"snowface/hw"
	"snowface/internal/mqtttest"
	"snowface/internal/scene"
	"snowface/internal/testkit"
	"snowface/model"
	"snowface/sensor/sensortest"
)

const (
	presencePin hw.Pin = 17
	buttonPin   hw.Pin = 4
	topic              = "snowface/hall/"
)

// squares stands in for the model where the faces do not matter: it finds a white square.
type squares struct{ found [1]model.Face }

func newSquares(model.Options) (scan.Detector, error) { return new(squares), nil }

func (s *squares) DetectRegion(img *image.Gray, region model.Region) ([]model.Face, error) {
	for y := region.Rect.Min.Y; y < region.Rect.Max.Y; y++ {
		if x := slices.Index(img.Pix[y*img.Stride:][region.Rect.Min.X:region.Rect.Max.X], 255); x >= 0 {
			s.found[0] = model.Face{X: float64(region.Rect.Min.X + x), Y: float64(y), W: 40, H: 40, Score: 0.99}
			return s.found[:], nil
		}
	}
	return nil, nil
}
func (*squares) SetThreshold(float64) error { return nil }
func (*squares) Close()                     {}

func emptyRoom() *image.Gray { return sensortest.Flat(160, 120, 100) }

func occupiedRoom() *image.Gray {
	room := emptyRoom()
	scene.Fill(room, image.Rect(20, 20, 60, 60), 255)
	return room
}

// transcript collects lines of JSON or of the log.
type transcript struct{ testkit.Transcript }

func (t *transcript) events(tb testing.TB) (events []presence.Event) {
	tb.Helper()
	for line := range strings.Lines(t.String()) {
		var e presence.Event
		must(tb, json.Unmarshal([]byte(line), &e))
		events = append(events, e)
	}
	return events
}

// story gives the type of each arrival and the reason of each departure.
func story(events []presence.Event) string {
	var words []string
	for _, e := range events {
		words = append(words, strings.TrimPrefix(string(e.Type)+string(e.Reason), "left"))
	}
	return strings.Join(words, " ")
}

// rig is a daemon with a scripted camera and simulated pins, which can be restarted.
type rig struct {
	*Daemon
	t            testing.TB
	settings     config.Config
	options      Options
	camera       *sensortest.Camera
	pins         *hw.Simulator
	broker       *mqtttest.Broker
	printed, log transcript
	stop         func()
}

func testSettings() config.Config {
	c := config.Default()
	c.ID, c.Web.Listen = "hall", ""
	c.Pins = []config.Pin{config.DefaultPin()}
	c.Pins[0].Pin = presencePin.String()
	return c
}

func newRig(t testing.TB) *rig {
	r := &rig{t: t, settings: testSettings(), camera: sensortest.NewCamera(), pins: hw.NewSimulator()}
	r.settings.Camera.FPS = 240
	r.options = Options{
		StateFolder: t.TempDir(), Events: &r.printed, Log: slog.New(slog.NewTextHandler(&r.log, nil)),
		Source: r.camera.Open, Pins: r.pins, Detector: newSquares,
	}
	return r
}

func (r *rig) withBroker() *rig {
	r.broker = mqtttest.Start(r.t)
	r.settings.MQTT.Broker = r.broker.URL
	return r
}

func (r *rig) start() *rig {
	r.t.Helper()
	d, err := New(r.settings, r.options)
	must(r.t, err)
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- d.Run(ctx) }()
	r.Daemon, r.stop = d, sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil || r.t.Failed() {
			r.t.Errorf("Run returned %v after logging\n%s", err, r.log.String())
		}
	})
	r.t.Cleanup(r.stop)
	return r
}

func (r *rig) restart() {
	r.stop()
	r.start()
}

func (r *rig) show(picture *image.Gray) { r.camera.Show(picture, 20*time.Millisecond) }

func (r *rig) reload() error {
	return r.Reload(func() (config.Config, error) { return r.settings, nil })
}

func (r *rig) await(what string, holds func() bool) {
	r.t.Helper()
	testkit.Until(r.t, what, holds)
}

func (r *rig) awaitStory(want string) {
	r.t.Helper()
	r.await(want, func() bool { return story(r.printed.events(r.t)) == want })
}

func (r *rig) awaitPin(active bool) {
	r.t.Helper()
	r.await("the pin", func() bool { return r.pins.Active(presencePin) == active })
}

func (r *rig) awaitProblem(text string) {
	r.t.Helper()
	r.await("the problem "+text, func() bool { return strings.Contains(strings.Join(r.Status().Problems, "\n"), text) })
}

// awaitTopics takes names and payloads in turn.
func (r *rig) awaitTopics(pairs ...string) {
	r.t.Helper()
	want := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		want[topic+pair[0]] = pair[1]
	}
	r.broker.AwaitRetained(want)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
