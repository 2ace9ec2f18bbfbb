package train

import (
	"math"
	"math/rand/v2"

	"snowface/model/internal/kernel"
)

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

// putHeadInFront pastes the head from another tile beside or below the face in
// a tile, as in a crowd.
func putHeadInFront(r *rand.Rand, tile kernel.Image, faceSide float64, from kernel.Image) {
	sin, cos := math.Sincos(between(r, -0.3, math.Pi+0.3))
	side := faceSide * between(r, 0.9, 1.5)
	distance := faceSide*between(r, 0.1, 0.45) + 0.55*side
	centreX, centreY := tileSide/2+distance*cos, tileSide/2+1.25*distance*sin
	for y := range tile.Height {
		row := tile.Row(y)
		for x, v := range row {
			across, down := (float64(x)-centreX)/side, (float64(y)-centreY)/side
			if inside := min(8*(1-across*across/0.3-down*down/0.55), 1); inside > 0 {
				const hair = 4 // pixels by which a head's centre lies above its face's
				head := from.Row(tileSide/2 - hair + int(down*tileFace))[tileSide/2+int(across*tileFace)]
				row[x] = byte(float64(v)*(1-inside) + float64(head)*inside)
			}
		}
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
