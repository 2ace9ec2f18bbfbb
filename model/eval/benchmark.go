package eval

import (
	"path/filepath"

	"snowface/model"
)

// Protocol is how a set is scored.
type Protocol struct {
	MinFace int   // in pixels
	Alarms  []int // the counts of false alarms at which recall is quoted
}

var benchmarks = map[string]Protocol{
	"fddb":        {MinFace: 40, Alarms: []int{10, 50, 140}},
	"cmu-mit":     {MinFace: 20, Alarms: []int{3, 10, 78}},
	"cmu-rotated": {MinFace: 20, Alarms: []int{3, 10}},
}

// ProtocolFor knows the public benchmarks by the name of their folder.
func ProtocolFor(dir string) Protocol {
	if protocol, known := benchmarks[filepath.Base(dir)]; known {
		return protocol
	}
	return Protocol{MinFace: model.DefaultMinFace, Alarms: []int{0, 10, 50}}
}
