package mqtt

import (
	"math"
	"strconv"

	"snowface/daemon/mqtt/address"
	"snowface/daemon/presence"
)

const rootTopic = "snowface/"

// Payloads that Home Assistant knows without being told.
const (
	online, offline = "online", "offline"
	on, off         = "ON", "OFF"
)

// topics names one device's topics.
type topics struct {
	id, version string
	discovery   string // empty if discovery is off, as is birth
	birth       string // where Home Assistant says that it has started
}

func topicsOf(config Config) topics {
	t := topics{id: config.ID, version: config.Version}
	if config.Discovery {
		t.discovery = config.DiscoveryPrefix + "/device/snowface_" + config.ID + "/config"
		t.birth = config.DiscoveryPrefix + "/status"
	}
	return t
}

func (t topics) own(name string) string { return rootTopic + t.id + "/" + name }

func (t topics) zone(zone, name string) string {
	return t.own("zone/" + address.Level(zone) + "/" + name)
}

// summary is the comparable part of a view.
type summary struct {
	presence.Occupancy
	enabled, camera, seeing bool
	picture                 string
	threshold               float64
	// A change in these sends the statistics early.
	totals  presence.Totals
	running bool
}

// view is what the retained topics are made from.
type view struct {
	summary
	zones []presence.ZoneState
}

func summarise(room *presence.State, health Health) summary {
	s := summary{
		Occupancy: room.Occupancy, enabled: health.Enabled, camera: health.Enabled && health.Camera,
		threshold: health.Threshold, totals: room.Totals, running: health.FPS > 0,
	}
	if s.camera {
		s.picture = health.Picture
	}
	s.seeing = room.Seeing && s.picture == PictureOK
	if !s.seeing && s.picture == PictureOK {
		s.picture = "" // "ok" would make Home Assistant believe an unknown presence
	}
	return s
}

// message is a retained topic's value. An empty payload clears the topic.
type message struct{ topic, payload string }

// retained lists every state topic but status, in an order that never shows a
// stale presence as available.
func (t topics) retained(v view, stats string) []message {
	var room []message
	add := func(presenceTopic, countTopic string, occupancy presence.Occupancy) {
		present, count := "", ""
		if v.seeing {
			present, count = choose(occupancy.Present, on, off), strconv.Itoa(occupancy.Count)
		}
		room = append(room, message{presenceTopic, present}, message{countTopic, count})
	}
	add(t.own("presence"), t.own("count"), v.Occupancy)
	for _, zone := range v.zones {
		add(t.zone(zone.Name, "presence"), t.zone(zone.Name, "count"), zone.Occupancy)
	}
	sight := []message{{t.own("camera"), choose(v.camera, online, offline)}, {t.own("picture"), v.picture}}
	first, second := sight, room
	if v.seeing {
		first, second = room, sight
	}
	return append(append(first, second...),
		message{t.own("enabled"), choose(v.enabled, on, off)},
		message{t.own("threshold"), strconv.FormatFloat(v.threshold, 'f', -1, 64)},
		message{t.own("stats"), stats},
	)
}

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

// stats is the payload of the stats topic.
type stats struct {
	presence.Totals
	FPS           float64 `json:"fps"`
	DroppedFrames int64   `json:"dropped_frames"`
	DroppedEvents int64   `json:"dropped_events"`
}

// tenths rounds for display. JSON and Home Assistant take only finite numbers.
func tenths(x float64) float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return 0
	}
	return math.Round(x*10) / 10
}
