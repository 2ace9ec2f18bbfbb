package address

import (
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestParseBroker(t *testing.T) {
	for text, want := range map[string]Broker{
		"broker":                       {HostPort: "broker:1883"},
		"\tbroker:1884\r\n":            {HostPort: "broker:1884"},
		"tcp://10.0.0.2":               {HostPort: "10.0.0.2:1883"},
		"MQTT://broker/":               {HostPort: "broker:1883"},
		"mqtts://broker":               {HostPort: "broker:8883", TLS: true},
		"ssl://[fd00::1]:99":           {HostPort: "[fd00::1]:99", TLS: true},
		"mqtt://ann@broker":            {HostPort: "broker:1883", Username: "ann"},
		"mqtt://ann:p%40ss@broker":     {HostPort: "broker:1883", Username: "ann", Password: "p@ss"},
		"mqtt://ann:p@s/s#?:%z@broker": {HostPort: "broker:1883", Username: "ann", Password: "p@s/s#?:%z"},
	} {
		got, err := ParseBroker(text)
		if got != want || err != nil {
			t.Errorf("ParseBroker(%q) = %#v, %v", text, got, err)
		}
		if strings.Contains(got.String(), "ann") {
			t.Errorf("%q shows its login: %s", text, got)
		}
	}
}

func TestABadBrokerIsRefusedWithoutItsPassword(t *testing.T) {
	for _, text := range []string{
		"", "http://ann:hunter2@broker", "ws://broker", "mqtt://", "mqtt://ann:hunter2@", "mqtt://ann:hunter2",
		"broker:0", "broker:65536", "broker/topic", "my broker", "fd00::1", "ann:hunter2://broker",
	} {
		if _, err := ParseBroker(text); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("ParseBroker(%q) gave %v", text, err)
		}
	}
}

func TestValidateIDAndPrefix(t *testing.T) {
	for id, valid := range map[string]bool{"hall_2-A": true, "": false, "a/b": false, "a.b": false, "küche": false, "a\n": false} {
		if err := ValidateID(id); (err == nil) != valid {
			t.Errorf("ValidateID(%q) = %v", id, err)
		}
	}
	for prefix, valid := range map[string]bool{"homeassistant": true, "a/b": true, "": false, "a/": false, "#": false, "$SYS": false} {
		if err := ValidatePrefix(prefix); (err == nil) != valid {
			t.Errorf("ValidatePrefix(%q) = %v", prefix, err)
		}
	}
}

func FuzzParseBroker(f *testing.F) {
	f.Add("mqtts://ann:secret@[::1]:8883/")
	f.Fuzz(func(t *testing.T, text string) {
		if broker, err := ParseBroker(text); err == nil && strings.Contains(broker.String(), "@") {
			t.Errorf("%q shows a login: %s", text, broker)
		}
	})
}

func FuzzLevel(f *testing.F) {
	for _, name := range []string{"Front door", "a/b", "+#", "50%2F", "Küche", "\x00\xff\uffff"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		level := Level(name)
		if back, err := url.PathUnescape(level); back != name || err != nil || !utf8.ValidString(level) || strings.ContainsAny(level, "/+#\x00\uffff") {
			t.Errorf("%q became %q", name, level)
		}
	})
}
