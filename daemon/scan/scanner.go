// Package scan finds the faces in a stream of frames for much less than a
// full scan of each: it looks only at what changed and around known faces.
package scan

import (
	"cmp"
	"image"
	"math"
	"slices"
	"time"

	"snowface/daemon/config"
	"snowface/model"
	"snowface/sensor"
)

// Detector is the part of a [model.Detector] that a Scanner uses.
type Detector interface {
	DetectRegion(*image.Gray, model.Region) ([]model.Face, error)
	SetThreshold(float64) error
	Close()
}

// NewDetector makes a Detector for frames of one size.
type NewDetector func(model.Options) (Detector, error)

// Using returns the way to make detectors for a model.
func Using(m *model.Model) NewDetector {
	return func(o model.Options) (Detector, error) { return model.NewDetector(m, o) }
}

// Options configure a [Scanner]. Face sizes are in full-size pixels.
type Options struct {
	config.Detector               // its Threshold is the lowest score reported
	Masks           []config.Area // changes inside these are not looked at
}

// Scanner allocates only when the frames' size or its options change. It is
// not safe for concurrent use.
type Scanner struct {
	newDetector NewDetector
	options     Options

	detector Detector // nil until the first frame
	built    model.Options
	grid     changeGrid
	lastFull time.Time
	lastScan time.Time

	regions []model.Region
	faces   []model.Face
}

// New returns a Scanner whose first scan is a full one.
func New(newDetector NewDetector, o Options) *Scanner {
	return &Scanner{
		newDetector: newDetector, options: o,
		regions: make([]model.Region, 0, 2*mostRegions), faces: make([]model.Face, 0, model.MaxFaces),
	}
}

// Configure changes the options, and makes the next scan a full one.
func (s *Scanner) Configure(o Options) { s.options, s.lastFull = o, time.Time{} }

// Close releases the detector.
func (s *Scanner) Close() {
	if s.detector != nil {
		s.detector.Close()
		s.detector = nil
	}
}

// Scan returns the faces that are new or near a known one, best first and in
// full-size pixels. The result is valid until the next call.
func (s *Scanner) Scan(frame *sensor.Frame, known []model.Face) ([]model.Face, error) {
	if err := s.prepare(frame); err != nil {
		return nil, err
	}
	s.plan(frame, known)
	s.faces = s.faces[:0]
	scale := float64(frame.Scale)
	for _, region := range s.regions {
		found, err := s.detector.DetectRegion(frame.Image, region)
		if err != nil {
			return nil, err
		}
		for _, f := range found[:min(len(found), cap(s.faces)-len(s.faces))] {
			s.faces = append(s.faces, model.Face{X: f.X * scale, Y: f.Y * scale, W: f.W * scale, H: f.H * scale, Score: f.Score})
		}
	}
	slices.SortFunc(s.faces, func(a, b model.Face) int { return cmp.Compare(b.Score, a.Score) })
	return s.faces, nil
}

// prepare makes a detector that suits the frame, unless there is one.
func (s *Scanner) prepare(frame *sensor.Frame) error {
	size := frame.Image.Rect.Size()
	wanted := model.Options{
		MaxWidth: size.X, MaxHeight: size.Y, MinFace: max(s.options.MinFace/frame.Scale, model.SmallestFace),
		Preset: s.options.Preset, Threads: s.options.Threads,
	}
	if s.options.MaxFace > 0 {
		wanted.MaxFace = max(s.options.MaxFace/frame.Scale, wanted.MinFace)
	}
	if s.detector == nil || wanted != s.built {
		s.Close()
		detector, err := s.newDetector(wanted)
		if err != nil {
			return err
		}
		s.detector, s.built, s.grid, s.lastFull = detector, wanted, newChangeGrid(size, wanted.MinFace), time.Time{}
	}
	return s.detector.SetThreshold(s.options.Threshold)
}

// plan chooses the regions to scan.
func (s *Scanner) plan(frame *sensor.Frame, known []model.Face) {
	whole := model.Region{Rect: frame.Image.Rect, MinFace: s.built.MinFace}
	// Waiting for the next frame must not overrun the interval.
	next := frame.Time.Add(frame.Time.Sub(s.lastScan))
	s.lastScan = frame.Time
	if s.options.FullScanEvery > 0 {
		s.grid.measure(frame.Image)
		if next.Sub(s.lastFull) <= s.options.FullScanEvery && s.planParts(frame, known) < 0.8*cost(whole) {
			return
		}
		s.grid.settle()
	}
	s.regions, s.lastFull = append(s.regions[:0], whole), frame.Time
}

// planParts chooses regions around changes and known faces, and returns their cost.
func (s *Scanner) planParts(frame *sensor.Frame, known []model.Face) (total float64) {
	bounds := frame.Image.Rect
	changed, few := s.grid.changes(func(cell image.Rectangle) bool { return s.masked(cell, bounds.Size()) })
	if !few || len(known) > mostRegions {
		return math.Inf(1)
	}
	s.regions = s.regions[:0]
	for _, group := range changed {
		s.regions = addRegion(s.regions, aroundChange(group, s.built.MinFace), bounds)
	}
	for _, face := range known {
		s.regions = addRegion(s.regions, aroundFace(face, frame.Scale, s.built.MinFace), bounds)
	}
	for _, region := range s.regions {
		total += cost(region)
	}
	return total
}

func (s *Scanner) masked(cell image.Rectangle, size image.Point) bool {
	width, height := float64(size.X), float64(size.Y)
	return slices.ContainsFunc(s.options.Masks, func(mask config.Area) bool {
		return mask.Contains(float64(cell.Min.X)/width, float64(cell.Min.Y)/height) &&
			mask.Contains(float64(cell.Max.X)/width, float64(cell.Max.Y)/height)
	})
}
