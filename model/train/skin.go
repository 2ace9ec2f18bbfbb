package train

import (
	"math"
	"math/rand/v2"

	"snowface/model/internal/kernel"
)

// Dark skin is rare in the data, and differs from dim light: the face is darker
// than its surroundings, while eyes, teeth and highlights stay bright.

// tone returns the mean and the standard deviation of the middle of a face.
func tone(tile kernel.Image) (brightness, contrast float64) {
	const from, to = 22, tileSide - 22
	var sum, squares float64
	for y := from; y < to; y++ {
		for _, v := range tile.Row(y)[from:to] {
			sum, squares = sum+float64(v), squares+float64(v)*float64(v)
		}
	}
	const count = (to - from) * (to - from)
	return sum / count, math.Sqrt(max(squares/count-sum*sum/count/count, 0))
}

// showings is how many times as often as others a face is staged.
func showings(tile kernel.Image) int {
	brightness, _ := tone(tile)
	var sides float64
	for y := tileSide / 4; y < 3*tileSide/4; y++ {
		row := tile.Row(y)
		sides += (float64(row[8]) + float64(row[tileSide-9])) / tileSide
	}
	count := 1
	if brightness < 90 {
		count++
	}
	if brightness < 120 && brightness < sides-15 {
		count++
	}
	return count
}

// darken lowers the middle tones of the head in a tile.
func darken(r *rand.Rand, tile kernel.Image, faceSide float64) {
	brightness, contrast := tone(tile)
	highlight, kept := brightness+between(r, 1.5, 3)*contrast+1, between(r, 0.3, 0.7)
	for y := range tile.Height {
		row := tile.Row(y)
		for x, v := range row {
			across, down := (float64(x)-tileSide/2)/(0.55*faceSide), (float64(y)-tileSide/2)/(0.8*faceSide)
			if inside := min(2*(1.2-across*across-down*down), 1); inside > 0 {
				shine := min(float64(v)/highlight, 1)
				row[x] = byte(float64(v) * (1 - inside*(1-kept)*(1-0.7*shine*shine*shine*shine)))
			}
		}
	}
}
