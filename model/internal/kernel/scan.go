package kernel

import (
	"math"
	"slices"
)

// The shape of a cascade.
const (
	TestsPerTable  = 4
	TablesPerStage = 4
	Conjunctions   = 1 << TestsPerTable
	MaxWeight      = 31 // so that a stage's sum fits a signed byte
)

// Rejected is the score of a window that has failed a stage.
const Rejected = math.MinInt16

// NoThreshold is the lowest threshold. No stage can lift Rejected up to it.
const NoThreshold = -32000

// Table looks up a weight by four tests, the first being the highest bit. A
// test passes when the byte at its first offset, less the byte at its second,
// is over its margin. The assembly relies on this layout.
type Table struct {
	Offsets [TestsPerTable][2]uint32
	Margins [TestsPerTable][4]int8 // each four times, to be loaded as a word
	Weights [Conjunctions]int8
}

// Stage adds its tables' weights to a window's score, and rejects the window
// if that is then under the threshold.
type Stage struct {
	Tables    [TablesPerStage]Table
	Threshold int16
	_         [14]byte
}

// Program is a cascade laid out for one arrangement of the planes.
type Program struct {
	stages []Stage
	reach  int
}

// NewProgram takes ownership of the stages.
func NewProgram(stages []Stage) Program {
	var reach uint32
	for i := range stages {
		stages[i].Threshold = max(stages[i].Threshold, NoThreshold)
		for t := range stages[i].Tables {
			for _, pair := range &stages[i].Tables[t].Offsets {
				reach = max(reach, pair[0], pair[1])
			}
		}
	}
	return Program{stages, int(reach)}
}

// Scores holds one score for each lane.
type Scores [MaxLanes]int16

// starts is MaxLanes zeros and then as many rejections.
var starts = append(make([]int16, MaxLanes), slices.Repeat([]int16{Rejected}, MaxLanes)...)

// Start sets the first count lanes to zero, and rejects the others.
func (s *Scores) Start(count int) { *s = Scores(starts[MaxLanes-min(count, MaxLanes):]) }

// Scan runs the program on the windows that start at the first Lanes bytes of
// planes, whose values are at most MaxLevel. It adds to their scores, and
// reports whether any is left.
func Scan(p Program, planes []byte, scores *Scores) bool {
	_ = planes[p.reach+Lanes-1]
	if useVector && len(p.stages) > 0 {
		return scanVector(&p.stages[0], len(p.stages), &planes[0], scores)
	}
	return scanSingly(p.stages, planes, scores[:Lanes], scoreWindow)
}

// scanSingly takes one window at a time, so that each stops as early as it can.
func scanSingly(stages []Stage, planes []byte, scores []int16, score func([]Stage, place, int32) int16) (alive bool) {
	for lane, earlier := range scores {
		if earlier != Rejected {
			scores[lane] = score(stages, at(planes, lane), int32(earlier))
			alive = alive || scores[lane] != Rejected
		}
	}
	return alive
}

func scoreWindowPlain(stages []Stage, window place, score int32) int16 {
	for i := range stages {
		stage := &stages[i]
		sum := lookUp(window, &stage.Tables[0]) + lookUp(window, &stage.Tables[1]) + lookUp(window, &stage.Tables[2]) + lookUp(window, &stage.Tables[3])
		score = min(score+int32(sum), math.MaxInt16)
		if score < int32(stage.Threshold) {
			return Rejected
		}
	}
	return int16(score)
}

func lookUp(window place, t *Table) int8 {
	passes := func(test int) uint32 {
		return uint32(int32(t.Margins[test][0])+window.value(t.Offsets[test][1])-window.value(t.Offsets[test][0])) >> 31
	}
	return t.Weights[passes(0)<<3|passes(1)<<2|passes(2)<<1|passes(3)]
}
