package presence

import (
	"math"
	"slices"
	"time"
)

// MaxPortraits is the most portraits remembered. The one seen longest ago makes room.
const MaxPortraits = 32

const (
	// Not a round number, so that nothing periodic looks still.
	checkEvery = 370 * time.Millisecond
	// How long people may stand in front of a suspected portrait.
	hiddenLimit = 30 * time.Second

	// The least movement that counts, in face widths. A portrait gets more
	// slack once it is known, so that a camera may settle on its mount.
	suspectSlack  = 0.012
	portraitSlack = 0.035
)

// Portrait is a face that proved not to move. It is ignored for as long as the
// pixels in its place still match.
type Portrait struct {
	// The centre and width, as fractions of the picture.
	X    float64 `json:"x"`
	Y    float64 `json:"y"`
	Size float64 `json:"size"`
	// Signs has a bit for each cell of a 16×16 grid: set if it is brighter than its surroundings.
	Signs [side]uint16 `json:"signs"`
}

func (p *Portrait) box(v *View) box {
	return box{p.X * float64(v.Size.X), p.Y * float64(v.Size.Y), p.Size * float64(v.Size.X)}
}

func (p *Portrait) texture() (texture pattern) {
	for i := range texture {
		texture[i] = float32(p.Signs[i/side] >> (i % side) & 1)
	}
	texture.normalise()
	return texture
}

// suspect is a place where a face was seen and nothing has moved since. It
// outlives its track, or a portrait that is only found now and then would
// start visits for ever.
type suspect struct {
	box     box
	texture pattern
	checked time.Time
	still   time.Duration
	hidden  time.Duration // since the pixels last matched
	matches bool          // at the last check
	doubt   float64       // rises when a face is there but the pixels differ
}

// gallery finds and remembers portraits.
type gallery struct {
	suspects  []suspect
	portraits []Portrait // the one seen last is last
	learnt    int
}

// shows reports whether a face is a known portrait.
func (g *gallery) shows(v *View, face box) bool {
	for i := len(g.portraits) - 1; i >= 0; i-- {
		portrait := g.portraits[i]
		place := portrait.box(v)
		if !place.coincides(face) {
			continue
		}
		before, now := portrait.texture(), v.texture(place, 0, 0)
		if v.unmoved(place, &before, &now, portraitSlack) {
			g.portraits = append(slices.Delete(g.portraits, i, i+1), portrait)
			return true
		}
	}
	return false
}

// unmoved reports whether a place looks as it did, and more so than when
// shifted any way. Noise and light lower every likeness alike, but only
// movement lets a shifted one win.
func (v *View) unmoved(place box, before, now *pattern, slack float64) bool {
	const related = 0.5
	likeness := before.likeness(now)
	if likeness < related {
		return false
	}
	step := int(math.Ceil(2 * slack * place.size / float64(v.Scale)))
	for _, shift := range [...][2]int{{step, 0}, {-step, 0}, {0, step}, {0, -step}} {
		if shifted := v.texture(place, shift[0], shift[1]); before.likeness(&shifted) > likeness {
			return false
		}
	}
	return true
}

// blinked reports whether the eyes alone have changed.
func blinked(before, now *pattern) bool {
	const top, bottom, left, right = 3, 8, 2, 14
	const eyeCells = (bottom - top) * (right - left)
	var eyes, rest float32
	for i := range now {
		change := (now[i] - before[i]) * (now[i] - before[i])
		if x, y := i%side, i/side; y >= top && y < bottom && x >= left && x < right {
			eyes += change
		} else {
			rest += change
		}
	}
	return eyes > 0.02 && eyes/eyeCells > 5*rest/(cells-eyeCells)
}

// watch makes a suspect of a face, unless there is one in its place.
func (g *gallery) watch(v *View, face box) {
	for i := range g.suspects {
		if g.suspects[i].box.coincides(face) {
			return
		}
	}
	if len(g.suspects) < cap(g.suspects) {
		g.suspects = append(g.suspects, suspect{box: face, texture: v.texture(face, 0, 0), checked: v.Time, matches: true})
	}
}

// update reports whether the place is still under suspicion.
func (s *suspect) update(v *View, elapsed time.Duration, tracks []track) bool {
	if s.matches {
		s.still, s.hidden = s.still+elapsed, 0
	} else {
		s.hidden += elapsed
	}
	if v.Time.Sub(s.checked) < checkEvery {
		return true
	}
	s.checked = v.Time
	now := v.texture(s.box, 0, 0)
	if s.matches = v.unmoved(s.box, &s.texture, &now, suspectSlack); s.matches {
		s.doubt = max(s.doubt-0.1, 0)
		return !blinked(&s.texture, &now)
	}
	for i := range tracks {
		if tracks[i].visible && tracks[i].box.coincides(s.box) {
			s.doubt++
			break
		}
	}
	return s.doubt <= 1 && s.hidden < min(s.still/4, hiddenLimit)
}

func (g *gallery) remember(v *View, s *suspect) {
	portrait := Portrait{X: s.box.x / float64(v.Size.X), Y: s.box.y / float64(v.Size.Y), Size: s.box.size / float64(v.Size.X)}
	for i, level := range s.texture {
		if level > 0 {
			portrait.Signs[i/side] |= 1 << (i % side)
		}
	}
	if len(g.portraits) == MaxPortraits {
		g.portraits = slices.Delete(g.portraits, 0, 1)
	}
	g.portraits = append(g.portraits, portrait)
	g.learnt++
}

// retirePortraits ends the visit of any face that has been still for too long.
func (t *Tracker) retirePortraits(v *View, elapsed time.Duration) {
	g := &t.gallery
	for i := len(g.suspects) - 1; i >= 0; i-- {
		s := &g.suspects[i]
		suspected := s.update(v, elapsed, t.tracks)
		if suspected && s.still < t.options.StaticAfter {
			continue
		}
		if suspected {
			g.remember(v, s)
			t.endTracks(v.Time, Static, func(k *track) bool { return k.box.coincides(s.box) })
		}
		g.suspects = slices.Delete(g.suspects, i, i+1)
	}
	for i := range t.tracks {
		if k := &t.tracks[i]; k.id != 0 && k.visible {
			g.watch(v, k.box)
		}
	}
}
