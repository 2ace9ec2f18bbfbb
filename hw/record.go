package hw

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// RecordPath returns where a systemd service notes its outputs, or "" outside
// one. The folder outlives the process until the unit's ExecStopPost= has run.
func RecordPath() string {
	if folder := os.Getenv("RUNTIME_DIRECTORY"); folder != "" {
		return filepath.Join(folder, "pins.json")
	}
	return ""
}

// Recorded returns the outputs that a [Panel] noted in [Options.Record]. They are
// the ones to switch off after a crash, whatever the configuration says by then.
func Recorded(path string) ([]Wire, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var wires []Wire
	if err := json.Unmarshal(data, &wires); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return wires, nil
}

func record(path string, wires []Wire) error {
	if path == "" {
		return nil
	}
	data, err := json.Marshal(wires)
	if err != nil {
		return err
	}
	if err := os.WriteFile(path+".new", data, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
