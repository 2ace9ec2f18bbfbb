package mqtt

import (
	"encoding/json"
	"maps"
	"unicode"

	"snowface/daemon/mqtt/address"
	"snowface/daemon/presence"
)

// announcement is Home Assistant's device discovery message.
type announcement struct {
	Device     device               `json:"device"`
	Origin     origin               `json:"origin"`
	Components map[string]component `json:"components"`
}

type device struct {
	Identifiers []string `json:"identifiers"`
	Name        string   `json:"name"`
	Model       string   `json:"model"`
	Version     string   `json:"sw_version,omitempty"`
}

type origin struct {
	Name    string `json:"name"`
	Version string `json:"sw_version,omitempty"`
}

// component is one entity. One with only a platform removes the entity.
type component struct {
	Platform         string         `json:"platform"`
	UniqueID         string         `json:"unique_id,omitempty"`
	Name             string         `json:"name,omitempty"`
	Icon             string         `json:"icon,omitempty"`
	DeviceClass      string         `json:"device_class,omitempty"`
	Category         string         `json:"entity_category,omitempty"`
	Availability     []availability `json:"availability,omitempty"`
	AvailabilityMode string         `json:"availability_mode,omitempty"`
	StateTopic       string         `json:"state_topic,omitempty"`
	CommandTopic     string         `json:"command_topic,omitempty"`
	ImageTopic       string         `json:"image_topic,omitempty"`
	QoS              int            `json:"qos,omitempty"`
	ValueTemplate    string         `json:"value_template,omitempty"`
	PayloadOn        string         `json:"payload_on,omitempty"`
	PayloadOff       string         `json:"payload_off,omitempty"`
	StateClass       string         `json:"state_class,omitempty"`
	Unit             string         `json:"unit_of_measurement,omitempty"`
	EventTypes       []string       `json:"event_types,omitempty"`
	Min              *float64       `json:"min,omitempty"`
	Max              float64        `json:"max,omitempty"`
	Step             float64        `json:"step,omitempty"`
	Mode             string         `json:"mode,omitempty"`
}

type availability struct {
	Topic         string `json:"topic"`
	ValueTemplate string `json:"value_template,omitempty"`
}

func (t topics) components(zones []presence.ZoneState, snapshots bool) map[string]component {
	whileRunning := []availability{{Topic: t.own("status")}}
	whileFilming := []availability{{Topic: t.own("status")}, {Topic: t.own("camera")}}
	whileSeeing := []availability{
		{Topic: t.own("status")}, {Topic: t.own("camera")},
		{Topic: t.own("picture"), ValueTemplate: "{{ 'online' if value == 'ok' else 'offline' }}"},
	}
	components := map[string]component{}
	add := func(key string, available []availability, c component) {
		// No id holds a colon, so no two devices can make the same unique id.
		c.UniqueID, c.Availability, c.AvailabilityMode = "snowface:"+t.id+":"+key, available, "all"
		components[key] = c
	}
	occupancy := func(key, presenceName, countName, presenceTopic, countTopic string) {
		add(key+"presence", whileSeeing, component{
			Platform: "binary_sensor", Name: presenceName, DeviceClass: "occupancy", StateTopic: presenceTopic,
		})
		add(key+"count", whileSeeing, component{
			Platform: "sensor", Name: countName, Icon: "mdi:account-multiple", StateClass: "measurement", StateTopic: countTopic,
		})
	}
	statistic := func(field string, c component) {
		c.Platform, c.StateTopic, c.ValueTemplate = "sensor", t.own("stats"), "{{ value_json."+field+" }}"
		add(field, whileRunning, c)
	}

	occupancy("", "Presence", "Count", t.own("presence"), t.own("count"))
	for _, zone := range zones {
		key := "zone_" + address.Escape(zone.Name, '_', notInKey) + "_"
		occupancy(key, zone.Name+" presence", zone.Name+" count", t.zone(zone.Name, "presence"), t.zone(zone.Name, "count"))
	}
	statistic("visits", component{Name: "Visits", Icon: "mdi:counter", StateClass: "total_increasing"})
	statistic("dwell_s", component{Name: "Dwell time", DeviceClass: "duration", Unit: "s", StateClass: "total_increasing"})
	statistic("fps", component{Name: "Frame rate", Icon: "mdi:speedometer", Unit: "fps", StateClass: "measurement", Category: "diagnostic"})
	// Available whenever the daemon runs: each return from unavailable would
	// otherwise look like an arrival to a plain state trigger.
	add("arrival", whileRunning, component{
		Platform: "event", Name: "Arrival", Icon: "mdi:account-arrow-left", StateTopic: t.own("arrival"),
		EventTypes: []string{string(presence.Arrived)},
	})
	add("camera", whileRunning, component{
		Platform: "binary_sensor", Name: "Camera", DeviceClass: "connectivity", Category: "diagnostic",
		StateTopic: t.own("camera"), PayloadOn: online, PayloadOff: offline,
	})
	add("picture", whileFilming, component{
		Platform: "sensor", Name: "Picture", Icon: "mdi:image-check", Category: "diagnostic", StateTopic: t.own("picture"),
	})
	add("enabled", whileRunning, component{
		Platform: "switch", Name: "Camera enabled", Icon: "mdi:cctv", QoS: 1,
		StateTopic: t.own("enabled"), CommandTopic: t.own("enabled/set"),
	})
	add("threshold", whileRunning, component{
		Platform: "number", Name: "Sensitivity threshold", Icon: "mdi:tune", Category: "config", QoS: 1,
		StateTopic: t.own("threshold"), CommandTopic: t.own("threshold/set"), Min: new(0.0), Max: 1, Step: 0.01, Mode: "slider",
	})
	if snapshots {
		add("snapshot", whileRunning, component{Platform: "image", Name: "Snapshot", ImageTopic: t.own("snapshot")})
	}
	return components
}

func notInKey(r rune) bool {
	return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-'
}

func (t topics) announce(components map[string]component) string {
	return encode(announcement{
		Device:     device{Identifiers: []string{"snowface:" + t.id}, Name: "Snowface " + t.id, Model: "Snowface", Version: t.version},
		Origin:     origin{Name: "Snowface", Version: t.version},
		Components: components,
	})
}

// withRemovals adds an entry for each entity that was announced and is now gone.
// It returns nil if there is none.
func withRemovals(components map[string]component, announced map[string]string) map[string]component {
	all := maps.Clone(components)
	for key, platform := range announced {
		if _, kept := all[key]; !kept {
			all[key] = component{Platform: platform}
		}
	}
	if len(all) == len(components) {
		return nil
	}
	return all
}

// platforms lists the entities of an earlier announcement, or none if it is unreadable.
func platforms(payload []byte) map[string]string {
	var earlier announcement
	found := map[string]string{}
	if json.Unmarshal(payload, &earlier) == nil {
		for key, c := range earlier.Components {
			if c.Platform != "" {
				found[key] = c.Platform
			}
		}
	}
	return found
}

// encode fails, and gives nothing, only for a number that is not finite.
func encode[T announcement | stats | *facesPayload | presence.Event](value T) string {
	data, _ := json.Marshal(value)
	return string(data)
}
