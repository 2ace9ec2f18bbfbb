package mqtt

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"snowface/internal/mqtttest"
)

type object = map[string]json.RawMessage

func TestDiscoveryFollowsHomeAssistantsRules(t *testing.T) {
	broker := mqtttest.Start(t)
	config := settings(broker)
	config.Snapshot = true
	zones := []string{"a b", "a_b", "a/b", `{{ 1 }} "+#`, "Küche"}
	running(t, broker, config, 1, zones...)
	retained := broker.Retained("#")
	payload := retained[hallDiscovery]

	// Unknown keys at these levels make Home Assistant reject the whole device.
	root := decode[object](t, payload)
	for name, c := range map[string]struct {
		got  object
		want []string
	}{
		"root":   {root, []string{"components", "device", "origin"}},
		"device": {decode[object](t, string(root["device"])), []string{"identifiers", "model", "name", "sw_version"}},
		"origin": {decode[object](t, string(root["origin"])), []string{"name", "sw_version"}},
	} {
		if got := slices.Sorted(maps.Keys(c.got)); !slices.Equal(got, c.want) {
			t.Errorf("%s has the keys %v", name, got)
		}
	}
	if strings.Contains(payload, "object_id") || strings.Contains(payload, `"retain"`) {
		t.Error("object_id is gone from Home Assistant, and commands must not be retained")
	}

	components := decode[announcement](t, payload).Components
	if want := 11 + 2*len(zones); len(components) != want {
		t.Errorf("%d entities, want %d", len(components), want)
	}
	for key, c := range components {
		state := retained[c.StateTopic]
		if field, found := strings.CutPrefix(c.ValueTemplate, "{{ value_json."); found {
			state = string(decode[object](t, state)[strings.TrimSuffix(field, " }}")])
		}
		valid := regexp.MustCompile(`^[\w-]+$`).MatchString(key) && c.UniqueID != "" && c.Name != "" &&
			c.AvailabilityMode == "all" && c.Availability[0].Topic == hall+"status"
		switch c.Platform {
		case "binary_sensor":
			valid = valid && state == choose(c.PayloadOn == "", on, c.PayloadOn)
		case "switch":
			valid = valid && state == on && c.CommandTopic == c.StateTopic+"/set"
		case "number":
			valid = valid && *c.Min == 0 && c.Max == 1 && c.Step >= 0.001 && state == "0.5" && c.CommandTopic == c.StateTopic+"/set"
		case "sensor":
			valid = valid && state != "" && len(state) <= 255 && (c.StateClass == "" || decode[float64](t, state) >= 0)
		case "event":
			valid = valid && slices.Equal(c.EventTypes, []string{"arrived"}) && state == ""
		case "image":
			valid = valid && c.ImageTopic == hall+"snapshot"
		default:
			valid = false
		}
		if strings.HasSuffix(key, "presence") || strings.HasSuffix(key, "count") {
			valid = valid && len(c.Availability) == 3
		}
		if !valid {
			t.Errorf("%s: %+v has the state %q", key, c, state)
		}
	}
}

func TestEverythingIsSentAgainWhenHomeAssistantStarts(t *testing.T) {
	broker := mqtttest.Start(t)
	config := settings(broker)
	config.DiscoveryPrefix = "ha/two"
	running(t, broker, config, 1, "door")
	retained := broker.Retained("#")
	seen := broker.Subscribe("#")
	broker.Publish("ha/two/status", online, false)
	for topic, payload := range retained {
		seen.Next(topic)
		if again := seen.Next(topic); again.Payload != payload {
			t.Errorf("%s came again as %q", topic, again.Payload)
		}
	}
	if retained["ha/two/device/snowface_hall/config"] == "" {
		t.Error("the prefix was ignored")
	}
}

func TestADeletedZoneLeavesNothingBehind(t *testing.T) {
	for name, deleteZone := range map[string]func(*testing.T, *mqtttest.Broker, *rig){
		"while running": func(_ *testing.T, _ *mqtttest.Broker, r *rig) { r.Update(room(1, "desk"), healthy) },
		"after a crash": func(t *testing.T, broker *mqtttest.Broker, r *rig) {
			r.crash()
			newRig(t, settings(broker), patient).Update(room(1, "desk"), healthy)
		},
	} {
		t.Run(name, func(t *testing.T) {
			broker := mqtttest.Start(t)
			r := running(t, broker, settings(broker), 1, "door", "desk")
			seen := broker.Subscribe(hallDiscovery)
			deleteZone(t, broker, r)
			for !strings.Contains(seen.Next(hallDiscovery).Payload, `"zone_door_presence":{"platform":"binary_sensor"}`) {
				continue
			}
			if last := seen.Next(hallDiscovery).Payload; strings.Contains(last, "door") || !strings.Contains(last, "desk") {
				t.Errorf("the last announcement is %s", last)
			}
			broker.AwaitRetained(map[string]string{
				hall + "zone/door/presence": "", hall + "zone/door/count": "", hall + "zone/desk/presence": on, hall + "status": online,
			})
		})
	}
}

func TestDiscoveryCanBeTurnedOff(t *testing.T) {
	broker := mqtttest.Start(t)
	config := settings(broker)
	config.Discovery = false
	seen := broker.Subscribe("homeassistant/#")
	running(t, broker, config, 1).Close()
	if seen.Sync(); len(seen.Messages()) != 0 {
		t.Errorf("sent %+v", seen.Messages())
	}
}
