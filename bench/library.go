package main

import (
	"fmt"
	"image"
	"os"
	"strconv"
	"strings"
	"time"

	"snowface/bench/contest"
)

// python is Debian's own, the one that sees python3-opencv.
const python = "/usr/bin/python3"

var everydayPictures = []pictureKind{{"empty", emptyRoom, false}, {"ordinary", ordinary, false}, {"crowded", faceGrid(2.5), true}}

func libraryGrid(w *workshop) error {
	printHeader("CPU ms for one call on one thread. Empty is a bare room with sensor noise, ordinary a mosaic of FDDB photos, and crowded a grid "+
		"of FDDB faces 2.5 widths apart, at 1.5 times the smallest size. Haar is OpenCV's alt2 cascade at scale 1.1.",
		"Picture", "Size", "Smallest face", "fast", "thorough", "pigo", "Haar", "fast, ns a pixel", "fast against pigo", "fast against Haar")
	curves := scalingPlot{}
	for _, kind := range everydayPictures {
		for _, minFace := range minFaces {
			for _, size := range sizes {
				pictures, err := w.paintSeveral(kind, size, minFace)
				if err != nil {
					return err
				}
				detectors, err := contest.Lineup(w.cascade, w.network, size, minFace)
				if err != nil {
					return err
				}
				haar, err := timeHaar(w, pictures, minFace)
				if err != nil {
					return err
				}
				pigo, fast, thorough := timeEach(detectors[0], pictures, 1), timeEach(detectors[1], pictures, 15), timeEach(detectors[2], pictures, 3)
				printRow(kind.name, dimensions(size), strconv.Itoa(minFace),
					milliseconds(fast), milliseconds(thorough), milliseconds(pigo), milliseconds(haar),
					figure(float64(fast)/float64(size.X*size.Y)), ratio(pigo, fast), ratio(haar, fast))
				curves.add(kind.name, minFace, size, [...]time.Duration{fast, thorough, pigo, haar})
			}
		}
	}
	path, err := curves.save(w.Plots)
	fmt.Printf("\nCurves: %s\n", path)
	return err
}

// timeEach returns the mean time for a picture, in the median round.
func timeEach(detect contest.Detector, pictures []*image.Gray, rounds int) time.Duration {
	times := make([]time.Duration, rounds)
	for i := range times {
		times[i] = contest.CPUTime(func() {
			for _, picture := range pictures {
				detect(picture)
			}
		})
	}
	return median(times) / time.Duration(len(pictures))
}

func timeHaar(w *workshop, pictures []*image.Gray, minFace int) (time.Duration, error) {
	args := []string{"haar.py", strconv.Itoa(minFace)}
	for n, picture := range pictures {
		path := w.path("haar-%d.pgm", n)
		if err := os.WriteFile(path, netpbm(picture), 0o644); err != nil {
			return 0, err
		}
		args = append(args, path)
	}
	run, err := execute(w.command(python, args...))
	if err != nil {
		return 0, err
	}
	seconds, err := strconv.ParseFloat(strings.TrimSpace(run.output), 64)
	return time.Duration(seconds*float64(time.Second)) / time.Duration(len(pictures)), err
}
