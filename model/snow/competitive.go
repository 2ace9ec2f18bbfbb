package snow

// CompetitiveRule holds the parameters of [Competitive].
type CompetitiveRule struct {
	Initial  float32 // weight of every link at the start, above 0
	Alpha    float32 // promotion, above 1; demotion is 1/Alpha
	Margin   float32 // by how much an example must be on its side of the bias
	Bias     float32 // the score that divides the classes at the start
	BiasStep float32 // how far a mistake moves the bias
}

// Competitive trains a fully linked network on the difference between its
// targets, so that it can refine the score of earlier networks.
type Competitive struct {
	Network
	rule  CompetitiveRule
	beta  float32
	shown int64 // examples since the average began

	// lag sums each change of a feature's difference times the number of
	// examples before it. The mean follows from that and the last weights, so
	// an example that changes nothing costs the average nothing.
	lag []float64
}

// NewCompetitive makes a network in which every link exists.
func NewCompetitive(features int, rule CompetitiveRule) *Competitive {
	links := make([][2]float32, features)
	for feature := range links {
		links[feature] = [2]float32{rule.Initial, rule.Initial}
	}
	return &Competitive{Network: Network{links: links}, rule: rule, beta: 1 / rule.Alpha, lag: make([]float64, features)}
}

// Learn shows one example with its score from earlier stages, and reports
// whether it failed to clear the margin.
func (n *Competitive) Learn(active []int32, earlier float32, label Target) bool {
	side := float32(2*int(label) - 1)
	lead := earlier + n.Score(active) - n.rule.Bias
	n.shown++
	if lead*side > n.rule.Margin {
		return false
	}
	n.rule.Bias -= float32(side * n.rule.BiasStep)
	var factor [2]float32
	factor[label], factor[1-label] = n.rule.Alpha, n.beta
	faceFactor, nonFaceFactor := factor[Face], factor[NonFace]
	before := float64(n.shown - 1)
	links, lag := n.links, n.lag[:len(n.links)]
	for _, feature := range active {
		link := &links[feature]
		old := link[Face] - link[NonFace]
		face, nonFace := scaled(link[Face], faceFactor), scaled(link[NonFace], nonFaceFactor)
		link[Face], link[NonFace] = face, nonFace
		lag[feature] += float64(before * float64(face-nonFace-old))
	}
	return true
}

// Bias returns the score that now divides the classes.
func (n *Competitive) Bias() float32 { return n.rule.Bias }

// RestartAverage leaves the examples shown so far out of [Competitive.Averaged].
func (n *Competitive) RestartAverage() {
	n.shown = 0
	clear(n.lag)
}

// Averaged returns each feature's face weight minus its non-face weight, as
// the mean of its values after each example.
func (n *Competitive) Averaged() []float32 {
	mean := n.Differences()
	for feature, lag := range n.lag {
		mean[feature] -= float32(lag / float64(max(n.shown, 1)))
	}
	return mean
}
