package paper

import (
	"context"
	"fmt"
	"math"

	"snowface/model/eval"
)

// classifier scores patches. Higher is more like a face.
type classifier func([]patch) []float32

// learner trains with one value of its setting.
type learner func(ctx context.Context, patches []patch, value float64) (classifier, error)

// contender is a way to learn a classifier, with the values of the one setting
// that is chosen on the validation split.
type contender struct {
	name    string
	setting string // a format for one of the values
	values  []float64
	learn   learner
}

// choose returns the value that does best on a split of the training half.
func (l Lab) choose(ctx context.Context, c contender, training []patch) (best, bestArea float64, err error) {
	fitting, validation := split(training)
	for _, value := range c.values {
		classify, err := c.learn(ctx, fitting, value)
		if err != nil {
			return 0, 0, err
		}
		area := newROC(validation, classify(validation)).area()
		fmt.Fprintf(l.Log, "%s, "+c.setting+": area %.5f on the split\n", c.name, value, area)
		if area > bestArea {
			best, bestArea = value, area
		}
	}
	return best, bestArea, ctx.Err()
}

// cbcl is the second paper's experiment. Each classifier sees the test half
// once, after its setting is fixed.
func (l Lab) cbcl(ctx context.Context, report *Report) error {
	training, err := l.patches(ctx, "cbcl-train")
	if err != nil {
		return err
	}
	test, err := l.patches(ctx, "cbcl-test")
	if err != nil {
		return err
	}
	table := report.table("cbcl", 1, "Classifier", "Setting", "Area on the split", "Area", "At 0.1%", "At 1%", "At 10%", "Time a patch")
	chart := eval.Chart{Title: "CBCL test half", AlarmLabel: "Share of non-faces accepted", Fewest: math.Pow10(-rocDecades), Most: 1}
	for _, c := range contenders {
		value, areaOnSplit, err := l.choose(ctx, c, training)
		if err != nil {
			return err
		}
		classify, err := c.learn(ctx, training, value)
		if err != nil {
			return err
		}
		start := cpuSeconds()
		scores := classify(test)
		seconds := (cpuSeconds() - start) / float64(len(test))
		r := newROC(test, scores)
		table.add(c.name, fmt.Sprintf(c.setting, value), fmt.Sprintf("%.5f", areaOnSplit), fmt.Sprintf("%.3f", r.area()),
			percent(r.at(0.001)), percent(r.at(0.01)), percent(r.at(0.1)), fmt.Sprintf("%.1f µs", 1e6*seconds))
		chart.Curves = append(chart.Curves, r.curve(c.name))
	}
	report.Figures = append(report.Figures, Figure{"cbcl", chart})
	return nil
}
