package papernet

import (
	"image"
	"unsafe"

	"snowface/model/internal/merge"
	"snowface/model/internal/modelfile"
	"snowface/model/internal/pyramid"
	"snowface/model/internal/search"
)

// How windows become faces.
const (
	Overlap = 0.5 // above which a window joins a stronger one
	Cover   = 0.3 // the share of a face that a stronger one may cover
)

// Merge makes one box of each group of windows, in place. Its score is their
// sum, on the same scale whatever the step. Windows and faces are best first.
func Merge(merger *merge.Merger, windows []search.Box, step int) []search.Box {
	faces := merger.Distinct(merger.Average(windows, Overlap), Cover, search.MaxBoxes)
	for i := range faces {
		faces[i].Score *= float32(step * step)
	}
	return faces
}

// Open decodes a model file's network for the detector.
func Open(file modelfile.File) (search.Network, error) {
	n, err := Decode(file)
	if err != nil {
		return nil, err
	}
	return n.Compile(), nil
}

// capacities returns how many of the best windows, and groups of them, are kept.
func capacities(l search.Limits) (windows, groups int) {
	groups = min(2*l.MaxWidth*l.MaxHeight/(l.MinFace*l.MinFace)+64, 1<<15)
	return 12 * groups, groups
}

// Memory implements [search.Network].
func (*Cascade) Memory(l search.Limits) int64 {
	const objects, rounding = 8, 8 << 10 // the allocator adds at most this to each
	windows, groups := capacities(l)
	return int64(unsafe.Sizeof(Scanner{})) + objects*rounding + int64(pyramid.Size(l.MaxWidth, l.MaxHeight)) +
		int64(merge.Size(image.Pt(l.MaxWidth, l.MaxHeight), l.MinFace, groups)) +
		int64(merge.BestCapacity(windows))*int64(unsafe.Sizeof(search.Box{}))
}

// NewFinder implements [search.Network]. The finder uses one thread.
func (c *Cascade) NewFinder(l search.Limits) search.Finder {
	windows, groups := capacities(l)
	f := &finder{
		cascade: c, step: FastStep,
		scanner: NewScanner(l.MaxWidth, l.MaxHeight),
		windows: merge.NewBest(windows),
		merger:  merge.New(image.Pt(l.MaxWidth, l.MaxHeight), l.MinFace, groups),
	}
	if l.Thorough {
		f.step = ThoroughStep
	}
	return f
}

type finder struct {
	cascade *Cascade
	step    int
	scanner *Scanner
	windows *merge.Best
	merger  *merge.Merger
}

func (f *finder) Find(frame *image.Gray, region search.Region) []search.Box {
	f.scanner.Scan(frame, region, f.step, func(v *View) {
		if score := f.cascade.Score(v); score > 0 {
			f.windows.Add(f.scanner.Box(float32(score)))
		}
	})
	faces := Merge(f.merger, f.windows.Take(), f.step)
	for i := range faces {
		faces[i].Score = f.cascade.settings.Calibration.Apply(faces[i].Score)
	}
	return faces
}

func (*finder) Close() {}
