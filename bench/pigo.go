package main

import (
	"errors"
	"fmt"
	"image"
	"time"

	"snowface/bench/contest"
	"snowface/internal/imagefile"
	"snowface/model"
	"snowface/model/dataset"
	"snowface/model/eval"
)

// besidePigo scores the very runs that it times.
func besidePigo(w *workshop) error {
	set := w.photos(w.Every)
	detectors, err := contest.Lineup(w.cascade, w.network, image.Pt(640, 640), model.DefaultMinFace)
	if err != nil {
		return err
	}
	times, runs := make([]time.Duration, len(detectors)), make([]dataset.Run, len(detectors))
	var reader imagefile.Reader
	for n, photo := range set.Images {
		gray, err := reader.ReadFile(photo.Path)
		if err := errors.Join(err, w.ctx.Err()); err != nil {
			return err
		}
		for turn := range detectors {
			i := (n + turn) % len(detectors) // each has its turn at the coldest cache
			var faces []model.Face
			times[i] += contest.CPUTime(func() { faces = detectors[i](gray) })
			detections := make([]dataset.Detection, len(faces))
			for j, f := range faces {
				detections[j] = dataset.Detection{Rect: dataset.Rect{X: f.X, Y: f.Y, W: f.W, H: f.H}, Score: f.Score}
			}
			runs[i].Detections = append(runs[i].Detections, detections)
		}
	}
	alarms := 50 * len(set.Images) / len(w.fddb.Images)
	printHeader(fmt.Sprintf("%d FDDB images, smallest face 40 px, CPU time on one thread; the detectors take turns on each image. "+
		"pigo v1.4.6 has shift 0.1 and scale 1.1, clustering included.", len(set.Images)),
		"Detector", "ms an image", "Against pigo", fmt.Sprintf("Recall at %d false alarms", alarms))
	for i, name := range contest.Names {
		recall := fmt.Sprintf("%.3f", eval.Score(set, runs[i], model.DefaultMinFace).Recall(alarms))
		if name == "pigo" { // its clusters overlap, and scoring them as false alarms would wrong its model
			recall = "see pico under Recall"
		}
		printRow(name, milliseconds(times[i]/time.Duration(len(set.Images))), ratio(times[0], times[i]), recall)
	}
	return nil
}
