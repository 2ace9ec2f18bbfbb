//go:build soak

package soak

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"snowface/internal/mqtttest"
)

var totalFrames = flag.Int("frames", 1_000_000, "how many frames the daemon must examine")

const (
	rounds = 20
	// In these first rounds each path runs once, and the queue of events fills.
	warmUp = 2

	frames    = "snowface_frames_total"
	events    = "snowface_events_total"
	dropped   = "snowface_mqtt_events_dropped_total"
	seeing    = "snowface_seeing"
	connected = "snowface_mqtt_connected"
	problems  = "snowface_problems"
	privacy   = "snowface_privacy"
)

type soak struct {
	*daemon
	broker  *mqtttest.Broker
	tap     *tap
	network *networkCamera
	clip    string
	reloads int
}

func TestSoak(t *testing.T) {
	t.Setenv("FLOOD_FPS", "5000")
	broker := mqtttest.Start(t)
	s := soak{broker: broker, tap: newTap(t, broker.Port), network: newNetworkCamera(t, width, height, 200), clip: newClip(t)}
	s.daemon = newDaemon(t)
	s.configureSource("rpicam:")
	// The daemon gets a tiny disk of its own, in a namespace that needs no privilege.
	s.start("unshare", "--user", "--map-root-user", "--mount",
		"sh", "-c", `mount -t tmpfs -o size=256k disk "$STATE_DIRECTORY" && exec "$@"`, "sh")

	var history []usage
	for round := 1; round <= rounds; round++ {
		s.await(seeing, 1)
		s.childHangsAndDies()
		s.brokerRestarts()
		s.diskFills()
		s.sourcesChange()
		if round == warmUp {
			s.queueOverflows()
		}
		s.awaitMore(frames, *totalFrames/rounds*round-s.metric(frames))
		history = append(history, s.usage())
		t.Logf("round %2d: %7d frames, %5d events, %+v", round, s.metric(frames), s.metric(events), history[round-1])
	}
	checkFlat(t, history[warmUp:])
	s.checkEvents()
}

// configureSource also changes the zones each time, so that a reload reaches the tracker and discovery.
func (s *soak) configureSource(source string) {
	s.reloads++
	s.configure(fmt.Sprintf(`camera: {source: %q, width: %d, height: %d, fps: 240, loop: true}
detector: {min_face: 32}
presence: {glance: 100ms, hold: 100ms}
zones: [{name: zone%d, x: 0, y: 0, w: 0.5, h: 1}]
mqtt: {broker: %q, snapshot: true}
pins: [{pin: 17, chip: simulated}, {pin: 27, chip: simulated, follow: health}]
`, source, width, height, s.reloads, s.tap.url))
}

func (s *soak) childHangsAndDies() {
	for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGKILL} {
		s.awaitMore(frames, 100)
		children := s.children()
		if len(children) != 1 {
			s.Fatalf("the daemon's children are %v, not one camera", children)
		}
		must(s, syscall.Kill(children[0], signal))
		s.eventually("a new child", 50*time.Millisecond, func() bool {
			now := s.children()
			return len(now) > 0 && !slices.Contains(now, children[0])
		})
		s.awaitMore(events, 8)
	}
}

// brokerRestarts freezes the broker first, so that it dies with events unacknowledged.
func (s *soak) brokerRestarts() {
	s.await(connected, 1)
	s.broker.Freeze()
	s.awaitMore(events, 8)
	s.broker.Kill()
	s.await(connected, 0)
	s.broker.Restart()
	s.await(connected, 1)
}

func (s *soak) queueOverflows() {
	s.broker.Kill()
	s.awaitMore(dropped, 20)
	s.broker.Restart()
	s.await(connected, 1)
}

func (s *soak) diskFills() {
	filler := s.proc("root") + s.path("state/filler")
	if err := os.WriteFile(filler, make([]byte, 1<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		s.Fatalf("the disk did not fill: %v", err)
	}
	s.setEnabled("OFF")
	s.setEnabled("ON")
	s.awaitMore(events, 8)
	must(s, os.Remove(filler))
}

func (s *soak) setEnabled(value string) {
	s.broker.AwaitRetained(map[string]string{"snowface/soak/status": "online"})
	s.broker.Publish("snowface/soak/enabled/set", value, false)
	s.broker.AwaitRetained(map[string]string{"snowface/soak/enabled": value})
}

func (s *soak) sourcesChange() {
	s.configure("camera: {sourse: auto}")
	s.signal(syscall.SIGHUP)
	s.await(problems, 1)
	for _, source := range []string{s.network.url, s.clip, "rpicam:"} {
		s.configureSource(source)
		s.signal(syscall.SIGHUP)
		s.broker.AwaitRetained(map[string]string{fmt.Sprintf("snowface/soak/zone/zone%d/presence", s.reloads): "ON"})
		s.await(problems, 0)
		s.awaitMore(frames, 40)
		if source == s.network.url {
			s.network.stalled.Store(true)
			s.await(seeing, 0)
			s.network.stalled.Store(false)
			s.await(seeing, 1)
		}
	}
}

// PrivateKB leaves out the pages of the program's file: the kernel may evict those, which would hide a leak.
type usage struct{ PrivateKB, HeapKB, Goroutines, Descriptors, Children int }

// usage takes the least of many readings, which leaves out what is only passing through.
func (s *soak) usage() usage {
	u := usage{math.MaxInt, math.MaxInt, math.MaxInt, math.MaxInt, math.MaxInt}
	for range 20 {
		s.awaitMore(frames, 1)
		u = usage{
			min(u.PrivateKB, s.kilobytes("RssAnon")), min(u.HeapKB, s.metric("go_memstats_heap_alloc_bytes")>>10),
			min(u.Goroutines, s.metric("go_goroutines")), min(u.Descriptors, s.descriptors()), min(u.Children, len(s.children())),
		}
	}
	return u
}

// checkFlat compares the last third of the rounds with the first.
func checkFlat(t *testing.T, history []usage) {
	third := len(history) / 3
	for _, resource := range []struct {
		name  string
		of    func(usage) int
		slack int
	}{
		{"private resident kB", func(u usage) int { return u.PrivateKB }, 1024},
		{"heap kB", func(u usage) int { return u.HeapKB }, 512},
		{"goroutines", func(u usage) int { return u.Goroutines }, 0},
		{"descriptors", func(u usage) int { return u.Descriptors }, 0},
		{"children", func(u usage) int { return u.Children }, 0},
	} {
		median := func(part []usage) int {
			var values []int
			for _, u := range part {
				values = append(values, resource.of(u))
			}
			slices.Sort(values)
			return values[len(values)/2]
		}
		early, late := median(history[:third]), median(history[len(history)-third:])
		t.Logf("%s: %d early, %d late", resource.name, early, late)
		if late > early+resource.slack {
			t.Errorf("%s grew", resource.name)
		}
	}
}

// checkEvents stops the daemon. Each event that it printed must have reached the broker or be counted as dropped.
func (s *soak) checkEvents() {
	s.setEnabled("OFF")
	s.await(privacy, 1)
	raised, reported := s.metric(events), s.metric(dropped)
	s.stop()

	printed, lost, open := 0, 0, 0
	for line := range bytes.Lines(s.events.Bytes()) {
		name := eventName(s, line)
		printed++
		if !s.tap.saw(name) {
			lost++
		}
		if strings.HasPrefix(name, "arrived") {
			open++
		} else {
			open--
		}
	}
	s.Logf("%d events raised, %d printed, %d never reached the broker, %d reported as dropped", raised, printed, lost, reported)
	if printed != raised || lost > reported || open != 0 {
		s.Errorf("events were lost unreported, or %d visits never ended", open)
	}
	if !strings.Contains(s.log(), "overflowed") {
		s.Error("the log does not mention the dropped events")
	}
}
