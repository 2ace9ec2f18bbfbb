package sensor_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"snowface/sensor"
)

const grey200 = "-f lavfi -i color=0xc8c8c8:s=64x48:r=25"

func y4m(header string, levels ...byte) []byte {
	stream := []byte("YUV4MPEG2 W64 H48 " + header + "\n")
	for _, level := range levels {
		stream = slices.Concat(stream, []byte("FRAME\n"), flat(level).Pix, bytes.Repeat([]byte{128}, 64*48/2))
	}
	return stream
}

func TestVideoFilesGiveFullRangeLuma(t *testing.T) {
	for name, codec := range map[string]string{
		"limited.mp4":           "-c:v libx264 -pix_fmt yuv420p",
		"full.mkv":              "-c:v libx264 -pix_fmt yuvj420p",
		"flagged full.mkv":      "-c:v ffv1 -vf scale=out_range=pc -pix_fmt yuv420p -color_range pc",
		"ten bits.mkv":          "-c:v ffv1 -pix_fmt yuv420p10le",
		"grey.mkv":              "-c:v ffv1 -pix_fmt gray",
		"-it's a:b, 100%.mov":   "-c:v png -pix_fmt rgb24",
		"jpeg.avi":              "-c:v mjpeg",
		"read by ourselves.y4m": "-pix_fmt yuv422p",
	} {
		t.Run(name, func(t *testing.T) {
			levels, times, err := start(t, replayOf(ffmpeg(t, name, grey200+" -frames:v 6 "+codec))).playAll()
			check(t, err)
			if len(levels) != 6 || !near(levels[5], 200) || times[5] != 200*time.Millisecond {
				t.Errorf("levels %v at %v; want six of 200, the last at 200ms", levels, times)
			}
		})
	}
}

func TestReplayFollowsAVariableRateAndIgnoresTheCap(t *testing.T) {
	o := replayOf(ffmpeg(t, "gaps.mkv", grey200+" -frames:v 4 -vf setpts=N*N*100 -fps_mode passthrough -c:v ffv1"))
	o.FPS = 0.1
	_, times, err := start(t, o).playAll()
	check(t, err)
	if want := []time.Duration{0, 4 * time.Second, 16 * time.Second, 36 * time.Second}; !slices.Equal(times, want) {
		t.Errorf("frames at %v, want %v", times, want)
	}
}

func TestFilesPlayInRealTimeUnderTheCap(t *testing.T) {
	for _, name := range []string{"clip.mkv", "clip.y4m", "clip.mjpeg"} {
		o := options(ffmpeg(t, name, "-f lavfi -i color=gray:s=64x48:r=30 -frames:v 12"))
		o.FPS = 15
		began := time.Now()
		r := start(t, o)
		_, _, err := r.playAll()
		check(t, err)
		if s, took := r.Status(), time.Since(began); s.Frames+s.Dropped != 6 || took < 330*time.Millisecond {
			t.Errorf("%s: %+v after %v; want 6 frames, over 1/3 s or more", name, s, took)
		}
	}
}

func TestVideoThatChangesSizeOrCarriesARotation(t *testing.T) {
	var parts [][]byte
	for _, size := range []string{"64x48", "96x64"} {
		part, err := os.ReadFile(ffmpeg(t, "part.ts", "-f lavfi -i color=gray:s="+size+" -frames:v 3 -c:v libx264"))
		check(t, err)
		parts = append(parts, part)
	}
	_, times, err := start(t, replayOf(writeFile(t, "joined.ts", parts...))).playAll()
	if err != nil || len(times) != 6 || !slices.IsSorted(times) {
		t.Errorf("joined file: frames at %v, %v", times, err)
	}
	lying := ffmpeg(t, "lying.mp4", grey200+" -frames:v 1")
	phone := ffmpeg(t, "phone.mp4", "-i "+lying+" -c copy -metadata:s:v rotate=90")
	if size := start(t, replayOf(phone)).frame().Size; size != image.Pt(48, 64) {
		t.Errorf("a phone's upright video is %v", size)
	}
}

func TestLoopPlaysAgain(t *testing.T) {
	o := options(writeFile(t, "two.y4m", y4m("F30:1", 100, 100)))
	o.Loop = true
	r := start(t, o)
	for range 5 {
		r.frame()
	}
	if s := r.Status(); !s.Online || s.Reopens != 0 {
		t.Errorf("a lap counted as a failure: %+v", s)
	}
}

func TestKilledDecoderStartsTheFileAgain(t *testing.T) {
	r := start(t, options(ffmpeg(t, "long.mkv", "-f lavfi -i color=gray:s=640x480:r=10 -frames:v 300 -preset ultrafast")))
	r.frame()
	pid, _ := onlyChild(t)
	check(t, syscall.Kill(pid, syscall.SIGKILL))
	r.until("a new ffmpeg", func(s sensor.Status) bool { return s.Reopens == 1 && s.Online })
}

func TestUnplayableFilesEndWithTheirCause(t *testing.T) {
	for cause, source := range map[string]string{
		"no such file":           filepath.Join(t.TempDir(), "typo.mp4"),
		"holds no images":        t.TempDir(),
		"Invalid data":           writeFile(t, "text.mp4", []byte("not a video")),
		"matches no streams":     ffmpeg(t, "sound.wav", "-f lavfi -i anullsrc -t 0.1"),
		"not a YUV4MPEG2 stream": writeFile(t, "empty.y4m"),
		"holds no frame":         writeFile(t, "text.mjpeg", []byte("not a video")),
		"over 16 megapixels":     writeFile(t, "huge.y4m", []byte("YUV4MPEG2 W70000 H70000\nFRAME\n")),
		"damaged after frame 1":  writeFile(t, "torn.y4m", y4m("", 1), []byte("rubbish\n")),
		"frame too large: over":  ffmpeg(t, "huge.avi", "-f lavfi -i color=s=4400x4000 -frames:v 1 -c:v mjpeg"),
		"-pix_fmt yuv420p":       writeFile(t, "deep.y4m", y4m("C420p10", 1)),
		"no readable frame":      writeFile(t, "text.png", []byte("not a picture")),
	} {
		if _, _, err := start(t, options(source)).playAll(); err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), source) {
			t.Errorf("got %v, want %q and the name", err, cause)
		}
	}
}

func TestMissingFFmpegSaysWhatToInstall(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, _, err := start(t, options(writeFile(t, "a.mp4"))).playAll(); err == nil || !strings.Contains(err.Error(), "apt install ffmpeg") {
		t.Errorf("got %v", err)
	}
}

func TestY4MRangeRateAndDamage(t *testing.T) {
	whole := y4m("F10:1 C420jpeg", 16, 235)
	r := start(t, replayOf(writeFile(t, "a.Y4M", whole, y4m("XCOLORRANGE=FULL", 16, 235), whole[:100])))
	levels, times, err := r.playAll()
	check(t, err)
	want := []time.Duration{0, 100 * time.Millisecond, 200 * time.Millisecond, 200*time.Millisecond + time.Second/30}
	if !slices.Equal(levels, []int{0, 255, 16, 235}) || !slices.Equal(times, want) || r.Status().Corrupt != 1 {
		t.Errorf("levels %v at %v, %+v", levels, times, r.Status())
	}
}

func TestMJPEGFileSkipsAndCountsBadFrames(t *testing.T) {
	good := func(level uint8) []byte { return encode(t, flat(level)) }
	cut := good(90)
	progressive, err := os.ReadFile("testdata/progressive.jpg")
	check(t, err)
	r := start(t, replayOf(writeFile(t, "a.mjpeg", good(50), cut[:len(cut)-20], good(100), progressive, good(150))))
	levels, times, err := r.playAll()
	check(t, err)
	if !slices.EqualFunc(levels, []int{50, 100, 120, 150}, near) || times[3] != 4*time.Second/30 || r.Status().Corrupt != 1 {
		t.Errorf("levels %v at %v, %+v", levels, times, r.Status())
	}
}

func TestFolderPlaysInNaturalOrderAtAnySize(t *testing.T) {
	dir := t.TempDir()
	var wide bytes.Buffer
	check(t, png.Encode(&wide, image.NewGray(image.Rect(0, 0, 200, 10))))
	for name, data := range map[string][]byte{
		"2.JPG": encode(t, flat(50)), "3.jpg": []byte("broken"), "10.png": wide.Bytes(), "notes.txt": nil,
	} {
		check(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	r := start(t, replayOf(dir))
	levels, _, err := r.playAll()
	check(t, err)
	if !slices.EqualFunc(levels, []int{50, 0}, near) || r.Status().Corrupt != 1 || !strings.Contains(r.log.String(), "3.jpg") {
		t.Errorf("levels %v, %+v, log %s", levels, r.Status(), &r.log)
	}
}

func TestSteadyFramesAllocateNothing(t *testing.T) {
	for _, name := range []string{"clip.mkv", "clip.y4m", "clip.mjpeg"} {
		o := replayOf(ffmpeg(t, name, "-f lavfi -i testsrc=s=64x48 -frames:v 60 -pix_fmt yuvj420p"))
		o.Rotate, o.MinFace = 90, 40
		if n := start(t, o).allocations(); n != 0 {
			t.Errorf("%s: %v allocations a frame", name, n)
		}
	}
}

// stdinReader prints the first pixel of each frame. After a black one it stops
// and restarts its Camera, as the privacy switch does.
func stdinReader() {
	o := options("-")
	o.Replay = len(os.Args) > 1
	camera, err := sensor.New(o, slog.New(slog.DiscardHandler))
	for err == nil {
		camera.Start()
		var frame *sensor.Frame
		if frame, err = camera.Next(context.Background()); err == nil {
			if frame.Image.Pix[0] == 0 {
				camera.Stop()
			}
			fmt.Println(frame.Image.Pix[0])
		}
	}
	fmt.Println(err)
}

func TestStandardInputReplay(t *testing.T) {
	installAs(t, "stdin-reader")
	for want, input := range map[string]io.Reader{
		"1\n2\n3\nEOF\n":         bytes.NewReader(y4m("F1:100 XCOLORRANGE=FULL", 1, 2, 3)),
		"not a YUV4MPEG2 stream": strings.NewReader("hello\n"),
		"nothing is piped":       nil,
	} {
		cmd := exec.CommandContext(t.Context(), "stdin-reader", "replay")
		cmd.Stdin = input
		if output, err := cmd.Output(); err != nil || !strings.Contains(string(output), want) {
			t.Errorf("got %q, %v; want %q", output, err, want)
		}
	}
}

func TestStandardInputKeepsItsPlaceAcrossAStop(t *testing.T) {
	installAs(t, "stdin-reader")
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, "stdin-reader")
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	check(t, errors.Join(inErr, outErr, cmd.Start()))
	lines := bufio.NewReader(out)

	stream := y4m("F30:1 XCOLORRANGE=FULL", 0, 7, 7)
	middleOfSecond := len(stream) / 2
	_, err := in.Write(stream[:middleOfSecond])
	check(t, err)
	if line, err := lines.ReadString('\n'); line != "0\n" {
		t.Fatalf("got %q, %v", line, err)
	}
	_, err = in.Write(stream[middleOfSecond:])
	check(t, errors.Join(err, in.Close()))
	if rest, _ := io.ReadAll(lines); !strings.HasSuffix(string(rest), "7\nEOF\n") {
		t.Errorf("after the stop: %q", rest)
	}
	check(t, cmd.Wait())
}
