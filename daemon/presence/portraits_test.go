package presence

import (
	"encoding/json"
	"fmt"
	"image"
	"math"
	"testing"
	"time"

	"snowface/internal/scene"
)

// studio draws one face in a small noisy room, and reports it with a jittery box.
type studio struct {
	*rig
	room        *image.Gray
	size, noise float64
}

const staticAfter = time.Minute

func newStudio(size, noise float64, m Memory) *studio {
	o := defaultOptions()
	o.StaticAfter = staticAfter
	s := &studio{rig: newRig(o, 4), room: scene.Room(int(2*size), int(2*size)), size: size, noise: noise}
	s.Tracker, s.picture = NewTracker(o, m), image.NewGray(s.room.Rect)
	return s
}

// shot describes one frame.
type shot struct {
	photo  *scene.Photo
	dx, dy float64 // in face widths
	effect func(face scene.Box)
	missed bool
}

func (s *studio) play(seconds float64, script func(at float64) shot) {
	for range round(seconds * s.fps) {
		shot := script(s.seconds())
		copy(s.picture.Pix, s.room.Pix)
		x, y := s.size*(1+shot.dx), s.size*(1+shot.dy)
		face := scene.Poster(s.picture, shot.photo, x, y, s.size)
		if shot.effect != nil {
			shot.effect(face)
		}
		scene.Noise(s.picture, s.noise, uint64(s.frames))
		if shot.missed {
			s.frame()
		} else {
			s.frame(faceAt(x+0.02*s.size*math.Sin(float64(s.frames)), y, s.size, clearScore))
		}
	}
}

func poster(float64) shot { return shot{photo: scene.Astronaut()} }

// daylight dims the room to a third and back, and sweeps the edge of a shadow across it.
func (s *studio) daylight(at float64) shot {
	return shot{photo: scene.Astronaut(), effect: func(scene.Box) {
		shadow := s.picture.Rect
		shadow.Max.X = int(math.Mod(at/40, 1) * float64(shadow.Max.X))
		scene.Light(s.picture.SubImage(shadow).(*image.Gray), 0.65, 0)
		scene.Light(s.picture, 0.75+0.42*math.Sin(at/3), 10*math.Sin(at))
	}}
}

func forEachStudio(t *testing.T, test func(*testing.T, *studio)) {
	studios := []struct{ size, noise float64 }{{24, 2}, {44, 5}, {90, 8}}
	if testing.Short() {
		studios = studios[:1]
	}
	for _, c := range studios {
		t.Run(fmt.Sprintf("%vpx", c.size), func(t *testing.T) { test(t, newStudio(c.size, c.noise, Memory{})) })
	}
}

func TestAPosterStopsCountingAndIsRemembered(t *testing.T) {
	forEachStudio(t, func(t *testing.T, s *studio) {
		s.play(59, s.daylight)
		s.expect(t, "arrived 1")
		s.play(41, s.daylight)
		s.expect(t, "arrived 1", "static 1")
		if stayed := s.events[1].Duration; stayed > staticAfter+3*time.Second || s.State().Present {
			t.Errorf("it counted for %v; now %+v", stayed, s.State())
		}
		s.Blind(s.now(), Camera)
		s.frames += 10_000
		s.play(5, poster)
		s.expect(t, "arrived 1", "static 1")

		var memory Memory
		if data, err := json.Marshal(s.Memory()); err != nil || json.Unmarshal(data, &memory) != nil {
			t.Fatalf("%s, %v", data, err)
		}
		s = newStudio(s.size, s.noise, memory)
		s.play(20, s.daylight)
		s.expect(t)
		s.play(2, func(float64) shot { return shot{photo: scene.Hopper()} })
		s.expect(t, "arrived 1") // a person in front of it
		s.play(4, poster)
		s.expect(t, "arrived 1", "gone 1")
	})
}

func TestAPersonReadingKeepsCounting(t *testing.T) {
	for name, script := range map[string]func(*studio, float64) shot{
		"sways": func(_ *studio, at float64) shot {
			return shot{photo: scene.Astronaut(), dx: 0.025 * math.Sin(at/2)}
		},
		"nods now and then": func(_ *studio, at float64) shot {
			return shot{photo: scene.Astronaut(), dy: 0.04 * float64(int(at/40)%2)}
		},
		"only blinks": func(s *studio, _ float64) shot {
			return shot{photo: scene.Astronaut(), effect: func(face scene.Box) {
				for _, left := range []float64{0.16, 0.62} {
					if x, y := face.X+left*face.W, face.Y+0.22*face.H; s.frames%17 == 16 {
						scene.Fill(s.picture, image.Rect(round(x), round(y), round(x+0.22*face.W), round(y+0.1*face.H)), 175)
					}
				}
			}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			forEachStudio(t, func(t *testing.T, s *studio) {
				s.play(150, func(at float64) shot { return script(s, at) })
				s.expect(t, "arrived 1")
			})
		})
	}
}

func TestASleeperCountsAgainOnMoving(t *testing.T) {
	s := newStudio(44, 3, Memory{})
	s.play(65, poster)
	s.play(1, func(float64) shot { return shot{photo: scene.Astronaut(), dx: 0.1} })
	s.expect(t, "arrived 1", "static 1", "arrived 2")
}

func TestAPosterIsRetiredThoughSeldomFoundAndOftenHidden(t *testing.T) {
	s := newStudio(44, 3, Memory{})
	script := func(at float64) shot {
		shot := shot{photo: scene.Astronaut(), missed: math.Mod(at, 10) > 2}
		if math.Mod(at, 20) > 18 {
			shot.effect = func(scene.Box) { scene.Fill(s.picture, s.picture.Rect, 70) }
		}
		return shot
	}
	s.play(80, script)
	if len(s.events) < 10 {
		t.Fatalf("only %d events before it was retired", len(s.events))
	}
	s.events = nil
	s.play(40, script)
	s.expect(t)
}

func TestStaticAfterZeroCountsPostersForEver(t *testing.T) {
	s := newStudio(44, 3, Memory{})
	s.play(65, poster)
	o := defaultOptions()
	o.StaticAfter = 0
	s.Configure(o)
	s.play(65, poster)
	s.expect(t, "arrived 1", "static 1", "arrived 2")
}
