package presence

import (
	"encoding/json"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"snowface/daemon/config"
	"snowface/model"
)

var epoch = time.Date(2027, 1, 2, 10, 0, 0, 0, time.UTC)

const clearScore = 0.97

// rig plays scripted faces to a Tracker.
type rig struct {
	*Tracker
	fps     float64
	frames  int
	picture *image.Gray
	events  []Event
	entered []string
}

func defaultOptions() Options {
	return Options{Presence: config.Default().Presence, Threshold: 0.5, Device: "hall", Run: "run"}
}

func newRig(o Options, fps float64) *rig {
	return &rig{Tracker: NewTracker(o, Memory{}), fps: fps, picture: image.NewGray(image.Rect(0, 0, 640, 480))}
}

func (r *rig) seconds() float64 { return float64(r.frames) / r.fps }

func (r *rig) now() time.Time { return epoch.Add(time.Duration(r.seconds() * float64(time.Second))) }

func (r *rig) frame(faces ...model.Face) {
	changes := r.Observe(&View{Time: r.now(), Size: r.picture.Rect.Max, Faces: faces, Image: r.picture, Scale: 1})
	r.events, r.entered = append(r.events, changes.Events...), append(r.entered, changes.Entered...)
	r.frames++
}

// hold shows the same faces for a while.
func (r *rig) hold(seconds float64, faces ...model.Face) {
	for range round(seconds * r.fps) {
		r.frame(faces...)
	}
}

// expect compares the events so far, written as "arrived 1" or "gone 1".
func (r *rig) expect(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, e := range r.events {
		if e.Type == Left {
			got = append(got, fmt.Sprint(e.Reason, " ", e.Track))
		} else {
			got = append(got, fmt.Sprint(e.Type, " ", e.Track))
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("at %v fps after %.1f s: events %q, want %q", r.fps, r.seconds(), got, want)
	}
}

func faceAt(x, y, size, score float64) model.Face {
	return model.Face{X: x - size/2, Y: y - size/2, W: size, H: size, Score: score}
}

func TestAClearFaceArrivesOnItsThirdFrame(t *testing.T) {
	r := newRig(defaultOptions(), 15)
	for range 3 {
		r.expect(t)
		r.frame(faceAt(300, 200, 60, clearScore))
	}
	r.expect(t, "arrived 1")
}

func TestFalseAlarmsNeverArrive(t *testing.T) {
	for _, fps := range []float64{0.5, 2, 15, 30} {
		r := newRig(defaultOptions(), fps)
		for range 50 { // one perfect frame in three
			r.frame(faceAt(300, 200, 60, 1))
			r.frame()
			r.frame(faceAt(300, 200, 60, 0.4))
		}
		r.hold(60, faceAt(100, 100, 60, 0.49))
		r.expect(t)
	}
}

func TestTimersMeanTheSameAtAnyFrameRate(t *testing.T) {
	for _, fps := range []float64{2, 5, 15, 30} {
		r := newRig(defaultOptions(), fps)
		r.hold(4, faceAt(300, 200, 60, clearScore))
		lastSeen := r.State().Time
		for r.State().Present {
			r.frame()
		}
		r.expect(t, "arrived 1", "gone 1")
		for name, times := range map[string][2]time.Duration{
			"arrival":  {r.events[0].Time.Sub(epoch), 110 * time.Millisecond},
			"duration": {r.events[1].Duration, 4 * time.Second},
			"glance":   {r.events[1].Time.Sub(lastSeen), 3 * time.Second},
			"hold":     {r.State().Time.Sub(lastSeen), 10 * time.Second},
		} {
			if (times[0] - times[1]).Abs().Seconds() > 1.01/fps {
				t.Errorf("%s at %v fps is %v, want %v", name, fps, times[0], times[1])
			}
		}
	}
}

func TestAGlanceAwayAndWeakScoresKeepTheVisit(t *testing.T) {
	r := newRig(defaultOptions(), 15)
	r.hold(1, faceAt(300, 200, 60, clearScore))
	r.hold(2.5)
	if s := r.State(); s.Count != 1 || s.Tracks[0].Visible {
		t.Errorf("during the glance: %+v", s)
	}
	r.hold(1, faceAt(340, 210, 66, clearScore))
	r.hold(25, faceAt(340, 210, 66, 0.3))
	r.expect(t, "arrived 1")
	r.hold(10, faceAt(340, 210, 66, 0.3))
	r.expect(t, "arrived 1", "gone 1")
}

func TestSomebodyElsewhereIsAnotherVisit(t *testing.T) {
	r := newRig(defaultOptions(), 15)
	r.hold(1, faceAt(100, 200, 60, clearScore))
	r.hold(4, faceAt(500, 200, 60, clearScore))
	r.expect(t, "arrived 1", "arrived 2", "gone 1")
}

func TestCrossingFacesKeepTheirIDs(t *testing.T) {
	for _, fps := range []float64{2, 15, 30} {
		r := newRig(defaultOptions(), fps)
		for r.seconds() < 6 {
			right, left := faceAt(100+70*r.seconds(), 200, 80, clearScore), faceAt(520-70*r.seconds(), 205, 80, 0.95)
			if math.Abs(right.X-left.X) < 50 {
				r.frame(right)
			} else {
				r.frame(right, left)
			}
		}
		r.expect(t, "arrived 1", "arrived 2")
		if tracks := r.State().Tracks; tracks[0].CentreX < 0.7 || tracks[1].CentreX > 0.3 {
			t.Errorf("at %v fps: %+v", fps, tracks)
		}
	}
}

func TestBoxesAreSteadyYetKeepUp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	r := newRig(defaultOptions(), 30)
	var raw, smoothed float64
	for range 600 {
		x := 300 + 2*random.NormFloat64()
		r.frame(faceAt(x, 200, 100, clearScore))
		if r.frames > 30 {
			raw, smoothed = math.Hypot(raw, x-300), math.Hypot(smoothed, r.State().Tracks[0].CentreX*640-300)
		}
	}
	if smoothed > raw*0.63 {
		t.Errorf("jitter fell only to %.2f", smoothed/raw)
	}
	for x := 300.0; x < 600; x += 10 {
		r.frame(faceAt(x, 200, 100, clearScore))
		if lag := x - r.State().Tracks[0].CentreX*640; math.Abs(lag) > 10 {
			t.Fatalf("at %v the box is %v px behind", x, lag)
		}
	}
}

func TestZonesAndMasks(t *testing.T) {
	o := defaultOptions()
	o.Zones = []config.Zone{{Name: "left", Area: config.Area{W: 0.5, H: 1}}, {Name: "right", Area: config.Area{X: 0.5, W: 0.5, H: 1}}}
	o.Masks = []config.Area{{X: 0.8, W: 0.2, H: 0.2}}
	r := newRig(o, 15)
	advert := faceAt(600, 40, 60, 1)
	r.hold(1, advert, faceAt(300, 200, 60, clearScore))
	check := func(left, right Occupancy) {
		t.Helper()
		if s := r.State(); s.In("left") != left || s.In("right") != right || s.In("").Count != 1 {
			t.Fatalf("after %.1f s: %+v", r.seconds(), s)
		}
	}
	check(Occupancy{true, 1}, Occupancy{})
	for range 10 { // swaying on the edge enters nothing twice
		r.hold(0.5, advert, faceAt(326, 200, 60, clearScore))
		r.hold(0.5, advert, faceAt(314, 200, 60, clearScore))
	}
	r.hold(9, advert, faceAt(360, 200, 60, clearScore))
	check(Occupancy{true, 0}, Occupancy{true, 1})

	o.Zones = []config.Zone{o.Zones[1], o.Zones[0]}
	r.Configure(o)
	check(Occupancy{true, 0}, Occupancy{true, 1})
	r.hold(2, advert, faceAt(360, 200, 60, clearScore))
	check(Occupancy{}, Occupancy{true, 1})
	r.expect(t, "arrived 1")
	if !slices.Equal(r.entered, []string{"left", "right"}) {
		t.Errorf("entered %q", r.entered)
	}
}

func TestBlindnessEndsVisitsAndTheHold(t *testing.T) {
	r := newRig(defaultOptions(), 10)
	r.hold(2.1, faceAt(300, 200, 60, clearScore))
	if got := r.Memory().Totals; got != (Totals{1, 2}) {
		t.Errorf("during the visit, totals to save are %+v", got)
	}
	r.events = append(r.events, r.Blind(r.now(), Privacy).Events...)
	r.expect(t, "arrived 1", "privacy 1")
	if s := r.State(); s.Seeing || s.Present || len(s.Tracks) > 0 || s.Totals != (Totals{1, 2}) {
		t.Errorf("blind: %+v", s)
	}
	if r.hold(0.5); !r.State().Seeing || r.State().Present {
		t.Errorf("seeing again: %+v", r.State())
	}
	r.hold(1, faceAt(100, 100, 60, clearScore))
	r.picture = image.NewGray(image.Rect(0, 0, 320, 240))
	r.frame()
	r.expect(t, "arrived 1", "privacy 1", "arrived 2", "camera 2")
}

func TestTheFirstLookNeverSaysNobodyOfSomebody(t *testing.T) {
	for _, fps := range []float64{0.5, 2, 15, 30} {
		for _, score := range []float64{0.75, clearScore} {
			r := newRig(defaultOptions(), fps)
			for !r.State().Seeing {
				r.frame(faceAt(300, 200, 60, score))
			}
			r.expect(t, "arrived 1")
		}
	}
	r := newRig(defaultOptions(), 15)
	if r.hold(1.2, faceAt(300, 200, 60, 0.5)); !r.State().Seeing {
		t.Error("a face that never arrives keeps the room unknown")
	}
}

func TestEventJSON(t *testing.T) {
	at := epoch.Add(120 * time.Millisecond)
	arrival := Event{Type: Arrived, Device: "hall", Visit: "v", Track: 7, Time: at.In(time.FixedZone("", 3600)), Face: Face{1, 2, 3, 3, 0.9731}}
	departure := arrival
	departure.Type, departure.Reason = Left, Gone
	const common = `","device":"hall","visit":"v","track":7,"time":"2027-01-02T10:00:00.120Z","face":{"x":1,"y":2,"w":3,"h":3,"score":0.9731}`
	for want, e := range map[string]Event{
		`{"event_type":"arrived` + common + `}`:                             arrival,
		`{"event_type":"left` + common + `,"duration_s":0,"reason":"gone"}`: departure,
	} {
		if got, err := json.Marshal(e); string(got) != want {
			t.Errorf("got %s, %v", got, err)
		}
		var back Event
		if e.Time = at; json.Unmarshal([]byte(want), &back) != nil || back != e {
			t.Errorf("read back as %+v", back)
		}
	}
}

func TestEveryArrivalHasOneDeparture(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 60 {
		o := defaultOptions()
		o.Threshold, o.Glance, o.StaticAfter = float64(random.IntN(5))/4, time.Duration(random.IntN(3))*time.Second, time.Second
		r := newRig(o, 0.5+30*random.Float64())
		for range 4 {
			faces := make([]model.Face, []int{0, 1, 3, 8, MaxTracks + 9}[random.IntN(random.IntN(5)+1)])
			for i := range faces {
				faces[i] = faceAt(random.Float64()*700-30, random.Float64()*540-30, 12+random.Float64()*200, 1-float64(i)/200)
			}
			for range 4 {
				r.frame(faces...)
			}
		}
		r.events = append(r.events, r.Blind(r.now(), Shutdown).Events...)
		open, visits := map[string]bool{}, int64(0)
		for _, e := range r.events {
			if open[e.Visit] == (e.Type == Arrived) || e.Face.W <= 0 {
				t.Fatalf("out of turn: %+v", e)
			}
			if open[e.Visit] = e.Type == Arrived; e.Type == Left {
				visits++
			}
		}
		if visits != int64(len(open)) || visits != r.State().Totals.Visits {
			t.Fatalf("%d departures of %d visits, totals %+v", visits, len(open), r.State().Totals)
		}
	}
}
