package main

import (
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"time"

	"snowface/model"
)

// peerFolderShare spares the peers most of the folder, which would take them minutes.
const peerFolderShare = 24

// detectProgram prepares one run on the given images.
type detectProgram struct {
	name    string
	isPeer  bool
	command func(minFace string, images []string) (*exec.Cmd, error)
}

func detectPrograms(w *workshop) []detectProgram {
	ours := func(preset string) detectProgram {
		return detectProgram{preset, false, func(minFace string, images []string) (*exec.Cmd, error) {
			return w.snowface("detect", slices.Concat([]string{"--json", "--preset", preset, "--min-face", minFace}, images)...)
		}}
	}
	return []detectProgram{ours("fast"), ours("thorough"),
		{"pigo", true, func(minFace string, images []string) (*exec.Cmd, error) {
			program, err := w.build(".", "./pigodetect")
			return w.command(program, slices.Concat([]string{w.cascade, minFace}, images)...), err
		}},
		{"Haar", true, func(minFace string, images []string) (*exec.Cmd, error) {
			return w.command(python, slices.Concat([]string{"haar.py", minFace}, images)...), nil
		}},
	}
}

// measure returns the median of up to nine runs, or of as many as fill 0.3 s.
func (p detectProgram) measure(minFace int, images ...string) (wall, cpu time.Duration, err error) {
	var walls, cpus []time.Duration
	for spent := time.Duration(0); len(walls) < 9 && spent < 300*time.Millisecond; {
		cmd, err := p.command(strconv.Itoa(minFace), images)
		if err != nil {
			return 0, 0, err
		}
		run, err := execute(cmd)
		if err != nil {
			return 0, 0, err
		}
		walls, cpus, spent = append(walls, run.wall), append(cpus, run.cpu), spent+run.wall
	}
	return median(walls), median(cpus), nil
}

func timeDetect(w *workshop) error {
	if err := timeColdStart(w); err != nil {
		return err
	}
	return timeFolder(w)
}

func timeColdStart(w *workshop) error {
	programs := detectPrograms(w)
	columns := []string{"Size", "Smallest face"}
	for _, program := range programs {
		columns = append(columns, program.name)
	}
	printHeader("One ordinary colour JPEG, from starting the process to its exit: wall ms (CPU ms), with the files in the page cache. "+
		"pigo is a small Go program around its library, and Haar a Python script; both are timed at the default smallest face.", columns...)
	for _, size := range sizes {
		photo, err := w.mosaicJPEG(size, 0)
		if err != nil {
			return err
		}
		for _, minFace := range minFaces {
			row := []string{dimensions(size), strconv.Itoa(minFace)}
			for _, program := range programs {
				if program.isPeer && minFace != model.DefaultMinFace {
					row = append(row, "")
					continue
				}
				wall, cpu, err := program.measure(minFace, photo)
				if err != nil {
					return err
				}
				row = append(row, fmt.Sprintf("%s (%s)", milliseconds(wall), milliseconds(cpu)))
			}
			printRow(row...)
		}
	}
	return nil
}

func timeFolder(w *workshop) error {
	var sample []string
	for _, photo := range w.photos(peerFolderShare).Images {
		sample = append(sample, photo.Path)
	}
	printHeader(fmt.Sprintf("The FDDB folder of %d JPEG files in one process: wall ms (CPU ms) an image. Snowface uses every core; "+
		"the peers use one, on every %dth image.", len(w.fddb.Images), peerFolderShare), "Program", "Smallest face 20", "40", "80")
	for _, program := range detectPrograms(w) {
		images, count := []string{w.fddb.Dir}, time.Duration(len(w.fddb.Images))
		if program.isPeer {
			images, count = sample, time.Duration(len(sample))
		}
		row := []string{program.name}
		for _, minFace := range minFaces {
			wall, cpu, err := program.measure(minFace, images...)
			if err != nil {
				return err
			}
			row = append(row, fmt.Sprintf("%s (%s)", milliseconds(wall/count), milliseconds(cpu/count)))
		}
		printRow(row...)
	}
	return nil
}
