package snow

// IndependentRule holds the parameters of [Independent].
type IndependentRule struct {
	Alpha   float32    // promotion, above 1
	Beta    float32    // demotion, between 0 and 1
	Theta   [2]float32 // threshold, by target
	Initial float32    // weight of a new link, above 0
}

// Independent trains a network by the rule of Yang, Roth and Ahuja: each target
// is a Winnow of its own, for which the other's examples are the negatives.
type Independent struct {
	Network
	Rule IndependentRule // may change between examples
}

// NewIndependent makes a network that has no links yet.
func NewIndependent(features int, rule IndependentRule) *Independent {
	return &Independent{Network: Network{links: make([][2]float32, features)}, Rule: rule}
}

// Learn shows one example, and reports whether either target was mistaken.
// Features new to the label's target are linked to it before it predicts.
func (n *Independent) Learn(active []int32, label Target) bool {
	for _, feature := range active {
		if weight := &n.links[feature][label]; *weight == 0 {
			*weight = n.Rule.Initial
		}
	}
	activations, other := n.Activations(active), 1-label
	missed := activations[label] <= n.Rule.Theta[label]
	if missed {
		n.update(active, label, n.Rule.Alpha)
	}
	misfired := activations[other] > n.Rule.Theta[other]
	if misfired {
		n.update(active, other, n.Rule.Beta)
	}
	return missed || misfired
}

func (n *Independent) update(active []int32, target Target, factor float32) {
	for _, feature := range active {
		if weight := &n.links[feature][target]; *weight > 0 {
			*weight = scaled(*weight, factor)
		}
	}
}
