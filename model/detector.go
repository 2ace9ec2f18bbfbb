package model

import (
	"fmt"
	"image"
	"math"
	"unsafe"

	"snowface/model/internal/search"
)

// Face is a square box in the frame's pixel coordinates. It may reach past
// the frame's edge.
type Face struct {
	X, Y, W, H float64 // top left corner and size
	Score      float64 // from 0 to 1
}

// Region narrows a search to the faces that lie inside Rect and whose size is
// near the given range. A zero size means the Detector's own limit.
type Region struct {
	Rect             image.Rectangle
	MinFace, MaxFace int
}

// Detector finds faces in one frame at a time. It takes all its memory when
// it is made, and is not safe for concurrent use.
type Detector struct {
	options Options
	finder  search.Finder
	frame   image.Gray // the caller's frame, moved to the origin
	faces   [MaxFaces]Face
}

// Memory returns an upper bound on the bytes that NewDetector takes.
func Memory(m *Model, o Options) (int64, error) {
	if err := o.Validate(); err != nil {
		return 0, err
	}
	const allocatorRounding = 8 << 10
	return int64(unsafe.Sizeof(Detector{})) + allocatorRounding + m.network.Memory(o.limits()), nil
}

// NewDetector makes a Detector for frames of up to o.MaxWidth × o.MaxHeight.
func NewDetector(m *Model, o Options) (*Detector, error) {
	bytes, err := Memory(m, o)
	if err != nil {
		return nil, err
	}
	if bytes > math.MaxInt32 {
		return nil, fmt.Errorf("a detector for %d×%d would take %d MB: raise the smallest face", o.MaxWidth, o.MaxHeight, bytes>>20)
	}
	return &Detector{options: o, finder: m.network.NewFinder(o.limits())}, nil
}

// Close stops the goroutines of a Detector that has several threads.
func (d *Detector) Close() { d.finder.Close() }

// Options returns the options in force.
func (d *Detector) Options() Options { return d.options }

// SetThreshold changes the lowest score reported.
func (d *Detector) SetThreshold(threshold float64) error {
	changed := d.options
	changed.Threshold = threshold
	if err := changed.Validate(); err != nil {
		return err
	}
	d.options = changed
	return nil
}

// Detect returns the faces in a frame, best first. It does not allocate, and
// the result is valid until the next call.
func (d *Detector) Detect(frame *image.Gray) ([]Face, error) {
	return d.DetectRegion(frame, Region{Rect: frame.Rect})
}

// DetectRegion is Detect for a part of the frame, at a cost in step with the
// region's area.
func (d *Detector) DetectRegion(frame *image.Gray, region Region) ([]Face, error) {
	size, origin := frame.Rect.Size(), frame.Rect.Min
	if size.X > d.options.MaxWidth || size.Y > d.options.MaxHeight {
		return nil, fmt.Errorf("frame of %d×%d is larger than the detector's %d×%d", size.X, size.Y, d.options.MaxWidth, d.options.MaxHeight)
	}
	wanted := search.Region{
		Rect:    region.Rect.Intersect(frame.Rect).Sub(origin),
		MinFace: max(region.MinFace, d.options.MinFace),
		MaxFace: min(orUnlimited(region.MaxFace), orUnlimited(d.options.MaxFace)),
	}
	if wanted.Rect.Empty() || wanted.MinFace > wanted.MaxFace {
		return nil, nil
	}
	if frame.Stride < size.X || frame.Stride > math.MaxInt32/size.Y || len(frame.Pix) < frame.Stride*(size.Y-1)+size.X {
		return nil, fmt.Errorf("%d bytes with a stride of %d cannot hold a frame of %d×%d", len(frame.Pix), frame.Stride, size.X, size.Y)
	}
	d.frame = image.Gray{Pix: frame.Pix, Stride: frame.Stride, Rect: image.Rectangle{Max: size}}
	faces := d.faces[:0]
	for _, box := range d.finder.Find(&d.frame, wanted) {
		if float64(box.Score) < d.options.Threshold {
			break
		}
		side := float64(box.Size)
		faces = append(faces, Face{
			X: float64(origin.X) + float64(box.X) - side/2, Y: float64(origin.Y) + float64(box.Y) - side/2,
			W: side, H: side, Score: float64(box.Score),
		})
	}
	d.frame.Pix = nil
	return faces, nil
}

func orUnlimited(size int) int {
	if size <= 0 {
		return 2 * MaxSide
	}
	return size
}
