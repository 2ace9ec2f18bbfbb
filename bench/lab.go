package main

import (
	"fmt"
	"path/filepath"
)

// trainEfforts are small shares of make model, which takes far too long for a benchmark.
var trainEfforts = []string{"0.01", "0.03"}

func timeLab(w *workshop) error {
	lab, err := w.build(repository, "./cmd/snowface-lab")
	if err != nil {
		return err
	}
	printHeader("Whole runs on every core, reading the images and drawing the curves included.", "Command", "Wall s", "CPU s")
	row := func(name string, args ...string) error {
		run, err := execute(w.command(lab, args...))
		if err == nil {
			printRow(name, figure(run.wall.Seconds()), figure(run.cpu.Seconds()))
		}
		return err
	}
	for _, set := range []string{"fddb", "cmu-mit"} {
		for _, preset := range []string{"fast", "thorough"} {
			name := fmt.Sprintf("`eval --preset %s` on %s", preset, set)
			if err := row(name, "eval", "--preset", preset, "--model="+w.Model, "--out", w.scratch, w.testSet(set)); err != nil {
				return err
			}
		}
	}
	train := func(set string) string { return filepath.Join(w.Data, "train", set) }
	for _, effort := range trainEfforts {
		if err := row("`train --effort "+effort+"` on all the training data",
			"train", "--effort", effort, "--out", w.path("trained.snow"), train("faces"), train("scenes"), train("lookalikes")); err != nil {
			return err
		}
	}
	return nil
}
