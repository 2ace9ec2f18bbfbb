package paper

import (
	"cmp"
	"context"

	"snowface/model/internal/papernet"
	"snowface/model/paper/trainer"
	"snowface/model/snow"
)

// The ways in which one trained network is used.
const (
	asLearnt = iota
	quantised
	earlyExit
	oneUnit
	uniform
	variants
)

var variantNames = [variants]string{
	asLearnt:  "Two targets, float weights",
	quantised: "int8 weights",
	earlyExit: "int8 weights and early exit",
	oneUnit:   "The face unit alone",
	uniform:   "Uniform weights",
}

func ablationJudge(m *trainer.Model) func() judge {
	cascade, links := m.Network.Compile(), m.Links.Links()
	// With every link weighing 1, a feature counts only if one target lacks it.
	vote := make([]int8, len(links))
	for feature, link := range links {
		vote[feature] = int8(cmp.Compare(link[snow.Face], 0) - cmp.Compare(link[snow.NonFace], 0))
	}
	uniformNetwork := papernet.Network{Weights: vote}
	return func() judge {
		var window papernet.Window
		var buffer [papernet.MaxActive]int32
		return func(view *papernet.View, scores []float32) {
			view.Equalised(&window)
			active := window.Active(m.Network.Kind, &buffer)
			activations, whole := m.Links.Activations(active), m.Network.Score(active)
			scores[asLearnt] = activations[snow.Face] - activations[snow.NonFace]
			scores[oneUnit] = activations[snow.Face] - trainer.Theta
			scores[uniform] = float32(uniformNetwork.Score(active))
			scores[quantised], scores[earlyExit] = float32(whole), 0
			if whole > 0 {
				scores[earlyExit] = float32(cascade.Score(view))
			}
		}
	}
}

// publishedAblation is what the first paper gives for one set of features.
type publishedAblation struct {
	name   string
	alarms int
	recall [variants]string
	linked [2]int
}

var publishedAblations = map[subject]publishedAblation{
	primitive: {
		"Primitive", primitiveAlarms, [variants]string{asLearnt: "94.2%", oneUnit: "63.9%", uniform: `"poor"`},
		[2]int{snow.Face: 82_608, snow.NonFace: 102_208},
	},
	multiscale: {
		"Multi-scale", multiscaleAlarms, [variants]string{asLearnt: "94.8%", oneUnit: "65.3%", uniform: `"poor"`},
		[2]int{snow.Face: 90_528, snow.NonFace: 121_572},
	},
}

// ablations takes each network apart, as trained here and as trained on the
// first paper's number of faces.
func (l Lab) ablations(ctx context.Context, report *Report) error {
	set, err := l.bench("cmu-mit")
	if err != nil {
		return err
	}
	sizes := []int{0, paperFaces}
	recall := report.table("ablations", 1, "Features", "Network", "Published", "All faces", count(paperFaces)+" faces")
	links := report.table("links", 1, "Features", "Linked to", "Published", "All faces", count(paperFaces)+" faces")
	for _, s := range []subject{primitive, multiscale} {
		published := publishedAblations[s]
		var recallRows [variants][]string
		for v, name := range variantNames {
			recallRows[v] = []string{published.name, name, published.recall[v]}
		}
		var linkRows [2][]string
		for target, name := range [2]string{snow.Face: "Face", snow.NonFace: "Non-face"} {
			linkRows[target] = []string{published.name, name, count(published.linked[target])}
		}
		for _, faces := range sizes {
			m, err := l.open(ctx, subject{s.features, faces})
			if err != nil {
				return err
			}
			windows, err := l.scan(ctx, set, papernet.FastStep, variants, ablationJudge(m))
			if err != nil {
				return err
			}
			for v := range recallRows {
				recallRows[v] = append(recallRows[v], percent(windows[v].score("", set, summing).Recall(published.alarms)))
			}
			for target := range linkRows {
				linkRows[target] = append(linkRows[target], count(m.Links.Linked(snow.Target(target))))
			}
		}
		recall.Rows = append(recall.Rows, recallRows[:]...)
		links.Rows = append(links.Rows, linkRows[snow.Face], linkRows[snow.NonFace])
	}
	return nil
}
