//go:build soak

package soak

import (
	"fmt"
	"testing"
	"time"

	"snowface/internal/mqtttest"
)

// ordinaryDaemon has the default settings, a broker, and a 640×480 camera on the given source.
func ordinaryDaemon(t testing.TB, source string) *daemon {
	broker := mqtttest.Start(t)
	d := newDaemon(t)
	d.configure(fmt.Sprintf("camera: {source: %q}\nmqtt: {broker: %q}\npresence: {glance: 100ms}\n", source, broker.URL))
	return d
}

func TestResidentMemory(t *testing.T) {
	const limitKB = 20_000_000 / 1024 // /proc counts in units of 1024 bytes
	for name, source := range map[string]string{"raw": "rpicam:", "MJPEG": newNetworkCamera(t, 640, 480, 15).url} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := ordinaryDaemon(t, source)
			d.start()
			d.await(connected, 1)
			// Events and scrapes make garbage, so in this time the heap goes through several collections.
			d.awaitMore(frames, 900)
			peak := d.kilobytes("VmHWM")
			t.Logf("peak resident memory %d kB, of which the program's file is %d kB; %d events", peak, d.kilobytes("RssFile"), d.metric(events))
			if peak > limitKB {
				t.Errorf("that is over %d kB", limitKB)
			}
			d.stop()
		})
	}
}

// BenchmarkFirstFrame times from starting the process until /metrics counts a frame from an MJPEG camera.
func BenchmarkFirstFrame(b *testing.B) {
	d := ordinaryDaemon(b, newNetworkCamera(b, 640, 480, 15).url)
	var slowest time.Duration
	for b.Loop() {
		began := time.Now()
		d.start()
		d.eventually("a frame", time.Millisecond, func() bool { return d.metric(frames) > 0 })
		slowest = max(slowest, time.Since(began))
		b.StopTimer()
		d.stop()
		b.StartTimer()
	}
	b.ReportMetric(slowest.Seconds()*1000, "ms-slowest")
}
