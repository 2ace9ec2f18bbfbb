package main

import (
	"fmt"
	"strings"

	"snowface/model"
	"snowface/model/dataset"
	"snowface/model/eval"
)

func recallTable(w *workshop) error {
	columns := []string{"Detector"}
	var names []string
	cells := map[string][]string{}
	for _, folder := range []string{"fddb", "cmu-mit", "cmu-rotated"} {
		protocol := eval.ProtocolFor(w.testSet(folder))
		columns = append(columns, folder+" at "+joinEach(protocol.Alarms, func(n int) string { return fmt.Sprint(n) }))
		set, runs, err := runsOn(w, w.testSet(folder), protocol.MinFace)
		if err != nil {
			return err
		}
		for _, run := range runs {
			if cells[run.Name] == nil {
				names = append(names, run.Name)
			}
			result := eval.Score(set, run, protocol.MinFace)
			cells[run.Name] = append(cells[run.Name], joinEach(protocol.Alarms, func(n int) string { return fmt.Sprintf("%.3f", result.Recall(n)) }))
		}
	}
	printHeader("Recall at so many false alarms, as `snowface-lab eval` scores it. The peers' detections come with the data.", columns...)
	for _, name := range names {
		printRow(append([]string{name}, cells[name]...)...)
	}
	return nil
}

// runsOn returns the detections of both presets on a set, then the peers'.
func runsOn(w *workshop, folder string, minFace int) (*dataset.Set, []dataset.Run, error) {
	set, err := dataset.Load(folder)
	if err != nil {
		return nil, nil, err
	}
	var runs []dataset.Run
	for _, preset := range []model.Preset{model.Fast, model.Thorough} {
		detections, err := eval.Detect(w.ctx, set, w.network, model.Options{MinFace: minFace, Preset: preset}, func() {})
		if err != nil {
			return nil, nil, err
		}
		runs = append(runs, dataset.Run{Name: preset.String(), Detections: detections})
	}
	peers, err := set.Peers()
	return set, append(runs, peers...), err
}

func joinEach(counts []int, cell func(int) string) string {
	cells := make([]string, len(counts))
	for i, n := range counts {
		cells[i] = cell(n)
	}
	return strings.Join(cells, " / ")
}
