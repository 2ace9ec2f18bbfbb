package paper

import (
	"context"
	"fmt"
	"image"
	"math"
	"os"
	"strings"
	"syscall"

	"snowface/model"
	"snowface/model/dataset"
	"snowface/model/eval"
	"snowface/model/internal/papernet"
)

// The false alarms at which the first paper quotes its networks.
const (
	primitiveAlarms  = 84
	multiscaleAlarms = 78
	mitAlarms        = 3
)

// tenSteps is the largest face that the first paper's pyramid reaches.
var tenSteps = int(math.Round(papernet.Side * math.Pow(papernet.ScaleStep, 10)))

// mitSubset returns the first paper's set 2, and its part of some detections on set 1.
func mitSubset(set *dataset.Set, detections [][]dataset.Detection) (subset *dataset.Set, on [][]dataset.Detection) {
	subset = &dataset.Set{Dir: set.Dir}
	for i, picture := range set.Images {
		if strings.HasPrefix(picture.Name, "test-low/") {
			subset.Images = append(subset.Images, picture)
			if detections != nil {
				on = append(on, detections[i])
			}
		}
	}
	return subset, on
}

func score(name string, set *dataset.Set, detections [][]dataset.Detection) eval.Result {
	return eval.Score(set, dataset.Run{Name: name, Detections: detections}, papernet.Side)
}

// detector is a row of the first paper's Table 1.
type detector struct {
	name, path             string
	published1, published2 string
}

// table1 runs the detectors on every window, with ten steps and with all.
func (l Lab) table1(ctx context.Context, report *Report, detectors ...detector) error {
	set, err := l.bench("cmu-mit")
	if err != nil {
		return err
	}
	table := report.table("table-1", 2, "Detector", "Pyramid", "Set 1, published", "Set 1 at 78", "Set 1 at 84", "Set 2, published", "Set 2 at 3")
	var curves []eval.Result
	for _, d := range detectors {
		m, err := model.Load(d.path)
		if err != nil {
			return err
		}
		for _, largest := range []int{tenSteps, 0} {
			pyramid, published1, published2 := "ten steps", d.published1, d.published2
			if largest == 0 {
				pyramid, published1, published2 = "full", "", ""
			}
			options := model.Options{MinFace: papernet.Side, MaxFace: largest, Preset: model.Thorough}
			detections, err := eval.Detect(ctx, set, m, options, l.progress(d.name+", "+pyramid, len(set.Images)))
			if err != nil {
				return err
			}
			subset, onSubset := mitSubset(set, detections)
			set1, set2 := score(d.name, set, detections), score(d.name, subset, onSubset)
			table.add(d.name, pyramid, published1, percent(set1.Recall(multiscaleAlarms)), percent(set1.Recall(primitiveAlarms)),
				published2, percent(set2.Recall(mitAlarms)))
			if largest == 0 {
				curves = append(curves, set1)
			}
		}
	}
	report.Figures = append(report.Figures, Figure{"cmu-mit", eval.RecallChart("CMU+MIT, full pyramid", curves)})
	return nil
}

func (l Lab) shipped(ctx context.Context, report *Report) error {
	return l.table1(ctx, report, detector{name: "Shipped model"})
}

func (l Lab) networks(ctx context.Context, report *Report) (err error) {
	detectors := []detector{
		{name: "Primitive", published1: "94.2% at 84", published2: "93.6% at 3"},
		{name: "Multi-scale", published1: "94.8% at 78", published2: "94.1% at 3"},
	}
	for i, s := range []subject{primitive, multiscale} {
		if detectors[i].path, err = l.path(ctx, s); err != nil {
			return err
		}
	}
	if err := l.table1(ctx, report, detectors...); err != nil {
		return err
	}
	chart := &report.Figures[0]
	chart.Curves = append(chart.Curves,
		eval.Curve{Name: "Primitive, published", Points: []eval.Point{{Alarms: primitiveAlarms, Recall: 0.942}}},
		eval.Curve{Name: "Multi-scale, published", Points: []eval.Point{{Alarms: multiscaleAlarms, Recall: 0.948}}})
	return l.costs(ctx, report, detectors)
}

// costs measures the networks as a user meets them: at the default settings.
func (l Lab) costs(ctx context.Context, report *Report, detectors []detector) error {
	const timed = 100 // images
	set, err := l.bench("fddb")
	if err != nil {
		return err
	}
	frames := make([]*image.Gray, min(len(set.Images), timed))
	if err := eval.EachImage(ctx, set.Images[:len(frames)], func(i int, grey *image.Gray) error {
		frames[i] = grey
		return nil
	}); err != nil {
		return err
	}
	table := report.table("costs", 1, "Model", "File", "Memory for 640×480", "An FDDB image, fast", "Thorough", "FDDB at 50, fast")
	for _, d := range detectors {
		m, err := model.Load(d.path)
		if err != nil {
			return err
		}
		file, err := os.Stat(d.path)
		if err != nil {
			return err
		}
		memory, err := model.Memory(m, model.DefaultOptions(640, 480))
		if err != nil {
			return err
		}
		row := []string{d.name, fmt.Sprint(file.Size()/1000, " kB"), fmt.Sprint(memory/1000, " kB")}
		for _, preset := range []model.Preset{model.Fast, model.Thorough} {
			seconds, err := timeDetector(m, preset, frames)
			if err != nil {
				return err
			}
			row = append(row, fmt.Sprintf("%.1f ms", 1e3*seconds))
		}
		options := model.Options{MinFace: model.DefaultMinFace}
		detections, err := eval.Detect(ctx, set, m, options, l.progress(d.name+" on FDDB", len(set.Images)))
		if err != nil {
			return err
		}
		table.add(append(row, percent(eval.Score(set, dataset.Run{Detections: detections}, options.MinFace).Recall(50)))...)
	}
	return nil
}

// timeDetector returns the CPU seconds for a mean frame.
func timeDetector(m *model.Model, preset model.Preset, frames []*image.Gray) (float64, error) {
	var all image.Rectangle
	for _, frame := range frames {
		all = all.Union(frame.Rect)
	}
	options := model.DefaultOptions(all.Dx(), all.Dy())
	options.Preset = preset
	d, err := model.NewDetector(m, options)
	if err != nil {
		return 0, err
	}
	defer d.Close()
	start := cpuSeconds()
	for _, frame := range frames {
		if _, err := d.Detect(frame); err != nil {
			return 0, err
		}
	}
	return (cpuSeconds() - start) / float64(len(frames)), nil
}

// cpuSeconds is the time that this process has computed for. Unlike the wall
// clock, it leaves out other programs' turns.
func cpuSeconds() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only on bad arguments
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}
