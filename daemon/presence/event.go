package presence

import (
	"encoding/json"
	"time"
)

// EventType says whether a visit started or ended.
type EventType string

// The event types.
const (
	Arrived EventType = "arrived"
	Left    EventType = "left"
)

// Reason says why a visit ended.
type Reason string

// The reasons.
const (
	Gone     Reason = "gone"
	Camera   Reason = "camera"
	Privacy  Reason = "privacy"
	Static   Reason = "static"
	Shutdown Reason = "shutdown"
)

// TimeLayout is how times are published, after conversion to UTC.
const TimeLayout = "2006-01-02T15:04:05.000Z07:00"

// Event is the start or the end of a visit.
type Event struct {
	Type     EventType
	Device   string
	Visit    string // unique across restarts
	Track    int
	Time     time.Time // keeps its monotonic reading
	Face     Face
	Duration time.Duration // from first to last sight; Left only
	Reason   Reason        // Left only
}

// publishedEvent is the JSON form of an Event.
type publishedEvent struct {
	Type    EventType `json:"event_type"`
	Device  string    `json:"device"`
	Visit   string    `json:"visit"`
	Track   int       `json:"track"`
	Time    string    `json:"time"`
	Face    Face      `json:"face"`
	Seconds *float64  `json:"duration_s,omitempty"`
	Reason  Reason    `json:"reason,omitempty"`
}

// MarshalJSON gives the form that MQTT, the page and --json all publish.
func (e Event) MarshalJSON() ([]byte, error) {
	p := publishedEvent{e.Type, e.Device, e.Visit, e.Track, e.Time.UTC().Format(TimeLayout), e.Face, nil, e.Reason}
	if e.Type == Left {
		p.Seconds = new(float64(e.Duration.Milliseconds()) / 1000)
	}
	return json.Marshal(p)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (e *Event) UnmarshalJSON(data []byte) error {
	p := publishedEvent{Seconds: new(0.0)}
	if err := json.Unmarshal(data, &p); err != nil {
		return err
	}
	at, err := time.Parse(time.RFC3339, p.Time)
	if err != nil {
		return err
	}
	*e = Event{Type: p.Type, Device: p.Device, Visit: p.Visit, Track: p.Track, Time: at, Face: p.Face, Reason: p.Reason}
	if p.Seconds != nil {
		e.Duration = time.Duration(*p.Seconds * float64(time.Second)).Round(time.Millisecond)
	}
	return nil
}
