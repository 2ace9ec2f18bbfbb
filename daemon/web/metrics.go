package web

import (
	"bytes"
	"fmt"
	"net/http"
	"runtime"
	"runtime/metrics"
	"strconv"
	"strings"
)

// exposition is Prometheus's text format. The official client would add
// megabytes to the binary and to resident memory, for these few lines.
type exposition struct {
	bytes.Buffer
	name string
}

var labelEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// family starts a metric. Its name says whether it is a counter.
func (e *exposition) family(name, help string) *exposition {
	kind := "gauge"
	if strings.HasSuffix(name, "_total") {
		kind = "counter"
	}
	e.name = name
	fmt.Fprintf(e, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, kind)
	return e
}

func (e *exposition) value(v float64) {
	fmt.Fprintf(e, "%s %s\n", e.name, strconv.FormatFloat(v, 'f', -1, 64))
}

func (e *exposition) labelled(label, text string, v float64) {
	fmt.Fprintf(e, "%s{%s=\"%s\"} %s\n", e.name, label, labelEscaper.Replace(text), strconv.FormatFloat(v, 'f', -1, 64))
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func (s *Server) serveMetrics(w http.ResponseWriter, _ *http.Request) {
	now, status := s.feed.snapshot(), s.options.Daemon.Status()
	var e exposition
	e.family("snowface_build_info", "The running version.").labelled("version", s.options.Version, 1)
	e.room(now)
	e.camera(status.Camera)
	e.outputs(status)
	e.family("snowface_threshold", "Lowest score that starts a visit.").value(status.Settings.Threshold)
	e.family("snowface_problems", "Faults shown on the page, such as a refused reload.").value(float64(len(status.Problems)))
	e.family("snowface_event_streams", "Clients that follow /events.").value(float64(now.streams))
	e.family("go_goroutines", "Goroutines that exist.").value(float64(runtime.NumGoroutine()))
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(heap)
	e.family("go_memstats_heap_alloc_bytes", "Heap bytes not yet freed.").value(float64(heap[0].Value.Uint64()))
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = e.WriteTo(w) // fails only if the client has gone
}

func (e *exposition) room(now *snapshot) {
	state := &now.state
	e.family("snowface_seeing", "1 while the camera can see.").value(oneIf(state.Seeing))
	e.family("snowface_visits_total", "Visits, kept across restarts.").value(float64(state.Totals.Visits))
	e.family("snowface_dwell_seconds_total", "Length of ended visits, kept across restarts.").value(state.Totals.DwellSeconds)
	e.family("snowface_events_total", "Arrivals and departures.").value(float64(now.events))
	if !state.Seeing {
		return // a gap in the graph, since 0 would mean "nobody"
	}
	e.family("snowface_frame_age_seconds", "From capture to result, for the last frame.").value(now.age.Seconds())
	e.family("snowface_presence", "1 while presence is held.").value(oneIf(state.Present))
	e.family("snowface_people", "Open visits.").value(float64(state.Count))
	e.family("snowface_zone_presence", "1 while presence is held in a zone.")
	for _, zone := range state.Zones {
		e.labelled("zone", zone.Name, oneIf(zone.Present))
	}
	e.family("snowface_zone_people", "Open visits in a zone.")
	for _, zone := range state.Zones {
		e.labelled("zone", zone.Name, float64(zone.Count))
	}
}

func (e *exposition) camera(camera CameraStatus) {
	e.family("snowface_camera_online", "1 while frames arrive.").value(oneIf(camera.Online))
	e.family("snowface_privacy", "1 while privacy keeps the camera shut.").value(oneIf(camera.Privacy))
	e.family("snowface_frames_total", "Frames examined.").value(float64(camera.Frames))
	e.family("snowface_frames_dropped_total", "Frames replaced by a newer one.").value(float64(camera.Dropped))
	e.family("snowface_frames_corrupt_total", "Frames skipped as damaged.").value(float64(camera.Corrupt))
	e.family("snowface_camera_reopens_total", "Times the camera was opened again.").value(float64(camera.Reopens))
	e.family("snowface_busy_seconds_total", "Time spent examining frames.").value(camera.Busy.Seconds())
}

func (e *exposition) outputs(status Status) {
	if status.Broker.URL != "" {
		e.family("snowface_mqtt_connected", "1 while connected to the broker.").value(oneIf(status.Broker.Connected))
	}
	e.family("snowface_mqtt_events_dropped_total", "Events that overflowed the broker's queue.").value(float64(status.Broker.EventsDropped))
	e.family("snowface_pin_active", "1 while an output is active.")
	for _, pin := range status.Pins {
		e.labelled("pin", pin.Name, oneIf(pin.Active))
	}
}
