package presence

import (
	"cmp"
	"image"
	"slices"
	"strconv"
	"time"

	"snowface/daemon/config"
	"snowface/model"
)

// Options configure a [Tracker].
type Options struct {
	config.Presence
	Threshold float64 // the score that can start a visit
	Zones     []config.Zone
	Masks     []config.Area
	Device    string
	Run       string // starts each visit's name; differs at every start of the daemon
}

// KeepThreshold returns the lowest score that keeps a track alive, and so the
// lowest that a Tracker needs to be told about.
func KeepThreshold(threshold float64) float64 { return threshold / 2 }

// View is a frame and the faces found in it.
type View struct {
	Time  time.Time
	Size  image.Point  // of the full-size picture
	Faces []model.Face // in its pixels, best first
	Image *image.Gray  // the picture, Scale times smaller
	Scale int
}

// Changes is what one call brought about. It is valid until the next call.
type Changes struct {
	Events  []Event
	Entered []string // zones in which somebody has just arrived
}

// Memory is what should outlive the process.
type Memory struct {
	Totals    Totals     `json:"totals"`
	Portraits []Portrait `json:"portraits,omitempty"`
}

// Tracker follows faces from frame to frame. A frame that raises no event
// allocates nothing. It is not safe for concurrent use.
type Tracker struct {
	options Options
	state   State
	changes Changes
	tracks  []track // oldest first
	lastID  int
	gallery gallery

	firstLook    time.Time   // since it was last blind
	lastSeen     time.Time   // when a visitor was last visible
	lastSeenZone []time.Time // and in each zone

	sightings []sighting
	pairs     []pair
	focus     []model.Face
}

// pair is a possible match, by index.
type pair struct {
	cost            float32
	track, sighting uint8
}

// NewTracker returns a Tracker that cannot see yet.
func NewTracker(o Options, m Memory) *Tracker {
	t := &Tracker{
		state:     State{Tracks: make([]Track, 0, MaxTracks), Totals: m.Totals},
		changes:   Changes{Entered: make([]string, 0, config.MaxZones)},
		tracks:    make([]track, 0, MaxTracks),
		sightings: make([]sighting, 0, MaxTracks),
		pairs:     make([]pair, 0, MaxTracks*MaxTracks),
		focus:     make([]model.Face, 0, MaxTracks),
		gallery: gallery{
			suspects:  make([]suspect, 0, MaxTracks),
			portraits: append(make([]Portrait, 0, MaxPortraits), m.Portraits[max(len(m.Portraits)-MaxPortraits, 0):]...),
		},
	}
	t.Configure(o)
	return t
}

// Configure changes the options. Open visits go on, and a zone that keeps its name keeps its hold.
func (t *Tracker) Configure(o Options) {
	t.rezone(o.Zones)
	t.options = o
	if o.StaticAfter == 0 {
		t.gallery.suspects = t.gallery.suspects[:0]
	}
	t.summarise()
}

// State returns the Tracker's own state, which every call updates.
func (t *Tracker) State() *State { return &t.state }

// Memory returns a copy of what is worth saving. Its dwell includes the open visits so far.
func (t *Tracker) Memory() Memory {
	m := Memory{t.state.Totals, slices.Clone(t.gallery.portraits)}
	for i := range t.tracks {
		if k := &t.tracks[i]; k.id != 0 {
			m.Totals.DwellSeconds += k.last.Sub(k.first).Seconds()
		}
	}
	return m
}

// PortraitsLearnt counts the portraits found since the Tracker was made.
func (t *Tracker) PortraitsLearnt() int { return t.gallery.learnt }

// Focus returns where faces are expected at the given time. The next View must
// come from a scan of those places, as a face that it lacks counts as absent.
func (t *Tracker) Focus(now time.Time) []model.Face {
	t.focus = t.focus[:0]
	for i := range t.tracks {
		b := t.tracks[i].box
		if t.tracks[i].visible {
			b = t.tracks[i].predicted(now)
		}
		t.focus = append(t.focus, model.Face{X: b.x - b.size/2, Y: b.y - b.size/2, W: b.size, H: b.size})
	}
	return t.focus
}

// Observe takes the next frame.
func (t *Tracker) Observe(v *View) Changes {
	t.changes = Changes{t.changes.Events[:0], t.changes.Entered[:0]}
	var elapsed time.Duration
	if t.firstLook.IsZero() {
		t.firstLook = v.Time
	} else {
		elapsed = max(v.Time.Sub(t.state.Time), 0)
	}
	if v.Size != t.state.Frame { // no box means what it did
		t.endTracks(v.Time, Camera, anyTrack)
		t.gallery.suspects = t.gallery.suspects[:0]
	}
	t.state.Time, t.state.Frame = v.Time, v.Size

	t.collect(v)
	t.match(v.Time, elapsed)
	t.endTracks(v.Time, Gone, func(k *track) bool {
		patience := t.options.Glance
		if k.id == 0 {
			patience = candidateLife
		}
		return !k.visible && v.Time.Sub(k.last) >= patience
	})
	t.startTracks(v.Time)
	if t.options.StaticAfter > 0 {
		t.retirePortraits(v, elapsed)
	}
	t.locate()
	t.summarise()
	t.state.Seeing = t.state.Seeing || t.settled()
	return t.changes
}

// Blind ends every visit for the given reason, and forgets held presence. The
// state is "cannot see" until frames come again.
func (t *Tracker) Blind(now time.Time, reason Reason) Changes {
	t.changes = Changes{t.changes.Events[:0], t.changes.Entered[:0]}
	t.endTracks(now, reason, anyTrack)
	t.state.Seeing, t.firstLook, t.lastSeen = false, time.Time{}, time.Time{}
	clear(t.lastSeenZone)
	t.summarise()
	return t.changes
}

// collect keeps the faces that may be people.
func (t *Tracker) collect(v *View) {
	t.sightings = t.sightings[:0]
	threshold := t.options.Threshold
	for _, face := range v.Faces {
		if len(t.sightings) == MaxTracks || face.Score < KeepThreshold(threshold) {
			break
		}
		b := boxOf(face)
		if t.masked(b) || t.options.StaticAfter > 0 && t.gallery.shows(v, b) {
			continue
		}
		t.sightings = append(t.sightings, sighting{box: b, score: face.Score, strength: strengthOf(face.Score, threshold), looks: v.looks(b)})
	}
}

// match gives sightings to tracks, best fit first.
func (t *Tracker) match(now time.Time, elapsed time.Duration) {
	t.pairs = t.pairs[:0]
	for i := range t.tracks {
		k := &t.tracks[i]
		for j := range t.sightings {
			if cost, possible := k.cost(&t.sightings[j], now); possible {
				t.pairs = append(t.pairs, pair{float32(cost), uint8(i), uint8(j)})
			}
		}
		k.visible = false
	}
	slices.SortFunc(t.pairs, func(a, b pair) int { return cmp.Compare(a.cost, b.cost) })
	for _, p := range t.pairs {
		if k, s := &t.tracks[p.track], &t.sightings[p.sighting]; !k.visible && !s.taken {
			k.visible, s.taken = true, true
			k.follow(s, now)
			k.weigh(s.strength, elapsed)
		}
	}
	for i := range t.tracks {
		if k := &t.tracks[i]; !k.visible {
			k.weigh(missStrength, elapsed)
		}
	}
}

// startTracks starts the visits that have enough evidence, and a track for each new face.
func (t *Tracker) startTracks(now time.Time) {
	for i := range t.tracks {
		if k := &t.tracks[i]; k.id == 0 && k.evidence >= enoughEvidence {
			t.lastID++
			k.id = t.lastID
			t.state.Totals.Visits++
			t.changes.Events = append(t.changes.Events, t.event(Arrived, k, now))
		}
	}
	for i := range t.sightings {
		if s := &t.sightings[i]; !s.taken && s.strength >= 0 && len(t.tracks) < MaxTracks {
			t.tracks = append(t.tracks, newTrack(s, now))
		}
	}
}

func anyTrack(*track) bool { return true }

func (t *Tracker) endTracks(now time.Time, reason Reason, ends func(*track) bool) {
	for i := 0; i < len(t.tracks); {
		k := &t.tracks[i]
		if !ends(k) {
			i++
			continue
		}
		if k.id != 0 {
			left := t.event(Left, k, now)
			left.Duration, left.Reason = k.last.Sub(k.first), reason
			t.state.Totals.DwellSeconds += left.Duration.Seconds()
			t.changes.Events = append(t.changes.Events, left)
		}
		t.tracks = slices.Delete(t.tracks, i, i+1)
	}
}

func (t *Tracker) event(kind EventType, k *track, now time.Time) Event {
	return Event{
		Type: kind, Device: t.options.Device, Visit: t.options.Run + "-" + strconv.Itoa(k.id),
		Track: k.id, Time: now, Face: k.box.face(k.score),
	}
}
