package paper

import (
	"context"
	"fmt"

	"snowface/model/eval"
	"snowface/model/internal/merge"
	"snowface/model/internal/modelfile"
	"snowface/model/internal/papernet"
	"snowface/model/internal/search"
	"snowface/model/paper/svm"
	"snowface/model/paper/trainer"
	"snowface/model/snow"
)

var mergings = []struct {
	name  string
	apply merging
}{
	{"No merging", func(_ *merge.Merger, windows []search.Box) []search.Box { return windows }},
	{"Strongest window", func(m *merge.Merger, windows []search.Box) []search.Box {
		return m.Distinct(m.Suppress(windows, papernet.Overlap), papernet.Cover, search.MaxBoxes)
	}},
	{"Count of windows", func(m *merge.Merger, windows []search.Box) []search.Box {
		for i := range windows {
			windows[i].Score = 1
		}
		return summing(m, windows)
	}},
	{"Sum of scores", summing},
}

// merging crosses four classifiers with four ways to merge their windows.
func (l Lab) merging(ctx context.Context, report *Report) error {
	set, err := l.bench("cmu-mit")
	if err != nil {
		return err
	}
	set, _ = mitSubset(set, nil)
	var cascades [2]*papernet.Cascade
	for i, s := range []subject{primitive, multiscale} {
		m, err := l.open(ctx, s)
		if err != nil {
			return err
		}
		cascades[i] = m.Network.Compile()
	}
	quadratic, examples, err := l.bootstrapSVM(ctx)
	if err != nil {
		return err
	}
	var buffer [papernet.MaxActive]int32
	twin := teachFixed(papernet.Pixels, examples.Count(), trainer.Alpha, func(i int) ([]int32, snow.Target) {
		window, label := examples.At(i)
		return window.Active(modelfile.Primitive, &buffer), label
	})
	names := []string{
		"SNoW, primitive", "SNoW, multi-scale",
		"SNoW, primitive, on the SVM's examples", fmt.Sprintf("Polynomial SVM (%s examples)", count(examples.Count())),
	}
	windows, err := l.scan(ctx, set, papernet.ThoroughStep, len(names), func() judge {
		var window papernet.Window
		var active [papernet.MaxActive]int32
		var values [papernet.Pixels]float32
		return func(view *papernet.View, scores []float32) {
			view.Equalised(&window)
			scores[0], scores[1] = float32(cascades[0].Score(view)), float32(cascades[1].Score(view))
			scores[2] = twin.Score(window.Active(modelfile.Primitive, &active))
			scores[3] = quadratic.Score(centred(values[:0], window[:]))
		}
	})
	if err != nil {
		return err
	}

	const manyAlarms = 30
	table := report.table("merging", 1, "Classifier")
	for _, m := range mergings {
		table.Header = append(table.Header, m.name)
	}
	var curves []eval.Result
	for c, name := range names {
		row := []string{name}
		var result eval.Result
		for _, m := range mergings {
			result = windows[c].score(name, set, m.apply)
			row = append(row, percent(result.Recall(mitAlarms))+" / "+percent(result.Recall(manyAlarms)))
		}
		table.add(row...)
		curves = append(curves, result)
	}
	report.Figures = append(report.Figures, Figure{"merging", eval.RecallChart("MIT subset, merged by the sum of scores", curves)})
	return nil
}

// centred appends the grey values on a scale from -1 to 1.
func centred(values []float32, pixels []uint8) []float32 {
	for _, grey := range pixels {
		values = append(values, float32(int(grey)-128)/128)
	}
	return values
}

// unitGamma makes γ x·x about 1 for an equalised, centred patch.
func unitGamma(pixels int) float64 { return 3 / float64(pixels) }

// bootstrapSVM trains a polynomial SVM as the networks are trained, but on as
// few examples as its cost allows, and returns those too.
func (l Lab) bootstrapSVM(ctx context.Context) (*svm.Quadratic, *trainer.Examples, error) {
	const faces, cost = 3000, 1
	searches := []trainer.Search{
		{Scenes: 200, Step: 16, PerScene: 10},
		{Scenes: 120, Step: 8, PerScene: 15},
		{Scenes: 300, Step: 6, PerScene: 15},
		{Scenes: 400, Step: 4, PerScene: 15},
	}
	images, err := trainer.Labels(l.trainingFolders())
	if err != nil {
		return nil, nil, err
	}
	data, err := trainer.NewData(images, faces, seed)
	if err != nil {
		return nil, nil, err
	}
	examples := &trainer.Examples{}
	if examples[snow.Face], err = data.Faces(ctx, 1); err != nil {
		return nil, nil, err
	}
	var quadratic *svm.Quadratic
	for round, s := range searches {
		if quadratic != nil {
			s.Accepts = func(view *papernet.View) bool {
				var window papernet.Window
				view.Equalised(&window)
				return quadratic.Score(centred(make([]float32, 0, papernet.Pixels), window[:])) > 0
			}
		}
		found, err := data.NonFaces(ctx, s)
		if err != nil {
			return nil, nil, err
		}
		examples[snow.NonFace] = append(examples[snow.NonFace], found...)
		fmt.Fprintf(l.Log, "SVM, round %d of %d: %d examples\n", round+1, len(searches), examples.Count())
		vectors := make([]svm.Example, examples.Count())
		for i := range vectors {
			window, label := examples.At(i)
			vectors[i] = svm.Example{Face: label == snow.Face, Values: centred(nil, window[:])}
		}
		if quadratic, err = svm.TrainQuadratic(ctx, vectors, unitGamma(papernet.Pixels), cost); err != nil {
			return nil, nil, err
		}
	}
	return quadratic, examples, nil
}
