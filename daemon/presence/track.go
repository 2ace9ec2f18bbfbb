package presence

import (
	"math"
	"time"
)

const (
	// A track starts a visit when its evidence reaches this. Evidence is time
	// multiplied by strength, so the frame rate makes no difference.
	enoughEvidence = 0.1
	// The strength of a frame without the face.
	missStrength = -1.0
	// A face that has not started a visit is forgotten after this.
	candidateLife = 300 * time.Millisecond
	// Weak scores alone hold a track no longer than this.
	weakLife = 30 * time.Second

	// Time constants of the smoothing, in seconds.
	positionLag, sizeLag, velocityLag, looksLag = 0.1, 0.25, 0.5, 1.0
	// A hidden face is expected to keep its course for this many seconds.
	coasting = 1.5
)

// sighting is a face in the current frame.
type sighting struct {
	box      box
	score    float64
	strength float64
	looks    pattern
	taken    bool
}

// strengthOf is negative below the threshold, and 1 for a clear face. It rises
// late, since look-alikes crowd just above the threshold and few faces do.
func strengthOf(score, threshold float64) float64 {
	const clearAt = 0.7 // of the way from the threshold to 1
	margin := (score - threshold) / max(clearAt*(1-threshold), 1e-6)
	if margin < 0 {
		return max(margin, missStrength)
	}
	return math.Pow(min(margin, 1), 5)
}

// track follows one face.
type track struct {
	id     int // 0 until its visit starts
	box    box
	vx, vy float64 // pixels a second
	score  float64
	looks  pattern
	zones  uint64 // a bit for each zone that it is in

	visible                 bool
	first, last, lastStrong time.Time
	sightings               int
	strength, evidence      float64
}

func newTrack(s *sighting, now time.Time) track {
	return track{
		box: s.box, score: s.score, looks: s.looks, strength: s.strength,
		visible: true, first: now, last: now, lastStrong: now, sightings: 1,
	}
}

func (k *track) predicted(now time.Time) box {
	ahead := min(now.Sub(k.last).Seconds(), coasting)
	return box{k.box.x + k.vx*ahead, k.box.y + k.vy*ahead, k.box.size}
}

// cost says how badly a sighting fits the track, if it can be the same face at all.
func (k *track) cost(s *sighting, now time.Time) (cost float64, possible bool) {
	const walking = 6 // face widths a second
	gap := now.Sub(k.last).Seconds()
	reach, growth := 0.6+walking*min(gap, 0.6), min(1.5+gap/2, 2)
	switch {
	case s.strength < 0:
		if now.Sub(k.lastStrong) > weakLife {
			return 0, false
		}
		reach, growth = 0.6, 1.5
	case !k.visible:
		reach = min(reach, 1+gap, 2.5)
	}
	// It has either kept its course or stopped.
	onCourse, stopped := s.box.distance(k.predicted(now)), s.box.distance(k.box)
	distance, ratio := min(onCourse, stopped), s.box.sizeRatio(k.box)
	if distance > reach || ratio > growth {
		return 0, false
	}
	likeness := k.looks.likeness(&s.looks)
	if distance > 1 && likeness < 0.3 {
		return 0, false
	}
	cost = min(onCourse, stopped+0.3) + (ratio - 1) + 1.5*(1-likeness) + max(-s.strength, 0)
	if !k.visible {
		cost += 0.2
	}
	if k.id == 0 {
		cost += 2 // open visits choose first
	}
	return cost, true
}

// follow moves the track to a sighting. Small steps are mostly the detector's
// jitter, and are smoothed; large ones are followed at once.
func (k *track) follow(s *sighting, now time.Time) {
	gap := max(now.Sub(k.last).Seconds(), 1e-3)
	gain := func(lag float64) float64 { return max(1-math.Exp(-gap/lag), 1/float64(k.sightings+1)) }
	expected := k.predicted(now)
	dx, dy := s.box.x-expected.x, s.box.y-expected.y
	move := max(gain(positionLag), min(s.box.distance(expected)/0.2, 1))
	k.box = box{expected.x + move*dx, expected.y + move*dy, k.box.size + gain(sizeLag)*(s.box.size-k.box.size)}
	k.vx += gain(velocityLag) * dx / gap
	k.vy += gain(velocityLag) * dy / gap

	blend := float32(gain(looksLag))
	for i := range k.looks {
		k.looks[i] += blend * (s.looks[i] - k.looks[i])
	}
	k.looks.normalise()

	k.score, k.last = s.score, now
	k.sightings++
	if s.strength >= 0 {
		k.lastStrong = now
	}
}

// weigh adds the time since the last frame to the evidence. The weaker of the
// two frames counts, so one frame alone adds nothing.
func (k *track) weigh(strength float64, elapsed time.Duration) {
	k.evidence = max(k.evidence+min(strength, k.strength)*elapsed.Seconds(), 0)
	k.strength = strength
}
