package sensor

import (
	"image"
	"math/rand/v2"
	"testing"
	"time"

	"snowface/internal/scene"
)

func TestExposureOfRealisticPictures(t *testing.T) {
	lit := func(gain, offset float64) *image.Gray {
		img := scene.Room(640, 480)
		scene.Light(img, gain, offset)
		scene.Noise(img, 4, 1)
		return img
	}
	clock, face := lit(0, 8), lit(0, 8)
	scene.Fill(clock, image.Rect(10, 10, 300, 30), 255)
	scene.Fill(face, image.Rect(503, 301, 543, 341), 70)
	for name, c := range map[string]struct {
		img  *image.Gray
		want Sight
	}{
		"ordinary":                 {lit(1, 0), OK},
		"a quarter of the light":   {lit(0.25, 0), OK},
		"one small face, at night": {face, OK},
		"noisy night":              {lit(0.02, 8), Dark},
		"night with a clock":       {clock, Dark},
		"a lamp in the lens":       {lit(1, 250), WashedOut},
	} {
		if got := exposureOf(c.img, darkLevel, washedLevel); got != c.want {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}

func TestRateCapForgivesJitter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	limit := rateCap{interval: 66 * time.Millisecond}
	for frame := range 1000 {
		if at := time.Duration(66*frame+random.IntN(25)) * time.Millisecond; !limit.admits(at) {
			t.Fatalf("frame %d was dropped", frame)
		}
	}
}

func TestLagMeter(t *testing.T) {
	const tick = 100 * time.Millisecond
	hiccup := func(p time.Duration) time.Duration {
		if p < time.Minute {
			return p
		}
		return max(p, time.Minute+2900*time.Millisecond)
	}
	for name, c := range map[string]struct {
		arrival  func(position time.Duration) time.Duration
		hopeless bool
	}{
		"keeping up":         {func(p time.Duration) time.Duration { return p }, false},
		"a clock 1% slow":    {func(p time.Duration) time.Duration { return p + p/100 }, false},
		"a hiccup of 2.9 s":  {hiccup, false},
		"decoding 10% short": {func(p time.Duration) time.Duration { return p + p/10 }, true},
	} {
		var meter lagMeter
		hopeless := false
		for position := tick; position < time.Hour && !hopeless; position += tick {
			hopeless = meter.hopeless(position, time.Unix(1, 0).Add(c.arrival(position)))
		}
		if hopeless != c.hopeless {
			t.Errorf("%s: hopeless %v", name, hopeless)
		}
	}
}
