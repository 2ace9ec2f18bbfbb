package main

import (
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"snowface/bench/contest"
)

const decodedFrames = 6

func compareDecoders(w *workshop) error {
	printHeader("CPU ms for a 4:2:2 frame of quality 85. image/jpeg gives colour at full size. tjbench (libjpeg-turbo) gives "+
		"YUV planes at half size, the least that it offers. Snowface gives luma. Photos are FDDB mosaics; the clip is signing-book.mkv, scaled.",
		"Frames", "kB", "image/jpeg", "tjbench ½", "Full size", "½", "¼", "⅛", "½ against image/jpeg", "½ against tjbench")
	for _, size := range []image.Point{vga, fullHD} {
		photos, clip := make([]string, decodedFrames), make([]string, decodedFrames)
		for n := range decodedFrames {
			var photoErr, clipErr error
			photos[n], photoErr = w.mosaicJPEG(size, n)
			clip[n], clipErr = w.clipJPEG(size, n)
			if err := errors.Join(photoErr, clipErr); err != nil {
				return err
			}
		}
		if err := errors.Join(decoderRow(w, dimensions(size)+" photos", photos), decoderRow(w, dimensions(size)+" clip", clip)); err != nil {
			return err
		}
	}
	return nil
}

func (w *workshop) clip() string { return filepath.Join(w.Data, "clips", "signing-book.mkv") }

// clipJPEG returns the path of the clip's frame at n fifths of a second.
func (w *workshop) clipJPEG(size image.Point, n int) (string, error) {
	picture := image.NewRGBA(image.Rectangle{Max: size})
	frame, err := execute(w.command("ffmpeg", "-v", "error", "-ss", fmt.Sprint(float64(n)/5), "-i", w.clip(), "-frames:v", "1",
		"-s", fmt.Sprintf("%dx%d", size.X, size.Y), "-pix_fmt", "rgba", "-f", "rawvideo", "-"))
	if err != nil {
		return "", err
	}
	if copy(picture.Pix, frame.output) != len(picture.Pix) {
		return "", fmt.Errorf("%s has no frame %d", w.clip(), n)
	}
	return w.saveJPEG(picture, fmt.Sprintf("clip-%dx%d-%d", size.X, size.Y, n))
}

func decoderRow(w *workshop, name string, paths []string) error {
	const rounds = 5
	var frames [][]byte
	var turbo time.Duration
	bytes := 0
	for _, path := range paths {
		frame, readErr := os.ReadFile(path)
		took, err := tjbench(w, path)
		if err := errors.Join(readErr, err); err != nil {
			return err
		}
		frames, bytes, turbo = append(frames, frame), bytes+len(frame), turbo+took/time.Duration(len(paths))
	}
	decoders := []contest.Decoder{contest.StandardDecoder, contest.LumaDecoder(1), contest.LumaDecoder(2), contest.LumaDecoder(4), contest.LumaDecoder(8)}
	times := make([][]time.Duration, len(decoders))
	var err error
	for range rounds {
		for i, decode := range decoders {
			times[i] = append(times[i], contest.CPUTime(func() {
				for _, frame := range frames {
					err = errors.Join(err, decode(frame))
				}
			})/time.Duration(len(frames)))
		}
	}
	if err != nil {
		return err
	}
	standard, half := median(times[0]), median(times[2])
	row := []string{name, strconv.Itoa(bytes / len(frames) / 1000), milliseconds(standard), milliseconds(turbo)}
	for _, ours := range times[1:] {
		row = append(row, milliseconds(median(ours)))
	}
	printRow(append(row, ratio(standard, half), ratio(turbo, half))...)
	return nil
}

// tjbenchRate finds the stage that decodes; the colour conversion is timed apart.
var tjbenchRate = regexp.MustCompile(`Decomp to YUV --> Frame rate: +([0-9.]+) fps`)

func tjbench(w *workshop, path string) (time.Duration, error) {
	run, err := execute(w.command("tjbench", path, "-scale", "1/2", "-yuv", "-nowrite", "-warmup", "0.02", "-benchtime", "0.1"))
	if err != nil {
		return 0, err
	}
	match := tjbenchRate.FindStringSubmatch(run.output)
	if match == nil {
		return 0, fmt.Errorf("no frame rate in tjbench's output:\n%s", run.output)
	}
	rate, err := strconv.ParseFloat(match[1], 64)
	// It reports wall time, which would charge it for every other program.
	running := run.cpu.Seconds() / run.wall.Seconds()
	return time.Duration(running * float64(time.Second) / rate), err
}
