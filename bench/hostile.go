package main

import (
	"fmt"
	"image"
	"math"
	"strconv"
	"time"

	"snowface/bench/contest"
)

func hostilePictures(w *workshop) error {
	kinds := []pictureKind{
		{"ordinary", ordinary, false},
		{"pixel noise", pattern(math.MaxInt, randomShade), true},
		{"coarse noise", pattern(5, randomShade), true},
		{"checkers", pattern(4, checkers), true},
		{"dots", pattern(4, dots), true},
		{"tiled faces", faceGrid(1.15), true},
	}
	columns := []string{"Size", "Smallest face", "Preset"}
	for _, kind := range kinds {
		columns = append(columns, kind.name)
	}
	printHeader("CPU ms for one call on one thread, and that as a multiple of an ordinary picture's. The textures' cells are a fifth or a quarter "+
		"of the smallest face, about the size of an eye. Tiled faces touch one another.", columns...)
	for _, size := range []image.Point{vga, fullHD} {
		for _, minFace := range minFaces {
			detectors, err := contest.Lineup(w.cascade, w.network, size, minFace)
			if err != nil {
				return err
			}
			times := make([][]time.Duration, len(detectors))
			for _, kind := range kinds {
				pictures, err := w.paintSeveral(kind, size, minFace)
				if err != nil {
					return err
				}
				for i := 1; i < len(detectors); i++ {
					times[i] = append(times[i], timeEach(detectors[i], pictures, 3))
				}
			}
			for i := 1; i < len(detectors); i++ {
				row := []string{dimensions(size), strconv.Itoa(minFace), contest.Names[i], milliseconds(times[i][0])}
				for _, took := range times[i][1:] {
					row = append(row, fmt.Sprintf("%s (%.1f×)", milliseconds(took), float64(took)/float64(times[i][0])))
				}
				printRow(row...)
			}
		}
	}
	return nil
}
