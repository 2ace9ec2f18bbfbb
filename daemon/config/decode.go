package config

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml/ast"

	"snowface/model"
)

// decoder fills a Config from a YAML tree. The library's own decoder is not
// used because it reads the password 0123 as 83, forgets the defaults of list
// entries, and cannot tell the line of a key afterwards.
type decoder struct {
	lines map[string]int // by key, as in Error.Key
}

func (d *decoder) decode(node ast.Node, key string, into reflect.Value) error {
	switch node.(type) {
	case nil, *ast.NullNode:
		return nil
	case *ast.AnchorNode, *ast.AliasNode, *ast.TagNode:
		return keyError(key, "put a value that starts with &, * or ! in quotes")
	}
	switch into.Kind() {
	case reflect.Struct:
		return d.decodeSection(node, key, into)
	case reflect.Slice:
		return d.decodeList(node, key, into)
	}
	if block, ok := node.(*ast.LiteralNode); ok {
		node = block.Value
	}
	if _, ok := node.(ast.ScalarNode); !ok {
		return keyError(key, "expected one value; put text that has brackets or a colon in quotes")
	}
	if err := decodeValue(node.GetToken().Value, into); err != nil {
		return &Error{Key: key, Err: err}
	}
	return nil
}

func (d *decoder) decodeSection(node ast.Node, section string, into reflect.Value) error {
	names, fields := keysOf(into)
	mapping, ok := node.(*ast.MappingNode)
	if !ok {
		d.lines[section] = lineOf(node)
		return keyError(section, `expected "key: value" lines, with keys from %s`, strings.Join(names, ", "))
	}
	for _, entry := range mapping.Values {
		// With no space after its colon, a password becomes part of the key, and must not be shown.
		written, _, _ := strings.Cut(entry.Key.GetToken().Value, ":")
		name := strings.ToLower(entry.Key.GetToken().Value)
		i := slices.Index(names, name)
		if i < 0 {
			return &Error{Line: lineOf(entry.Key), Key: section, Err: fmt.Errorf("unknown key %q: %s", written, suggestKey(written, names))}
		}
		key := joinKey(section, name)
		if first, seen := d.lines[key]; seen {
			return &Error{Line: lineOf(entry.Key), Key: key, Err: fmt.Errorf("already set on line %d", first)}
		}
		d.lines[key] = lineOf(entry.Key)
		if err := d.decode(entry.Value, key, fields[i]); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) decodeList(node ast.Node, key string, into reflect.Value) error {
	list, ok := node.(*ast.SequenceNode)
	if !ok {
		return keyError(key, `expected a list: start each entry with "- "`)
	}
	for i, entry := range list.Values {
		entryKey := indexKey(key, i)
		d.lines[entryKey] = lineOf(entry)
		item := newEntry(into.Type())
		if err := d.decode(entry, entryKey, item); err != nil {
			return err
		}
		into.Set(reflect.Append(into, item))
	}
	return nil
}

// newEntry returns a default entry for a list of the given type.
func newEntry(list reflect.Type) reflect.Value {
	if list == reflect.TypeFor[[]Pin]() {
		return reflect.ValueOf(new(DefaultPin())).Elem()
	}
	return reflect.New(list.Elem()).Elem()
}

func decodeValue(text string, into reflect.Value) (err error) {
	switch target := into.Addr().Interface().(type) {
	case *bool:
		word, err := oneOf(text, "true", "yes", "on", "false", "no", "off")
		*target = word == "true" || word == "yes" || word == "on"
		return err
	case *int:
		if *target, err = strconv.Atoi(text); err != nil {
			return fmt.Errorf("%q is not a whole number", text)
		}
	case *float64:
		if *target, err = strconv.ParseFloat(text, 64); err != nil || math.IsNaN(*target) {
			return fmt.Errorf("%q is not a number such as 15 or 0.5", text)
		}
	case *time.Duration:
		*target, err = parseDuration(text)
	case *model.Preset:
		word, err := oneOf(text, model.Fast.String(), model.Thorough.String())
		if err != nil {
			return err
		}
		return target.UnmarshalText([]byte(word))
	case *Follow:
		*target, err = oneOf(text, FollowPresence, FollowCount, FollowArrival, FollowHealth)
	case *LogLevel:
		*target, err = oneOf[LogLevel](text, "debug", "info", "warn", "error")
	case *LogFormat:
		*target, err = oneOf(text, LogText, LogJSON)
	default:
		into.SetString(strings.TrimSuffix(text, "\n"))
	}
	return err
}

// parseDuration reads a bare number as seconds.
func parseDuration(text string) (time.Duration, error) {
	compact := strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if _, err := strconv.ParseFloat(compact, 64); err == nil {
		compact += "s"
	}
	duration, err := time.ParseDuration(compact)
	if err != nil {
		return 0, fmt.Errorf("%q is not a time such as 500ms, 10s, 5m or 1h30m", text)
	}
	return duration, nil
}

// keysOf lists a section's keys and the fields that they set.
func keysOf(section reflect.Value) (names []string, fields []reflect.Value) {
	for _, field := range reflect.VisibleFields(section.Type()) {
		if !field.Anonymous {
			names, fields = append(names, field.Tag.Get("yaml")), append(fields, section.FieldByIndex(field.Index))
		}
	}
	return names, fields
}

// locate adds the line of an Error's key, or of the nearest enclosing key that the file has.
func (d *decoder) locate(err error) error {
	if mistake, ok := errors.AsType[*Error](err); ok && mistake.Line == 0 {
		key := mistake.Key
		for key != "" && d.lines[key] == 0 {
			key = key[:max(strings.LastIndexAny(key, ".["), 0)]
		}
		mistake.Line = d.lines[key]
	}
	return err
}

func lineOf(node ast.Node) int { return node.GetToken().Position.Line }

func joinKey(section, name string) string { return strings.TrimPrefix(section+"."+name, ".") }

func indexKey(list string, i int) string { return fmt.Sprintf("%s[%d]", list, i) }
