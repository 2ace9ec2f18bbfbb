// Package snow is a Sparse Network of Winnows with two target nodes, face and
// non-face, and two mistake-driven rules that train it: [Independent] and
// [Competitive]. It knows nothing of images: an example is the list of its
// active binary features, each named once.
//
// The same examples in the same order give the same weights on every CPU.
// Products are converted explicitly, which stops the compiler from fusing them
// with a sum on the CPUs that can.
package snow

// Target is a target node, and so also the label of an example.
type Target uint8

// The two targets.
const (
	NonFace Target = iota
	Face
)

// Network holds the links from each feature to the two targets.
type Network struct {
	links [][2]float32 // by feature and target; 0 where there is no link
}

// NewNetwork wraps the result of [Network.Links].
func NewNetwork(links [][2]float32) *Network { return &Network{links} }

// Links returns the weights, by feature and target, without copying them.
// A link that does not exist weighs 0.
func (n *Network) Links() [][2]float32 { return n.links }

// Linked counts the features that are linked to a target.
func (n *Network) Linked(target Target) int {
	count := 0
	for _, link := range n.links {
		if link[target] > 0 {
			count++
		}
	}
	return count
}

// Activations returns, by target, the sum of the active links' weights.
func (n *Network) Activations(active []int32) [2]float32 {
	var nonFace, face float32
	links := n.links
	for _, feature := range active {
		link := &links[feature]
		nonFace += link[NonFace]
		face += link[Face]
	}
	return [2]float32{NonFace: nonFace, Face: face}
}

// Score returns the face activation minus the non-face activation, so
// winner-take-all says "face" when it is positive.
func (n *Network) Score(active []int32) float32 {
	var score float32
	links := n.links
	for _, feature := range active {
		link := &links[feature]
		score += link[Face] - link[NonFace]
	}
	return score
}

// Differences returns each feature's face weight minus its non-face weight.
func (n *Network) Differences() []float32 {
	differences := make([]float32, len(n.links))
	for feature, link := range n.links {
		differences[feature] = link[Face] - link[NonFace]
	}
	return differences
}

// weakest keeps a much demoted link from underflowing to "no link", and clear
// of the slow subnormal numbers.
const weakest = 1e-30

func scaled(weight, factor float32) float32 {
	if product := float32(weight * factor); product > weakest {
		return product
	}
	return weakest
}
