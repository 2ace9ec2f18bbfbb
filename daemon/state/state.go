// Package state keeps what must outlive the daemon: privacy, totals, portraits
// and the values set at run time.
package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"

	"snowface/daemon/presence"
)

// version is the newest format that this release reads. Adding a key does not change it.
const version = 1

// Saved is the content of the state file.
type Saved struct {
	Privacy   Privacy   `json:"privacy"`
	Overrides Overrides `json:"overrides,omitzero"`
	presence.Memory
}

// Privacy says who has shut the camera.
type Privacy struct {
	Switch bool `json:"switch"` // MQTT did
	Button bool `json:"button"` // the button did, and only it can undo that
	// Unknown means that the file was damaged, so either may have.
	Unknown bool `json:"unknown"`
}

// Shut reports whether the camera must stay closed.
func (p Privacy) Shut() bool { return p != Privacy{} }

// envelope lets damage be noticed even where it leaves valid JSON.
type envelope struct {
	Version int             `json:"version"`
	CRC     uint32          `json:"crc32"` // of State, as written
	State   json.RawMessage `json:"state"`
}

func encode(s Saved) ([]byte, error) {
	state, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	return json.Marshal(envelope{version, crc32.ChecksumIEEE(state), state})
}

func decode(data []byte) (Saved, error) {
	var e envelope
	if err := json.Unmarshal(data, &e); err != nil {
		return Saved{}, err
	}
	if e.Version > version {
		return Saved{}, fmt.Errorf("format %d is from a newer release", e.Version)
	}
	if e.Version < 1 || crc32.ChecksumIEEE(e.State) != e.CRC {
		return Saved{}, errors.New("its checksum is wrong")
	}
	var s Saved
	err := json.Unmarshal(e.State, &s)
	return s, err
}
