// Package finder joins the parts of the conjunctive detector: a sweep proposes
// candidates, looks judge and correct them, and merging leaves one box a face.
package finder

import (
	"cmp"
	"image"
	"math"
	"slices"
	"unsafe"

	"snowface/model/internal/look"
	"snowface/model/internal/merge"
	"snowface/model/internal/pyramid"
	"snowface/model/internal/search"
	"snowface/model/internal/sweep"
)

const (
	sameWindow    = 0.35 // overlap at which two windows are one candidate
	sameFace      = 0.6  // overlap at which corrected boxes are duplicates
	cover         = 0.55 // share of a result that a better one may cover
	sizeTolerance = 1.2  // by which a result may miss the wanted sizes
)

// member is the memory of one thread.
type member struct {
	sweeper  sweep.Sweeper
	examiner look.Examiner
	windows  *merge.Best
	found    func(search.Box)
}

// Finder is a [search.Finder].
type Finder struct {
	effort  *Effort
	plan    sweep.Plan
	pyramid *pyramid.Pyramid
	merger  *merge.Merger
	members []member
	crew    *crew

	// The jobs in hand, and the crew's functions for them, which are bound
	// once because binding allocates.
	veil                                            byte
	tiles                                           []sweep.Tile
	boxes                                           []search.Box
	step                                            look.Step
	batch                                           int
	halveBand, sweepTile, sortWindows, examineBatch func(member, job int)
}

// capacities returns how many windows and candidates are kept. Both leave
// room for a frame that is full of the smallest faces.
func capacities(l search.Limits) (windows, candidates int) {
	candidates = min(2*l.MaxWidth*l.MaxHeight/(l.MinFace*l.MinFace)+64, 1<<15)
	return 6 * candidates, candidates
}

// planesSize serves the sweep and then the looks.
func planesSize() int { return max(sweep.Size(), look.Size()) }

// Memory is an upper bound on the bytes that [New] takes.
func Memory(l search.Limits) int64 {
	const rounding = 8 << 10 // the most that the allocator adds to one object
	windows, candidates := capacities(l)
	shared := pyramid.Size(l.MaxWidth, l.MaxHeight) + merge.Size(image.Pt(l.MaxWidth, l.MaxHeight), l.MinFace, candidates) +
		sweep.Plan{Smallest: float64(l.MinFace)}.MaxTiles(l.MaxWidth, l.MaxHeight)*int(unsafe.Sizeof(sweep.Tile{})) + 5*rounding
	each := planesSize() + merge.BestCapacity(windows)*int(unsafe.Sizeof(search.Box{})) + 3*rounding
	return int64(shared) + int64(each)*int64(l.Threads)
}

// New takes all the memory that frames within the limits need.
func New(e *Effort, l search.Limits) *Finder {
	windows, candidates := capacities(l)
	f := &Finder{
		effort:  e,
		plan:    sweep.Plan{Smallest: float64(l.MinFace), Overhang: e.overhang},
		pyramid: pyramid.New(l.MaxWidth, l.MaxHeight),
		merger:  merge.New(image.Pt(l.MaxWidth, l.MaxHeight), l.MinFace, candidates),
		members: make([]member, l.Threads),
		crew:    newCrew(l.Threads),
	}
	f.tiles = make([]sweep.Tile, 0, f.plan.MaxTiles(l.MaxWidth, l.MaxHeight))
	for i := range f.members {
		best, planes := merge.NewBest(windows), make([]byte, planesSize())
		f.members[i] = member{sweep.New(planes), look.New(planes), best, best.Add}
	}
	f.halveBand = func(_, job int) { f.pyramid.HalveBand(job) }
	f.sweepTile = func(member, job int) {
		m := &f.members[member]
		m.sweeper.Sweep(f.pyramid, f.veil, f.tiles[job], e.passes, m.found)
	}
	f.sortWindows = func(_, job int) { f.members[job].windows.Trim() }
	f.examineBatch = func(member, job int) {
		rest := f.boxes[job*f.batch:]
		f.members[member].examiner.Examine(f.pyramid, rest[:min(len(rest), f.batch)], f.step)
	}
	return f
}

// Close stops the other threads.
func (f *Finder) Close() { f.crew.close() }

// Find implements [search.Finder].
func (f *Finder) Find(frame *image.Gray, region search.Region) []search.Box {
	if min(region.Rect.Dx(), region.Rect.Dy()) < pyramid.SmallestSide {
		return nil
	}
	crop := surroundings(region).Intersect(frame.Rect)
	region.Rect = region.Rect.Sub(crop.Min)
	f.crew.run(f.pyramid.Start(pyramid.Crop(frame, crop)), f.halveBand)
	f.pyramid.Finish()
	boxes := f.Candidates(region)
	f.pyramid.Release()

	boxes = slices.DeleteFunc(boxes, func(b search.Box) bool {
		return b.Size*sizeTolerance < float32(region.MinFace) || b.Size > float32(region.MaxFace)*sizeTolerance ||
			!image.Pt(int(b.X), int(b.Y)).In(region.Rect)
	})
	boxes = f.merger.Distinct(boxes, cover, search.MaxBoxes)
	for i := range boxes {
		boxes[i].X += float32(crop.Min.X)
		boxes[i].Y += float32(crop.Min.Y)
		boxes[i].Score = f.effort.calibration.Apply(boxes[i].Score)
	}
	return boxes
}

// surroundings is the region with the hair and shoulders of its faces. It
// starts on a coarse grid, so that the larger octaves match the whole frame's.
func surroundings(region search.Region) image.Rectangle {
	const grid = 16
	r := region.Rect.Inset(-min(region.MaxFace, region.Rect.Dx(), region.Rect.Dy()) / 2)
	r.Min = image.Pt(r.Min.X&^(grid-1), r.Min.Y&^(grid-1))
	return r
}

// Pyramid is what [Finder.Candidates] searches.
func (f *Finder) Pyramid() *pyramid.Pyramid { return f.pyramid }

// Candidates returns the boxes that pass every step, best first, with raw
// scores. Training mines its non-faces with it.
func (f *Finder) Candidates(region search.Region) []search.Box {
	defer f.crew.rest()
	f.veil, f.tiles = f.pyramid.Veil(f.plan.Smallest), f.plan.Tiles(f.tiles[:0], region)
	f.crew.run(len(f.tiles), f.sweepTile)
	f.crew.run(len(f.members), f.sortWindows)
	for _, other := range f.members[1:] {
		f.members[0].windows.Absorb(other.windows)
	}
	f.boxes = f.merger.Average(f.members[0].windows.Take(), sameWindow)
	for i, step := range f.effort.Steps {
		if f.step = step; len(f.boxes) == 0 {
			break
		}
		if len(f.boxes) > 4*f.step.Batch() {
			slices.SortFunc(f.boxes, byPlace)
		}
		// Every thread gets as many batches, since the last steps have only a few.
		rounds := divideUp(len(f.boxes), step.Batch()*len(f.members))
		f.batch = divideUp(len(f.boxes), rounds*len(f.members))
		f.crew.run(divideUp(len(f.boxes), f.batch), f.examineBatch)
		f.boxes = slices.DeleteFunc(f.boxes, func(b search.Box) bool { return b.Score == look.Rejected })
		if i == len(f.effort.Steps)-1 {
			f.doubtTurned()
		}
		merge.Sort(f.boxes)
		f.boxes = f.merger.Suppress(f.boxes, sameFace)
	}
	return f.boxes
}

func divideUp(a, b int) int { return (a + b - 1) / b }

// byPlace puts boxes that read the same rows of the frame together, which keeps
// a large frame's patches in the cache.
func byPlace(a, b search.Box) int {
	const band = 64
	return cmp.Or(cmp.Compare(int(a.Y)/band, int(b.Y)/band), cmp.Compare(a.X, b.X))
}

// doubtTurned lowers the scores of faces that lie on their side or upside
// down, which are rare where false alarms are not.
func (f *Finder) doubtTurned() {
	for i, box := range f.boxes {
		if f.effort.turnedDoubt > 0 && math.Cos(float64(box.Roll)) < 0.5 {
			f.boxes[i].Score -= f.effort.turnedDoubt
		}
	}
}
