package look

import (
	"encoding/binary"
	"math"

	"snowface/model/internal/kernel"
	"snowface/model/internal/network"
	"snowface/model/internal/pyramid"
	"snowface/model/internal/search"
)

// Cut fills a patch with the box, upright, at a standard brightness and
// contrast. That is what makes dark, pale and backlit faces score alike.
func Cut(patch *kernel.Patch, p *pyramid.Pyramid, box search.Box, face uint8, mirrored bool) {
	p.Sample(patch, box, float64(face), mirrored)
	standardise(patch)
}

// cutPair is Cut both ways round, for little more than the cost of one.
func cutPair(plain, mirrored *kernel.Patch, p *pyramid.Pyramid, box search.Box, face uint8) {
	p.Sample(plain, box, float64(face), false)
	for row := 0; row < len(plain); row += kernel.PatchSide {
		from, to := (*[kernel.PatchSide]byte)(plain[row:]), (*[kernel.PatchSide]byte)(mirrored[row:])
		for x := 0; x < kernel.PatchSide; x += 8 {
			binary.BigEndian.PutUint64(to[kernel.PatchSide-8-x:], binary.LittleEndian.Uint64(from[x:]))
		}
	}
	standardise(plain)
	standardise(mirrored)
}

func standardise(patch *kernel.Patch) {
	const (
		first, end = 9, kernel.PatchSide - 9 // the middle of the face, without background
		count      = (end - first) * (end - first) / 2
		wanted     = 18 // standard deviation
		noise      = 3  // a flat patch is not stretched beyond this
	)
	var sum, squares int32
	for y := first; y < end; y++ {
		for x := first + y%2; x < end; x += 2 {
			v := int32(patch[y*kernel.PatchSide+x])
			sum += v
			squares += v * v
		}
	}
	variance := (count*squares - sum*sum) / (count * count)
	gain := int32(wanted << kernel.GainBits / math.Sqrt(float64(variance+noise*noise)))
	kernel.Stretch(patch, int16((sum+count/2)/count), int16(gain))
}

// Corrected moves a box by the scores of a look's correctors.
func Corrected(box search.Box, by [network.Corrections]float64) search.Box {
	for i, unit := range network.CorrectionUnits {
		by[i] = min(max(by[i]*unit, -1), 1)
	}
	sin, cos := math.Sincos(float64(box.Roll))
	size := float64(box.Size)
	box.X += float32(size * (by[network.Across]*cos - by[network.Down]*sin))
	box.Y += float32(size * (by[network.Across]*sin + by[network.Down]*cos))
	box.Size = float32(size * math.Exp(by[network.Grow]))
	box.Roll += float32(by[network.Roll])
	return box
}

// Correction is the inverse of [Corrected]: the scores that move one box to another.
func Correction(from, to search.Box) (by [network.Corrections]float64) {
	sin, cos := math.Sincos(float64(from.Roll))
	x, y := float64((to.X-from.X)/from.Size), float64((to.Y-from.Y)/from.Size)
	by = [...]float64{x*cos + y*sin, y*cos - x*sin, math.Log(float64(to.Size / from.Size)), float64(to.Roll - from.Roll)}
	for i, unit := range network.CorrectionUnits {
		by[i] /= unit
	}
	return by
}
