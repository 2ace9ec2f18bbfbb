package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"snowface/daemon/presence"
	"snowface/internal/mqtttest"
	"snowface/internal/scene"
)

// portraitFilm returns a folder that plays one face for half a second.
func portraitFilm(t testing.TB) string {
	folder := t.TempDir()
	for frame := range 15 {
		saveAs(t, filepath.Join(folder, fmt.Sprintf("%02d.jpg", frame)), string(scene.Astronaut().JPEG))
	}
	return folder
}

// oneVisit returns the events that the process printed, which must be a visit ended by its exit.
func (p *process) oneVisit() (arrival, departure presence.Event) {
	p.t.Helper()
	lines := json.NewDecoder(strings.NewReader(p.stdout.String()))
	if lines.Decode(&arrival) != nil || lines.Decode(&departure) != nil || lines.More() ||
		arrival.Type != presence.Arrived || departure.Reason != presence.Shutdown || arrival.Visit != departure.Visit {
		p.t.Fatalf("%v printed\n%s", p.Args[1:], p.stdout.String())
	}
	return arrival, departure
}

func TestReplayPrintsAndPublishesItsEvents(t *testing.T) {
	broker, folder := mqtttest.Start(t), t.TempDir()
	messages := broker.Subscribe("snowface/hall/event")
	p := launch(t, os.Args[0], folder, "run", "--config", os.DevNull, "--replay", "--json", "--id", "hall", "--broker", broker.URL, "--source", portraitFilm(t))
	p.expectStatus(0)
	if arrival, departure := p.oneVisit(); arrival.Device != "hall" || departure.Duration.Milliseconds() != 14*1000/30 {
		t.Errorf("%+v, then %+v", arrival, departure)
	}
	for line := range strings.Lines(p.stdout.String()) {
		messages.Await("snowface/hall/event", strings.TrimSpace(line))
	}
	if files, err := os.ReadDir(folder); err != nil || len(files) > 0 {
		t.Errorf("state: %v, %v", files, err)
	}
}

func TestSignalsReloadAndStop(t *testing.T) {
	broker, folder := mqtttest.Start(t), t.TempDir()
	configure := func(more string) string {
		return saveAs(t, filepath.Join(folder, "hall.yaml"), "camera: {loop: true}\nweb: {listen: ''}\n"+more)
	}
	expect := func(name, payload string) { broker.AwaitRetained(map[string]string{"snowface/hall/" + name: payload}) }
	p := launch(t, os.Args[0], folder, "run", "--config", configure(""), "--json", "--id", "hall", "--broker", broker.URL, "--source", portraitFilm(t))
	expect("presence", "ON")

	configure("detector: {threshold: 4}")
	p.signal(syscall.SIGHUP)
	p.stderr.Await(t, "line 3: detector.threshold")
	file := configure("detector: {threshold: 0.4}")
	p.signal(syscall.SIGHUP)
	expect("threshold", "0.4")

	broker.Publish("snowface/hall/threshold/set", "0.45", false)
	expect("threshold", "0.45")
	check := launch(t, os.Args[0], folder, "check-config", file)
	check.expectStatus(0)
	check.stdout.Await(t, "# detector.threshold was set at run time")
	check.stdout.Await(t, "threshold: 0.45\n")

	p.signal(syscall.SIGTERM)
	p.expectStatus(0)
	p.oneVisit()
	expect("presence", "")
}
