package sweep

import (
	"image"
	"math"

	"snowface/model/internal/network"
	"snowface/model/internal/search"
)

// scaleStep is the ratio between neighbouring scales.
const scaleStep = math.Sqrt2

// Tile is a block of windows at one scale.
type Tile struct {
	Scale   float64         // frame pixels for each of the tile's
	Windows image.Rectangle // their centres, in the tile's pixels from the pyramid's origin
}

// Plan says which windows to scan.
type Plan struct {
	Smallest float64 // the face size from which the scales are counted
	Overhang uint8   // see [network.Preset]
}

// Tiles appends the tiles that cover a region. The scales are the same
// whatever the region.
func (p Plan) Tiles(tiles []Tile, region search.Region) []Tile {
	reach, r := math.Sqrt(scaleStep), region.Rect
	largest := min(float64(region.MaxFace)*reach, float64(min(r.Dx(), r.Dy()))*1.2)
	for size := p.Smallest * reach; size <= largest; size *= scaleStep {
		if size*reach <= float64(region.MinFace) {
			continue
		}
		scale, inset := size/network.SweepFace, size*(float64(network.MaxOverhang-p.Overhang)/100)
		first := func(edge int) int { return int(math.Ceil((float64(edge) + inset) / scale)) }
		end := func(edge int) int { return int((float64(edge)-inset)/scale) + 1 }
		all := image.Rect(first(r.Min.X), first(r.Min.Y), end(r.Max.X), end(r.Max.Y))
		for y := all.Min.Y; y < all.Max.Y; y += tileRows {
			for x := all.Min.X; x < all.Max.X; x += tileColumns {
				tiles = append(tiles, Tile{scale, image.Rect(x, y, x+tileColumns, y+tileRows).Intersect(all)})
			}
		}
	}
	return tiles
}

// MaxTiles is an upper bound on the tiles of any region of a frame.
func (p Plan) MaxTiles(width, height int) int {
	count := 0
	for size := p.Smallest; size <= 1.2*float64(min(width, height)); size *= scaleStep {
		scale := size / network.SweepFace
		count += (int(float64(width)/scale)/tileColumns + 1) * (int(float64(height)/scale)/tileRows + 1)
	}
	return count
}
