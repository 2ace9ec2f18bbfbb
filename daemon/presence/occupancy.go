package presence

import (
	"slices"
	"time"

	"snowface/daemon/config"
)

// zoneSlack is how far, in face widths, a face must go past a zone's edge to
// leave it, so that one on the edge does not flicker.
const zoneSlack = 0.25

// centre returns a box's centre in fractions of the picture, and inside it.
func (t *Tracker) centre(b box) (x, y float64) {
	return min(max(b.x/float64(t.state.Frame.X), 0), 1), min(max(b.y/float64(t.state.Frame.Y), 0), 1)
}

func (t *Tracker) masked(b box) bool {
	x, y := t.centre(b)
	return slices.ContainsFunc(t.options.Masks, func(mask config.Area) bool { return mask.Contains(x, y) })
}

// locate notes where the visible visitors are.
func (t *Tracker) locate() {
	for i := range t.tracks {
		k := &t.tracks[i]
		if k.id == 0 || !k.visible {
			continue
		}
		t.lastSeen = k.last
		x, y := t.centre(k.box)
		slackX, slackY := zoneSlack*k.box.size/float64(t.state.Frame.X), zoneSlack*k.box.size/float64(t.state.Frame.Y)
		before := k.zones
		k.zones = 0
		for z, zone := range t.options.Zones {
			area, wasIn := zone.Area, before>>z&1 == 1
			if wasIn {
				area = config.Area{X: area.X - slackX, Y: area.Y - slackY, W: area.W + 2*slackX, H: area.H + 2*slackY}
			}
			if !area.Contains(x, y) {
				continue
			}
			k.zones |= 1 << z
			t.lastSeenZone[z] = k.last
			if !wasIn && !slices.Contains(t.changes.Entered, zone.Name) {
				t.changes.Entered = append(t.changes.Entered, zone.Name)
			}
		}
	}
}

// rezone carries over what is known of the zones that keep their names.
func (t *Tracker) rezone(zones []config.Zone) {
	lastSeen, inside := make([]time.Time, len(zones)), make([]uint64, len(t.tracks))
	for z, zone := range zones {
		old := slices.IndexFunc(t.options.Zones, func(other config.Zone) bool { return other.Name == zone.Name })
		if old < 0 {
			continue
		}
		lastSeen[z] = t.lastSeenZone[old]
		for i := range t.tracks {
			inside[i] |= t.tracks[i].zones >> old & 1 << z
		}
	}
	for i := range t.tracks {
		t.tracks[i].zones = inside[i]
	}
	t.lastSeenZone = lastSeen
}

// settled reports whether the first frames allow a verdict. Saying "nobody"
// sooner would switch things off around a person at every restart.
func (t *Tracker) settled() bool {
	wait := 300 * time.Millisecond
	if len(t.tracks) > 0 {
		wait = time.Second
	}
	return t.state.Count > 0 || t.state.Time.Sub(t.firstLook) >= wait
}

// summarise brings the State up to date with the tracks.
func (t *Tracker) summarise() {
	s := &t.state
	s.Tracks = s.Tracks[:0]
	for i := range t.tracks {
		if k := &t.tracks[i]; k.id != 0 {
			x, y := t.centre(k.box)
			s.Tracks = append(s.Tracks, Track{
				ID: k.id, Face: k.box.face(k.score), Visible: k.visible,
				CentreX: fourDigits(x), CentreY: fourDigits(y), Size: fourDigits(k.box.size / float64(s.Frame.X)),
			})
		}
	}
	slices.SortFunc(s.Tracks, func(a, b Track) int { return a.ID - b.ID })
	s.Occupancy = t.occupancy(len(s.Tracks), t.lastSeen)
	s.Zones = s.Zones[:0]
	for z, zone := range t.options.Zones {
		count := 0
		for i := range t.tracks {
			count += int(t.tracks[i].zones >> z & 1)
		}
		s.Zones = append(s.Zones, ZoneState{zone.Name, t.occupancy(count, t.lastSeenZone[z])})
	}
}

func (t *Tracker) occupancy(count int, lastSeen time.Time) Occupancy {
	held := !lastSeen.IsZero() && t.state.Time.Sub(lastSeen) < t.options.Hold
	return Occupancy{Present: count > 0 || held, Count: count}
}
