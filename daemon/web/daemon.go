package web

import (
	"errors"
	"time"

	"snowface/daemon/config"
)

// Daemon is the server's view of the rest of the program. Its methods are
// called from any goroutine, and only while a request is being answered.
type Daemon interface {
	Status() Status
	// Apply checks a change, saves it and puts it in force, or does none of
	// these. The page shows the error's text.
	Apply(Change) error
}

// ErrNotSaved is wrapped by an error of [Daemon.Apply] that is no fault of the change.
var ErrNotSaved = errors.New("could not save the change")

// Status is what the page and the metrics show besides presence. It must hold no secret.
type Status struct {
	Camera   CameraStatus `json:"camera"`
	Broker   BrokerStatus `json:"broker"`
	Pins     []PinStatus  `json:"pins"`
	Settings Settings     `json:"settings"`
	// Problems are faults that belong nowhere above, such as a refused reload.
	Problems []string `json:"problems"`
}

// CameraStatus describes the source and the frame loop.
type CameraStatus struct {
	Source  string  `json:"source"`
	Online  bool    `json:"online"`
	Privacy bool    `json:"privacy"`
	Picture string  `json:"picture"` // ok, dark, washed_out or frozen
	Problem string  `json:"problem"` // why it is offline
	FPS     float64 `json:"fps"`

	// Counted since the daemon started.
	Frames  uint64        `json:"frames"`
	Dropped uint64        `json:"dropped"`
	Corrupt uint64        `json:"corrupt"`
	Reopens uint64        `json:"reopens"`
	Busy    time.Duration `json:"-"` // spent on frames
}

// BrokerStatus describes the MQTT connection.
type BrokerStatus struct {
	URL           string `json:"url"` // empty: no MQTT
	Connected     bool   `json:"connected"`
	Problem       string `json:"problem"`
	EventsDropped uint64 `json:"events_dropped"`
}

// PinStatus describes one output.
type PinStatus struct {
	Name    string `json:"name"`
	Follows string `json:"follows"` // in words, such as "presence in door"
	Active  bool   `json:"active"`
	Problem string `json:"problem"`
}

// Settings are the values in force that the page shows or changes.
type Settings struct {
	Threshold float64       `json:"threshold"`
	Rotation  int           `json:"rotation"`
	Mirror    bool          `json:"mirror"`
	MinFace   int           `json:"min_face"`
	Zones     []config.Zone `json:"zones"`
	Masks     []config.Area `json:"masks"`
}

// Change holds new values for some settings, not yet checked. Nil means unchanged.
type Change struct {
	Threshold *float64       `json:"threshold,omitempty"`
	Rotation  *int           `json:"rotation,omitempty"`
	Zones     *[]config.Zone `json:"zones,omitempty"`
	Masks     *[]config.Area `json:"masks,omitempty"`
}
