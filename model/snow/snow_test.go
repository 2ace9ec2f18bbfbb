package snow

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func weights(n *Network, target Target) []float32 {
	all := make([]float32, len(n.Links()))
	for feature := range all {
		all[feature] = n.Links()[feature][target]
	}
	return all
}

func TestIndependentFollowsThePaper(t *testing.T) {
	n := NewIndependent(4, IndependentRule{Alpha: 2, Beta: 0.5, Theta: [2]float32{NonFace: 1.5, Face: 2}, Initial: 1})
	for _, step := range []struct {
		why           string
		active        []int32
		label         Target
		mistake       bool
		face, nonFace []float32
	}{
		{"a sum equal to θ predicts 0, so promote", []int32{0, 1}, Face, true, []float32{2, 2, 0, 0}, []float32{0, 0, 0, 0}},
		{"no mistake, no change", []int32{0, 1}, Face, false, []float32{2, 2, 0, 0}, []float32{0, 0, 0, 0}},
		{"links appear without a mistake", []int32{1, 2}, NonFace, false, []float32{2, 2, 0, 0}, []float32{0, 1, 1, 0}},
		{"demotion makes no link", []int32{0, 1, 3}, NonFace, true, []float32{1, 1, 0, 0}, []float32{1, 1, 1, 1}},
		{"each target has its own θ", []int32{2, 3}, Face, true, []float32{1, 1, 2, 2}, []float32{1, 1, 0.5, 0.5}},
	} {
		mistake := n.Learn(step.active, step.label)
		face, nonFace := weights(&n.Network, Face), weights(&n.Network, NonFace)
		if mistake != step.mistake || !slices.Equal(face, step.face) || !slices.Equal(nonFace, step.nonFace) {
			t.Fatalf("%s: mistake %v, face %v, non-face %v", step.why, mistake, face, nonFace)
		}
	}
	if got := n.Score([]int32{0, 2, 3}); got != 3 {
		t.Errorf("score %v, want 5 - 2", got)
	}
}

func TestDemotionNeverUnlinks(t *testing.T) {
	n := NewIndependent(2, IndependentRule{Alpha: 2, Beta: 0.01, Theta: [2]float32{-1, -1}, Initial: 1})
	n.Learn([]int32{0}, Face)
	for range 100 {
		n.Learn([]int32{0, 1}, NonFace)
	}
	if n.Linked(Face) != 1 || n.Linked(NonFace) != 2 {
		t.Errorf("%d face and %d non-face links, want 1 and 2", n.Linked(Face), n.Linked(NonFace))
	}
}

func TestCompetitiveJudgesEarlierScoreMarginAndBias(t *testing.T) {
	n := NewCompetitive(3, CompetitiveRule{Initial: 4, Alpha: 2, Margin: 3, Bias: 10, BiasStep: 0.5})
	for _, step := range []struct {
		active  []int32
		earlier float32
		label   Target
		mistake bool
		want    []float32
		bias    float32
	}{
		{[]int32{0}, 14, Face, false, []float32{0, 0, 0}, 10},
		{[]int32{0, 1}, 13, Face, true, []float32{6, 6, 0}, 9.5},
		{[]int32{1, 2}, 0, NonFace, false, []float32{6, 6, 0}, 9.5},
		{[]int32{1, 2}, 1, NonFace, true, []float32{6, 0, -6}, 10},
	} {
		mistake := n.Learn(step.active, step.earlier, step.label)
		if mistake != step.mistake || !slices.Equal(n.Differences(), step.want) || n.Bias() != step.bias {
			t.Fatalf("%+v: mistake %v, weights %v, bias %v", step, mistake, n.Differences(), n.Bias())
		}
	}
	if got := n.Averaged(); !slices.Equal(got, []float32{4.5, 3, -1.5}) {
		t.Errorf("averaged %v", got)
	}
}

// noisyExample has four tables of 16 cells; the first one hints at the label.
func noisyExample(random *rand.Rand) ([]int32, Target) {
	label := Target(random.IntN(2))
	return []int32{random.Int32N(10) + 6*int32(label), 16 + random.Int32N(16), 32 + random.Int32N(16), 48 + random.Int32N(16)}, label
}

var stageRule = CompetitiveRule{Initial: 16, Alpha: 1.002, Margin: 24, BiasStep: 0.05}

func TestAveragedEqualsThePlainMean(t *testing.T) {
	const skipped, averaged = 3000, 6000
	random, n := rand.New(rand.NewPCG(1, 2)), NewCompetitive(64, stageRule)
	sums := make([]float64, 64)
	for i := range skipped + averaged {
		if i == skipped {
			n.RestartAverage()
			clear(sums)
		}
		active, label := noisyExample(random)
		n.Learn(active, 0, label)
		for feature, difference := range n.Differences() {
			sums[feature] += float64(difference)
		}
	}
	mean := n.Averaged()
	for feature, sum := range sums {
		if want := sum / averaged; math.Abs(float64(mean[feature])-want) > 1e-4 {
			t.Errorf("feature %d: averaged %v, want %v", feature, mean[feature], want)
		}
	}
	if mean[0] > -10 || mean[15] < 10 {
		t.Errorf("cells seen with one label only weigh %v and %v", mean[0], mean[15])
	}
}

func BenchmarkCompetitive(b *testing.B) {
	random, n := rand.New(rand.NewPCG(1, 2)), NewCompetitive(64, stageRule)
	var examples [4096][]int32
	var labels [len(examples)]Target
	for i := range examples {
		examples[i], labels[i] = noisyExample(random)
	}
	for i := 0; b.Loop(); i = (i + 1) % len(examples) {
		n.Learn(examples[i], 0, labels[i])
	}
}
