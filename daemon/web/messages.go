package web

import (
	"time"

	"snowface/daemon/presence"
)

// The names of the event stream's messages.
const (
	presenceMessage = "presence"
	visitMessage    = "visit"
	frameMessage    = "frame"
)

type message interface {
	Presence | presence.Event | Frame
}

// Presence is the occupancy of a zone, or of the whole picture. Present and
// Count are null while the camera cannot see.
type Presence struct {
	Zone    string `json:"zone,omitempty"`
	Seeing  bool   `json:"seeing"`
	Present *bool  `json:"present"`
	Count   *int   `json:"count"`
}

func newPresence(zone string, seeing bool, occupancy presence.Occupancy) Presence {
	if !seeing {
		return Presence{Zone: zone}
	}
	return Presence{Zone: zone, Seeing: true, Present: &occupancy.Present, Count: &occupancy.Count}
}

// presences lists the whole picture, then each zone.
func presences(state *presence.State) []Presence {
	all := []Presence{newPresence("", state.Seeing, state.Occupancy)}
	for _, zone := range state.Zones {
		all = append(all, newPresence(zone.Name, state.Seeing, zone.Occupancy))
	}
	return all
}

// Frame holds the people in one frame. While the camera cannot see it has no other field.
type Frame struct {
	Seeing bool             `json:"seeing"`
	Time   string           `json:"time,omitempty"`  // of capture
	Age    float64          `json:"age_ms,omitzero"` // from capture to sending
	Width  int              `json:"width,omitzero"`
	Height int              `json:"height,omitzero"`
	Tracks []presence.Track `json:"tracks,omitzero"`
}

func newFrame(state *presence.State) Frame {
	if !state.Seeing {
		return Frame{}
	}
	return Frame{
		Seeing: true,
		Time:   state.Time.UTC().Format(presence.TimeLayout),
		Age:    float64(time.Since(state.Time).Microseconds()) / 1000,
		Width:  state.Frame.X, Height: state.Frame.Y,
		Tracks: append([]presence.Track{}, state.Tracks...),
	}
}
