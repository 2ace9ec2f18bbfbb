package main

import (
	"cmp"
	"fmt"
	"image"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"snowface/bench/contest"
	"snowface/model"
)

// daemonSettings are the parts of the configuration that the sections vary.
type daemonSettings struct {
	size         image.Point
	minFace      int
	fullScans    bool
	broker, page string
}

// daemon prepares snowface run. It takes every frame, and drives a simulated pin.
func (w *workshop) daemon(s daemonSettings, source string, flags ...string) (*exec.Cmd, error) {
	config := fmt.Sprintf("camera: {width: %d, height: %d, fps: %d}\nmqtt: {broker: %q}\nweb: {listen: %q}\npins: [{pin: 17, chip: simulated}]\n"+
		"detector:\n  min_face: %d\n", s.size.X, s.size.Y, footageRate, s.broker, s.page, cmp.Or(s.minFace, model.DefaultMinFace))
	if s.fullScans {
		config += "  full_scan_every: 0\n"
	}
	if err := os.WriteFile(w.path("snowface.yaml"), []byte(config), 0o644); err != nil {
		return nil, err
	}
	cmd, err := w.snowface("run", append([]string{"--config", w.path("snowface.yaml"), "--id", "bench", "--source", source}, flags...)...)
	cmd.Env = append(os.Environ(), "STATE_DIRECTORY="+w.scratch, "PATH="+w.scratch+":"+os.Getenv("PATH"))
	return cmd, err
}

// recording is a source for --replay.
type recording struct {
	source string
	stdin  func() io.Reader
}

func (w *workshop) replay(r recording, size image.Point, minFace int) (outcome, error) {
	cmd, err := w.daemon(daemonSettings{size: size, minFace: minFace, fullScans: true}, r.source, "--replay")
	if err != nil {
		return outcome{}, err
	}
	if r.stdin != nil {
		cmd.Stdin = r.stdin()
	}
	return execute(cmd)
}

// piped is count frames of YUV4MPEG2 on standard input.
func piped(size image.Point, chroma string, frames [][]byte, count int) recording {
	return recording{"-", func() io.Reader {
		parts := [][]byte{y4mHeader(size, chroma)}
		for n := range count {
			parts = append(parts, []byte("FRAME\n"), looped(frames, n))
		}
		return new(net.Buffers(parts))
	}}
}

func timeReplay(w *workshop) error {
	if err := rawAgainstDetection(w); err != nil {
		return err
	}
	return replayGrid(w)
}

// rawAgainstDetection takes turns, so that both sides meet the same machine.
func rawAgainstDetection(w *workshop) error {
	const rounds = 3
	printHeader("Raw YUV 4:2:0 frames of signing-book.mkv piped into `snowface run --replay`, with full scans: CPU ms a frame for the whole "+
		"process, start-up included, beside the library's Detect alone on the same frames. The kernel's share is mostly the copy out of the pipe.",
		"Size", "Detection alone", "Daemon", "Daemon against detection", "Kernel, besides")
	for _, size := range []image.Point{vga, fullHD} {
		clip, err := w.footage(size)
		if err != nil {
			return err
		}
		detector, err := model.NewDetector(w.network, model.DefaultOptions(size.X, size.Y))
		if err != nil {
			return err
		}
		loops := 400_000_000 / (size.X * size.Y * footageFrames)
		var alone, user, kernel time.Duration
		for range rounds {
			run, err := w.replay(piped(size, "420jpeg", clip.raw, loops*footageFrames), size, 0)
			if err != nil {
				return err
			}
			frames := time.Duration(rounds * loops * footageFrames)
			user, kernel = user+(run.cpu-run.kernel)/frames, kernel+run.kernel/frames
			alone += timeEach(contest.Snowface(detector), clip.luma(), loops) / rounds
		}
		printRow(dimensions(size), milliseconds(alone), milliseconds(user), ratio(user, alone), milliseconds(kernel))
	}
	return nil
}

// recorder makes a recording of count frames.
type recorder struct {
	name   string
	record func(w *workshop, clip *footage, minFace, count int) (recording, error)
}

func recorders() []recorder {
	all := []recorder{
		{"clip, YUV4MPEG2 pipe", func(_ *workshop, clip *footage, _, count int) (recording, error) {
			return piped(clip.size, "420jpeg", clip.raw, count), nil
		}},
		{"clip, .mjpeg file", func(w *workshop, clip *footage, _, count int) (recording, error) {
			return recording{source: w.path("clip.mjpeg")}, writeLooped(w.path("clip.mjpeg"), clip.jpeg, count)
		}},
		{"clip, folder of JPEG files", recordFolder},
		{"clip, H.264 file, with ffmpeg", recordVideo},
	}
	for _, kind := range everydayPictures {
		all = append(all, recorder{kind.name + ", grey pipe", func(w *workshop, clip *footage, minFace, count int) (recording, error) {
			pictures, err := w.paintSeveral(kind, clip.size, minFace)
			var frames [][]byte
			for _, picture := range pictures {
				frames = append(frames, picture.Pix)
			}
			return piped(clip.size, "mono", frames, count), err
		}})
	}
	return all
}

func recordFolder(w *workshop, clip *footage, _, count int) (recording, error) {
	folder, err := os.MkdirTemp(w.scratch, "frames")
	for n := 0; n < count && err == nil; n++ {
		err = os.WriteFile(fmt.Sprintf("%s/%d.jpg", folder, n), looped(clip.jpeg, n), 0o644)
	}
	return recording{source: folder}, err
}

func recordVideo(w *workshop, clip *footage, _, count int) (recording, error) {
	stream, video := w.path("clip.h264"), w.path("clip.mp4")
	if err := writeLooped(stream, clip.h264, count); err != nil {
		return recording{}, err
	}
	_, err := execute(w.command("ffmpeg", slices.Concat(strings.Fields("-v error -y -r 30 -i"), []string{stream, "-c", "copy", video})...))
	return recording{source: video}, err
}

func replayGrid(w *workshop) error {
	printHeader("`snowface run --replay` with full scans: CPU ms a frame, with the kernel's share, start-up and any child process.",
		"Source", "Size", "Frames", "Smallest face 20", "40", "80")
	for _, r := range recorders() {
		for _, size := range sizes {
			clip, err := w.footage(size)
			if err != nil {
				return err
			}
			count := min(1200, 90_000_000/(size.X*size.Y))
			row := []string{r.name, dimensions(size), fmt.Sprint(count)}
			for _, minFace := range minFaces {
				source, err := r.record(w, clip, minFace, count)
				if err != nil {
					return err
				}
				run, err := w.replay(source, size, minFace)
				if err != nil {
					return err
				}
				row = append(row, milliseconds(run.cpu/time.Duration(count)))
			}
			printRow(row...)
		}
	}
	return nil
}
