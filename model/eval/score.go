// Package eval scores detectors on labelled images, and draws the outcome.
// docs/evaluation.md gives the rule.
package eval

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"snowface/model/dataset"
)

// minOverlap is the intersection over union at which a detection finds a face.
const minOverlap = 0.35

// Mark is a scored box in one image of a set.
type Mark struct {
	Image int // index into the set's images
	dataset.Detection
}

// Result is how one detector did on a set. Both lists are best first.
type Result struct {
	Name   string
	Faces  []Mark // with the score of the detection that found each, or -Inf
	Alarms []Mark
}

// Score matches a run's detections with the set's faces. Faces narrower than
// minFace count for nothing, found or not.
func Score(set *dataset.Set, run dataset.Run, minFace int) Result {
	result := Result{Name: run.Name}
	for i, image := range set.Images {
		found, alarms := match(image.Boxes, run.Detections[i])
		for b, box := range image.Boxes {
			if box.Kind == dataset.Face && box.W >= float64(minFace) {
				result.Faces = append(result.Faces, Mark{i, dataset.Detection{Rect: box.Rect, Score: found[b]}})
			}
		}
		for _, alarm := range alarms {
			result.Alarms = append(result.Alarms, Mark{i, alarm})
		}
	}
	bestFirst := func(a, b Mark) int { return cmp.Compare(b.Score, a.Score) }
	slices.SortStableFunc(result.Faces, bestFirst)
	slices.SortStableFunc(result.Alarms, bestFirst)
	return result
}

// match returns the score with which each box was found, and the false alarms.
func match(boxes []dataset.Box, detections []dataset.Detection) (found []float64, alarms []dataset.Detection) {
	found = slices.Repeat([]float64{math.Inf(-1)}, len(boxes))
	detections = slices.Clone(detections)
	slices.SortStableFunc(detections, func(a, b dataset.Detection) int { return cmp.Compare(b.Score, a.Score) })
	for _, detection := range detections {
		square := squared(detection.Rect, 1)
		best, most, ignored := -1, 0.0, false
		for b, box := range boxes {
			shared := overlap(square, box.Rect)
			switch {
			case shared < minOverlap:
			case box.Kind == dataset.Ignore:
				ignored = true
			case box.Kind == dataset.Face && math.IsInf(found[b], -1) && shared > most:
				best, most = b, shared
			}
		}
		if best >= 0 {
			found[best] = detection.Score
		} else if !ignored {
			alarms = append(alarms, detection)
		}
	}
	return found, alarms
}

// squared returns the square on r's centre whose side is scale times r's.
func squared(r dataset.Rect, scale float64) dataset.Rect {
	x, y := r.Centre()
	side := r.Side() * scale
	return dataset.Rect{X: x - side/2, Y: y - side/2, W: side, H: side}
}

func overlap(a, b dataset.Rect) float64 {
	w := max(min(a.X+a.W, b.X+b.W)-max(a.X, b.X), 0)
	h := max(min(a.Y+a.H, b.Y+b.H)-max(a.Y, b.Y), 0)
	return w * h / (a.W*a.H + b.W*b.H - w*h)
}

// Cutoff returns the score of false alarm n+1, or -Inf if there is none.
func (r Result) Cutoff(n int) float64 {
	if n >= len(r.Alarms) {
		return math.Inf(-1)
	}
	return r.Alarms[n].Score
}

// Recall returns the share of faces found when n false alarms are allowed.
func (r Result) Recall(n int) float64 { return r.share(above(r.Faces, r.Cutoff(n))) }

// Misses returns the faces that Recall(n) leaves out, best first.
func (r Result) Misses(n int) []Mark { return r.Faces[above(r.Faces, r.Cutoff(n)):] }

// AtThreshold returns what a detector reports when set to the given threshold.
func (r Result) AtThreshold(threshold float64) (recall float64, alarms int) {
	below := math.Nextafter(threshold, math.Inf(-1))
	return r.share(above(r.Faces, below)), above(r.Alarms, below)
}

func (r Result) share(faces int) float64 { return float64(faces) / float64(max(len(r.Faces), 1)) }

func above(marks []Mark, score float64) int {
	return sort.Search(len(marks), func(i int) bool { return marks[i].Score <= score })
}
