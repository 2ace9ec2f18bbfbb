package main

import (
	"fmt"
	"strconv"
	"time"

	"snowface/bench/contest"
	"snowface/model"
)

func compareThreads(w *workshop) error {
	const rounds = 41
	picture, err := ordinary(w, fullHD, 0, 0)
	if err != nil {
		return err
	}
	printHeader(fmt.Sprintf("Wall ms for an ordinary 1920×1080 picture, the median of %d turns each. This needs two idle cores.", rounds),
		"Preset", "Smallest face", "One thread", "Two threads", "Share of the time")
	for _, preset := range []model.Preset{model.Fast, model.Thorough} {
		for _, minFace := range minFaces {
			var detectors [2]*model.Detector
			for i := range detectors {
				options := model.Options{MaxWidth: fullHD.X, MaxHeight: fullHD.Y, MinFace: minFace, Preset: preset, Threads: i + 1}
				if detectors[i], err = model.NewDetector(w.network, options); err != nil {
					return err
				}
			}
			var times [2][]time.Duration
			for range rounds {
				for i, detector := range detectors {
					start := time.Now()
					contest.Snowface(detector)(picture)
					times[i] = append(times[i], time.Since(start))
				}
			}
			detectors[1].Close()
			one, two := median(times[0]), median(times[1])
			printRow(preset.String(), strconv.Itoa(minFace), milliseconds(one), milliseconds(two), fmt.Sprintf("%.2f", float64(two)/float64(one)))
		}
	}
	return nil
}
