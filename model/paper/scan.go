package paper

import (
	"context"
	"image"
	"slices"

	"snowface/model/dataset"
	"snowface/model/eval"
	"snowface/model/internal/merge"
	"snowface/model/internal/papernet"
	"snowface/model/internal/search"
)

// judge gives a window one score for each of several classifiers, so that
// they share one scan. Above 0 is a face.
type judge func(view *papernet.View, scores []float32)

// accepted is the windows that one classifier takes for faces, by image.
type accepted [][]search.Box

// scan judges the windows of the full pyramid. Each image gets a judge of its
// own, which may so keep scratch memory.
func (l Lab) scan(ctx context.Context, set *dataset.Set, step, classifiers int, newJudge func() judge) ([]accepted, error) {
	windows := make([]accepted, classifiers)
	for c := range windows {
		windows[c] = make(accepted, len(set.Images))
	}
	done := l.progress("scanning", len(set.Images))
	return windows, eval.EachImage(ctx, set.Images, func(i int, grey *image.Gray) error {
		scanner, judge, scores := papernet.NewScanner(grey.Rect.Dx(), grey.Rect.Dy()), newJudge(), make([]float32, classifiers)
		scanner.Scan(grey, papernet.Whole(grey, papernet.Side), step, func(view *papernet.View) {
			judge(view, scores)
			for c, score := range scores {
				if score > 0 {
					windows[c][i] = append(windows[c][i], scanner.Box(score))
				}
			}
		})
		done()
		return nil
	})
}

// merging turns an image's windows, best first, into faces. It may change them.
type merging func(*merge.Merger, []search.Box) []search.Box

// summing is the merging of the papers' networks in the product.
func summing(m *merge.Merger, windows []search.Box) []search.Box {
	return papernet.Merge(m, windows, 1)
}

// score merges the windows and scores the faces that are left.
func (a accepted) score(name string, set *dataset.Set, by merging) eval.Result {
	detections := make([][]dataset.Detection, len(a))
	for i, windows := range a {
		var extent image.Point
		for _, w := range windows {
			extent = image.Pt(max(extent.X, int(w.X)), max(extent.Y, int(w.Y)))
		}
		windows = slices.Clone(windows)
		merge.Sort(windows)
		for _, face := range by(merge.New(extent, papernet.Side, len(windows)), windows) {
			side := float64(face.Size)
			detections[i] = append(detections[i], dataset.Detection{
				Rect: dataset.Rect{X: float64(face.X) - side/2, Y: float64(face.Y) - side/2, W: side, H: side}, Score: float64(face.Score),
			})
		}
	}
	return score(name, set, detections)
}
