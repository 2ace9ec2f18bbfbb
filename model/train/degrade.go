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

// occlude pastes a scrap of a scene over the rim of the face in a tile.
func occlude(r *rand.Rand, tile kernel.Image, faceSide float64, from kernel.Image) {
	width, height := int(faceSide*between(r, 0.3, 0.9)), int(faceSide*between(r, 0.3, 0.9))
	sin, cos := math.Sincos(between(r, 0, 2*math.Pi))
	distance := faceSide * between(r, 0.35, 0.6)
	left := min(max((tile.Width-width)/2+int(distance*cos), 0), tile.Width-width)
	top := min(max((tile.Height-height)/2+int(distance*sin), 0), tile.Height-height)
	x, y := r.IntN(from.Width-width+1), r.IntN(from.Height-height+1)
	for row := range height {
		copy(tile.Row(top + row)[left:], from.Row(y + row)[x:][:width])
	}
}

// crop ends the picture at the rim of the face in a tile, on one side, and
// repeats the last pixels as the detector does at the edge of a frame.
func crop(r *rand.Rand, tile kernel.Image, faceSide float64) {
	reach := int(faceSide * between(r, 0.2, 0.6))
	left, right, top, bottom := 0, tile.Width-1, 0, tile.Height-1
	switch r.IntN(6) {
	case 0, 1:
		left = tile.Width/2 - reach
	case 2, 3:
		right = tile.Width/2 + reach
	case 4:
		top = tile.Height/2 - reach
	default:
		bottom = tile.Height/2 + reach
	}
	for y := range tile.Height {
		row, from := tile.Row(y), tile.Row(min(max(y, top), bottom))
		for x := range row {
			row[x] = from[min(max(x, left), right)]
		}
	}
}
