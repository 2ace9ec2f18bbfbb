package config

import (
	"fmt"
	"reflect"
	"strings"

	"snowface/sensor"
)

// Marshal writes every setting as YAML, with passwords hidden.
func Marshal(c Config) []byte {
	c.Camera.Source, c.MQTT.Broker = sensor.Redact(c.Camera.Source), sensor.Redact(c.MQTT.Broker)
	c.MQTT.Password, c.Web.Password = Secret(c.MQTT.Password.String()), Secret(c.Web.Password.String())
	return joinLines(sectionLines(reflect.ValueOf(c), reflect.Value{}))
}

// Reveal writes a file that [Parse] reads back as c. It holds the version and
// what differs from the defaults, with passwords in clear.
func Reveal(c Config) []byte {
	defaults := Default()
	defaults.Version = 0
	return joinLines(sectionLines(reflect.ValueOf(c), reflect.ValueOf(defaults)))
}

func joinLines(lines []string) []byte { return []byte(strings.Join(lines, "\n") + "\n") }

// sectionLines leaves out what equals defaults, unless that is the zero Value.
func sectionLines(section, defaults reflect.Value) (lines []string) {
	names, fields := keysOf(section)
	usual := make([]reflect.Value, len(fields))
	if defaults.IsValid() {
		_, usual = keysOf(defaults)
	}
	for i, field := range fields {
		if defaults.IsValid() && reflect.DeepEqual(field.Interface(), usual[i].Interface()) {
			continue
		}
		switch field.Kind() {
		case reflect.Struct:
			lines = append(append(lines, names[i]+":"), indent("  ", sectionLines(field, usual[i]))...)
		case reflect.Slice:
			lines = append(lines, listLines(names[i], field, defaults.IsValid())...)
		case reflect.String:
			lines = append(lines, fmt.Sprintf("%s: %q", names[i], field.String()))
		default:
			lines = append(lines, fmt.Sprintf("%s: %v", names[i], field))
		}
	}
	return lines
}

func listLines(name string, list reflect.Value, omitDefaults bool) []string {
	if list.Len() == 0 {
		return []string{name + ": []"}
	}
	var defaults reflect.Value
	if omitDefaults {
		defaults = newEntry(list.Type())
	}
	lines := []string{name + ":"}
	for _, entry := range list.Seq2() {
		lines = append(lines, indent("  - ", sectionLines(entry, defaults))...)
	}
	return lines
}

// indent puts a prefix before the first line, and as many spaces before the rest.
func indent(prefix string, lines []string) []string {
	for i := range lines {
		lines[i], prefix = prefix+lines[i], strings.Repeat(" ", len(prefix))
	}
	return lines
}
