package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// version is set by release builds, with -ldflags "-X main.version=...".
var version string

type versionCommand struct{}

func (versionCommand) Run() error {
	_, err := fmt.Printf("snowface %s %s/%s %s\n", releaseName(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	return err
}

// releaseName falls back on what the Go tool read from version control.
func releaseName() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
