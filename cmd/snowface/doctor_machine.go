package main

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"snowface/daemon/config"
	"snowface/hw"
	"snowface/sensor"
)

// machine is the computer that doctor and setup work on. Tests replace its parts.
type machine struct {
	root      fs.FS
	cameras   func(context.Context) []sensor.Attached
	pins      hw.Driver
	checkPin  func(hw.Wire) error
	unit      string   // the service that reads the configuration file; empty if none does
	account   *account // that service's; nil if it is not installed
	systemctl func(args ...string) error
}

func thisMachine(configFile string) machine {
	m := machine{
		root: os.DirFS("/"), cameras: sensor.List, pins: hw.System(), checkPin: hw.Check, unit: serviceUnit(configFile),
		systemctl: func(args ...string) error {
			output, err := exec.Command("systemctl", args...).CombinedOutput()
			if err != nil && len(output) > 0 {
				return errors.New(strings.TrimSpace(string(output)))
			}
			return err
		},
	}
	if m.unit != "" {
		m.account = serviceAccount()
	}
	return m
}

// serviceUnit names the systemd unit that reads a configuration file, if any does.
func serviceUnit(file string) string {
	path, err := filepath.Abs(cmp.Or(file, config.DefaultPath))
	instance, isYAML := strings.CutSuffix(filepath.Base(path), ".yaml")
	switch {
	case err != nil || !isYAML || filepath.Dir(path) != filepath.Dir(config.DefaultPath):
		return ""
	case path == config.DefaultPath:
		return "snowface"
	}
	return "snowface@" + instance
}

func (m machine) serviceRuns() bool {
	return m.account != nil && m.systemctl("is-active", "--quiet", m.unit) == nil
}
