package trainer

import (
	"cmp"
	"math"
	"slices"

	"snowface/model/internal/modelfile"
	"snowface/model/internal/papernet"
	"snowface/model/snow"
)

// quantise rounds the differences of the links to int8. One feature of each
// block is always active, so each block's median moves to the bias.
func quantise(kind modelfile.Kind, links *snow.Network) *papernet.Network {
	const unclamped = 0.995 // rare features have wild weights, which would waste the range
	differences := links.Differences()
	var bias float64
	var sizes []float64
	for block := range slices.Chunk(differences, papernet.Values) {
		median := slices.Sorted(slices.Values(block))[len(block)/2]
		bias += float64(median)
		for i := range block {
			if block[i] -= median; block[i] != 0 {
				sizes = append(sizes, math.Abs(float64(block[i])))
			}
		}
	}
	scale := 1.0
	if len(sizes) > 0 {
		scale = math.MaxInt8 / quantile(sizes, unclamped)
	}
	n := &papernet.Network{Kind: kind, Weights: make([]int8, len(differences))}
	n.Bias = int32(math.Round(bias * scale))
	for i, difference := range differences {
		n.Weights[i] = int8(min(max(math.Round(float64(difference)*scale), -math.MaxInt8), math.MaxInt8))
	}
	return n
}

// quantile sorts the values and returns the one with that share below it.
func quantile[T cmp.Ordered](values []T, share float64) T {
	slices.Sort(values)
	return values[int(share*float64(len(values)))]
}

// tally is what each cell adds to one window's score.
type tally struct {
	cells   [papernet.Cells]int16
	running int32
	total   int32
}

// tallies scores an even sample of the windows.
func tallies(n *papernet.Network, windows []papernet.Window) []tally {
	const most = 10_000
	sample := make([]tally, min(len(windows), most))
	var buffer [papernet.MaxActive]int32
	for i := range sample {
		active := windows[int64(i)*int64(len(windows))/int64(len(sample))].Active(n.Kind, &buffer)
		t := &sample[i]
		t.running, t.total = n.Bias, n.Score(active)
		for cell := range t.cells {
			for _, pixel := range papernet.CellPixels(cell) {
				t.cells[cell] += int16(n.Weights[active[pixel]])
			}
			if n.Kind == modelfile.Multiscale {
				t.cells[cell] += int16(n.Weights[active[papernet.Pixels+cell]])
			}
		}
	}
	return sample
}

const stageLoss = 0.004

// setEarlyExit orders the cells so that background windows fall behind faces
// soonest, and gives each stage the floor that loses stageLoss of the faces
// that the whole network accepts.
func setEarlyExit(n *papernet.Network, faceWindows, backgroundWindows []papernet.Window) {
	faces := slices.DeleteFunc(tallies(n, faceWindows), func(t tally) bool { return t.total <= 0 })
	background := tallies(n, backgroundWindows)
	left := make([]uint8, papernet.Cells)
	for cell := range left {
		left[cell] = uint8(cell)
	}
	for i := range n.Order {
		best, widest := 0, math.Inf(-1)
		for j, cell := range left {
			if gap := separation(faces, background, cell); gap > widest {
				best, widest = j, gap
			}
		}
		n.Order[i] = left[best]
		left = slices.Delete(left, best, best+1)
		for _, sample := range [][]tally{faces, background} {
			for t := range sample {
				sample[t].running += int32(sample[t].cells[n.Order[i]])
			}
		}
		if (i+1)%papernet.CellsPerStage == 0 {
			floor := floorOf(faces)
			n.Floors[i/papernet.CellsPerStage] = floor
			gone := func(t tally) bool { return t.running < floor }
			faces, background = slices.DeleteFunc(faces, gone), slices.DeleteFunc(background, gone)
		}
	}
}

func floorOf(faces []tally) int32 {
	if len(faces) == 0 {
		return papernet.NoFloor
	}
	scores := make([]int32, len(faces))
	for i := range faces {
		scores[i] = faces[i].running
	}
	return quantile(scores, stageLoss)
}

// separation is the distance between the mean running scores once a cell is
// added, in standard deviations.
func separation(faces, background []tally, cell uint8) float64 {
	moments := func(sample []tally) (mean, deviation float64) {
		var sum, squares int64
		for i := range sample {
			score := int64(sample[i].running) + int64(sample[i].cells[cell])
			sum, squares = sum+score, squares+score*score
		}
		count := float64(max(len(sample), 1))
		mean = float64(sum) / count
		return mean, math.Sqrt(max(float64(squares)/count-float64(mean*mean), 1))
	}
	faceMean, faceDeviation := moments(faces)
	otherMean, otherDeviation := moments(background)
	return (faceMean - otherMean) / (faceDeviation + otherDeviation)
}
