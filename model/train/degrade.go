package train

import (
	"math"
	"math/rand/v2"

	"snowface/model/internal/kernel"
)

func between(r *rand.Rand, low, high float64) float64 { return low + (high-low)*r.Float64() }

func logBetween(r *rand.Rand, low, high float64) float64 {
	return low * math.Pow(high/low, r.Float64())
}

func chance(r *rand.Rand, p float64) bool { return r.Float64() < p }

// grain is normal noise with a standard deviation of 256.
var grain = func() (table [1 << 14]int16) {
	r := rand.New(rand.NewPCG(1, 1))
	for i := range table {
		table[i] = int16(256 * r.NormFloat64())
	}
	return table
}()

// degrade shows a picture as another light and camera would. Faces and
// non-faces get the same treatment, or the network would learn the treatment.
func degrade(r *rand.Rand, m kernel.Image) {
	if chance(r, 0.35) {
		return
	}
	if chance(r, 0.15) {
		soften(m)
		for chance(r, 0.4) { // out of focus
			soften(m)
			soften(m)
		}
	}
	curve := exposure(r)
	var noise int32
	if chance(r, 0.4) {
		noise = int32(256 * logBetween(r, 0.7, 5))
	}
	// The light rises and falls in a triangle wave that is a few faces long.
	const period = 1 << 16
	depth, phase := int32(between(r, 0, 80)), r.Int32N(period)
	stepX, stepY := r.Int32N(1600)-800, r.Int32N(1600)-800
	for y := range m.Height {
		row, at, start := m.Row(y), phase+int32(y)*stepY, r.IntN(len(grain))
		for x, v := range row {
			wave := int32(int16(at))
			light := 256 + (max(wave, -wave)-period/4)*depth/(period/4)
			value := curve[v]*light + int32(grain[(start+x)%len(grain)])*noise
			row[x] = byte(min(max((value+1<<15)>>16, 0), 255))
			at += stepX
		}
	}
}

// exposure returns a tone curve, in 256ths of a grey level.
func exposure(r *rand.Rand) (curve [256]int32) {
	gamma, contrast, black := math.Exp(0.25*r.NormFloat64()), between(r, 0.8, 1.2), between(r, -12, 12)
	switch kind := r.Float64(); {
	case kind < 0.2: // a dim room
		contrast, black = logBetween(r, 0.2, 0.8), between(r, 0, 8)
	case kind < 0.35: // haze or glare
		contrast = between(r, 0.35, 0.9)
		black = between(r, 0, 180) * (1 - contrast)
	case kind < 0.45: // dark faces against bright surroundings
		gamma = between(r, 1.4, 2.2)
	case kind < 0.5: // burnt-out highlights
		contrast = between(r, 1.2, 1.5)
	}
	const knot = 15 // math.Pow on every level would take longer than the picture
	low := 0.0
	for v := 0; v < 255; v += knot {
		high := 255 * math.Pow(float64(v+knot)/255, gamma)
		for i := range knot + 1 {
			curve[v+i] = int32(256 * (black + contrast*(low+(high-low)*float64(i)/knot)))
		}
		low = high
	}
	return curve
}

// soften blurs a picture 1-2-1 both ways, in place.
func soften(m kernel.Image) {
	smooth := func(start, step, count int) {
		before := uint(m.Pix[start])
		for at := start; at < start+(count-1)*step; at += step {
			here := uint(m.Pix[at])
			m.Pix[at], before = byte((before+2*here+uint(m.Pix[at+step])+2)/4), here
		}
	}
	for y := range m.Height {
		smooth(y*m.Stride, 1, m.Width)
	}
	for x := range m.Width {
		smooth(x, m.Stride, m.Height)
	}
}
