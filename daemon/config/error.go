package config

import (
	"fmt"
	"strings"
)

// Error is a mistake in the configuration. Any field but Err may be empty.
type Error struct {
	File string
	Line int
	Key  string // such as camera.fps or pins[0].follow
	Err  error
}

func (e *Error) Error() string {
	var parts []string
	if e.File != "" {
		parts = append(parts, e.File)
	}
	if e.Line > 0 {
		parts = append(parts, fmt.Sprint("line ", e.Line))
	}
	if e.Key != "" {
		parts = append(parts, e.Key)
	}
	return strings.Join(append(parts, e.Err.Error()), ": ")
}

func (e *Error) Unwrap() error { return e.Err }

func keyError(key, format string, args ...any) error {
	return &Error{Key: key, Err: fmt.Errorf(format, args...)}
}
