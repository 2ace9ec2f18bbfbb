package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// nearest returns the valid word that is closest in spelling, and counts a
// word that contains the other ("hold_time" for "hold") as close.
func nearest[Word ~string](written string, valid []Word) Word {
	written = strings.ToLower(written)
	distance := func(word Word) int {
		edits := levenshtein.ComputeDistance(written, string(word))
		if min(len(word), len(written)) > 2 && (strings.Contains(written, string(word)) || strings.Contains(string(word), written)) {
			return min(edits, 2)
		}
		return edits
	}
	return slices.MinFunc(valid, func(a, b Word) int { return distance(a) - distance(b) })
}

// oneOf returns the valid word that is written, in any letter case.
func oneOf[Word ~string](written string, valid ...Word) (Word, error) {
	for _, word := range valid {
		if strings.EqualFold(written, string(word)) {
			return word, nil
		}
	}
	return "", fmt.Errorf("%q is not one of %v: did you mean %q?", written, valid, nearest(written, valid))
}

// suggestKey explains an unknown key, which is often a known one in the wrong section.
func suggestKey(written string, valid []string) string {
	hint := fmt.Sprintf("did you mean %q?", nearest(written, valid))
	var homes []string
	sections, values := keysOf(reflect.ValueOf(Config{}))
	for i, section := range values {
		if section.Kind() == reflect.Slice {
			section = newEntry(section.Type())
		}
		if section.Kind() != reflect.Struct {
			continue
		}
		if names, _ := keysOf(section); slices.Contains(names, written) {
			homes = append(homes, sections[i])
		}
	}
	switch {
	case slices.Contains(valid, written):
		return "put a space after the colon"
	case slices.Contains(sections, written):
		return "it belongs at the top level, not indented; or " + hint
	case len(homes) > 0:
		return fmt.Sprintf("it belongs indented under %s; or %s", strings.Join(homes, " or "), hint)
	}
	return hint
}
