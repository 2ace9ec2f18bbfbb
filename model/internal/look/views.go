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

const (
	// widestGap is the most by which the worse view of a pair counts as worse,
	// since a judge may know only faces that are turned one way.
	widestGap = 200
	// rejectedPair is what a pair counts for when the judge rejected both views.
	rejectedPair = -500
)

// verdict is the mean score above the pivot over pairs of views, or Rejected
// if the judge rejected them all.
func verdict(scores []int16, pivot float32) float32 {
	var sum float32
	pairs, alive := (len(scores)+1)/2, false
	for pair := range pairs {
		plain, mirrored := scores[2*pair], scores[min(2*pair+1, len(scores)-1)]
		better := float32(max(plain, mirrored))
		if better == kernel.Rejected {
			sum += rejectedPair
			continue
		}
		sum += (better+max(float32(min(plain, mirrored)), better-widestGap))/2 - pivot
		alive = true
	}
	if !alive {
		return Rejected
	}
	return sum / float32(pairs)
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
	}
	return by
}
