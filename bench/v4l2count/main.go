// Command v4l2count runs the daemon on /dev/video0, with full scans, in an
// emulated machine whose clock counts instructions. Its last line is a JSON
// object with the counts for a frame: the whole process's, and detection's alone.
//
// Usage: v4l2count WIDTH HEIGHT [MODEL]
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"log"
	"os"
	"slices"
	"strconv"
	"time"

	"snowface/bench/contest"
	"snowface/daemon"
	"snowface/daemon/config"
	"snowface/daemon/presence"
	"snowface/model"
	"snowface/sensor"
)

const warmFrames, countedFrames = 3, 10

func main() {
	settings := config.Default()
	settings.ID, settings.Web.Listen, settings.Camera.Source, settings.Detector.FullScanEvery = "bench", "", "/dev/video0", 0
	settings.Camera.Width, _ = strconv.Atoi(os.Args[1])
	settings.Camera.Height, _ = strconv.Atoi(os.Args[2])
	if len(os.Args) > 3 {
		settings.Detector.Model = os.Args[3]
	}
	counts, err := count(settings)
	if err := errors.Join(err, json.NewEncoder(os.Stdout).Encode(counts)); err != nil {
		log.Fatal(err)
	}
}

func count(settings config.Config) (map[string]time.Duration, error) {
	ctx, stop := context.WithTimeout(context.Background(), time.Minute)
	defer stop()
	var frames int
	var start, whole time.Duration
	var last image.Gray
	d, err := daemon.New(settings, daemon.Options{OnFrame: func(frame *sensor.Frame, _ *presence.State, _ []presence.Event) {
		switch frames++; frames {
		case warmFrames:
			start = contest.ProcessClock(os.Getpid())
		case warmFrames + countedFrames:
			whole = (contest.ProcessClock(os.Getpid()) - start) / countedFrames
			last = image.Gray{Pix: slices.Clone(frame.Image.Pix), Stride: frame.Image.Stride, Rect: frame.Image.Rect}
			stop()
		}
	}})
	if err != nil {
		return nil, err
	}
	if err := d.Run(ctx); err != nil {
		return nil, err
	}
	size := image.Pt(settings.Camera.Width, settings.Camera.Height)
	if last.Rect.Size() != size {
		return nil, fmt.Errorf("got %d frames of %v", frames, last.Rect.Size())
	}
	network, err := model.Load(settings.Detector.Model)
	if err != nil {
		return nil, err
	}
	detector, err := model.NewDetector(network, model.DefaultOptions(size.X, size.Y))
	if err != nil {
		return nil, err
	}
	detect := contest.Snowface(detector)
	detect(&last) // touches its memory
	return map[string]time.Duration{"daemon": whole, "detection": contest.CPUTime(func() { detect(&last) })}, nil
}
