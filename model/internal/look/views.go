package look

import (
	"snowface/model/internal/kernel"
	"snowface/model/internal/network"
	"snowface/model/internal/search"
)

// Binary tests flip with every slight change of a patch, which makes one
// verdict or correction noisy. Views of a box average that out: they come in
// pairs, plain and mirrored, and from four views on each pair is nudged.

// nudges are shares of the box across, down and in size. Each two sum to zero.
var nudges = [...][3]float32{{0.02, 0.02, 0.04}, {-0.02, -0.02, -0.04}, {0.02, -0.02, -0.02}, {-0.02, 0.02, 0.02}}

func mirrored(view int) bool { return view%2 == 1 }

func viewed(box search.Box, view, views int) search.Box {
	if views > 2 {
		nudge := nudges[view/2]
		box.X += float32(nudge[0] * box.Size)
		box.Y += float32(nudge[1] * box.Size)
		box.Size += float32(nudge[2] * box.Size)
	}
	return box
}

// Gap is the most by which the worse view of a pair counts as worse. A judge
// may know faces that are turned one way only.
var Gap float32 = 200

var Gain = 1.0

// verdict is the mean over pairs of views. A pair that the judge rejected
// counts as zero, unless it rejected them all.
func verdict(scores []int16) float32 {
	var sum float32
	pairs, alive := (len(scores)+1)/2, false
	for pair := range pairs {
		plain, mirrored := scores[2*pair], scores[min(2*pair+1, len(scores)-1)]
		if better := float32(max(plain, mirrored)); better != kernel.Rejected {
			sum += better + max(float32(min(plain, mirrored)), better-Gap)
			alive = true
		}
	}
	if !alive {
		return Rejected
	}
	return sum / float32(2*pairs)
}

// meanVote averages the corrections of a box's views, undoing their mirrors.
// The nudges cancel.
func meanVote(votes *[network.Corrections]kernel.Scores, first, views int) (by [network.Corrections]float64) {
	for c := range by {
		sum := 0
		for view, vote := range votes[c][first:][:views] {
			if mirrored(view) && (c == network.Across || c == network.Roll) {
				sum -= int(vote)
			} else {
				sum += int(vote)
			}
		}
		by[c] = float64(sum) / float64(views)
		if views > 2 {
			by[c] *= Gain
		}
	}
	return by
}
