package scan

import (
	"image"
	"slices"

	"snowface/model"
)

const (
	// With more changes or faces than this, a full scan is as cheap.
	mostRegions = 8
	// What a call to the detector costs by itself, in the units of cost.
	callCost = 15
)

// cost estimates a scan's work, as the number of smallest faces that tile its area.
func cost(r model.Region) float64 {
	return callCost + float64(r.Rect.Dx())*float64(r.Rect.Dy())/float64(r.MinFace)/float64(r.MinFace)
}

// aroundChange covers a face of which only a part has changed the picture.
func aroundChange(changed image.Rectangle, minFace int) model.Region {
	margin := max(minFace, min(changed.Dx(), changed.Dy())/2)
	return model.Region{Rect: changed.Inset(-margin), MinFace: minFace, MaxFace: model.MaxSide}
}

// aroundFace covers a known face that may have moved, grown or shrunk a little.
func aroundFace(f model.Face, scale, minFace int) model.Region {
	x, y, size := int(f.X)/scale, int(f.Y)/scale, int(f.W)/scale
	return model.Region{
		Rect:    image.Rect(x, y, x+size, y+size).Inset(-size * 2 / 3),
		MinFace: max(size/2, minFace), MaxFace: max(2*size, minFace),
	}
}

// addRegion merges regions that overlap, so that no face is found twice, and
// those that are cheaper to scan together.
func addRegion(regions []model.Region, r model.Region, bounds image.Rectangle) []model.Region {
	if r.Rect = r.Rect.Intersect(bounds); r.Rect.Empty() {
		return regions
	}
	for i, other := range regions {
		both := model.Region{Rect: r.Rect.Union(other.Rect), MinFace: min(r.MinFace, other.MinFace), MaxFace: max(r.MaxFace, other.MaxFace)}
		if r.Rect.Overlaps(other.Rect) || cost(both) < cost(r)+cost(other) {
			return addRegion(slices.Delete(regions, i, i+1), both, bounds)
		}
	}
	return append(regions, r)
}
