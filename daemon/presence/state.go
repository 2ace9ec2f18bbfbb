// Package presence turns the faces of successive frames into tracks, visits
// and held presence. It does no I/O, and time is passed in.
package presence

import (
	"image"
	"slices"
	"time"
)

// MaxTracks is the most faces followed at once.
const MaxTracks = 128

// Face is a box in the pixels of the upright full-size picture.
type Face struct {
	X     int     `json:"x"`
	Y     int     `json:"y"`
	W     int     `json:"w"`
	H     int     `json:"h"`
	Score float64 `json:"score"`
}

// Track is a person whose visit is open.
type Track struct {
	ID int `json:"track"`
	Face
	// The smoothed centre and width, as fractions of the picture.
	CentreX float64 `json:"cx"`
	CentreY float64 `json:"cy"`
	Size    float64 `json:"size"`
	// Visible is false during a glance away; the box is then the last one seen.
	Visible bool `json:"visible"`
}

// Occupancy describes the whole picture, or one zone.
type Occupancy struct {
	Present bool `json:"present"` // stays on for the hold time
	Count   int  `json:"count"`   // open visits
}

// ZoneState is the occupancy of a named zone.
type ZoneState struct {
	Name string `json:"name"`
	Occupancy
}

// Totals add up all visits. A visit counts when it starts, its dwell when it ends.
type Totals struct {
	Visits       int64   `json:"visits"`
	DwellSeconds float64 `json:"dwell_s"`
}

// State is what is known about the room after a frame. Its slices are reused
// for the next frame: keep it with [State.CopyFrom].
type State struct {
	// Seeing is false when the camera is gone, blind or shut, and for a moment
	// after, while anybody in view is confirmed. Occupancy then means
	// "unknown", never "nobody", and there are no tracks.
	Seeing bool
	Time   time.Time   // when the frame was captured
	Frame  image.Point // the picture's size
	Occupancy
	Zones  []ZoneState // in the order of the configuration
	Tracks []Track     // oldest first
	Totals Totals
}

// CopyFrom makes s a deep copy of other. It allocates only to grow.
func (s *State) CopyFrom(other *State) {
	s.Zones = append(s.Zones[:0], other.Zones...)
	s.Tracks = append(slices.Grow(s.Tracks[:0], cap(other.Tracks)), other.Tracks...)
	copied := *other
	copied.Zones, copied.Tracks = s.Zones, s.Tracks
	*s = copied
}

// In returns the occupancy of a zone, or of the whole picture for "".
func (s *State) In(zone string) Occupancy {
	if zone == "" {
		return s.Occupancy
	}
	for _, z := range s.Zones {
		if z.Name == zone {
			return z.Occupancy
		}
	}
	return Occupancy{}
}
