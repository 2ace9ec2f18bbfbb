package sensor

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"snowface/sensor/internal/child"
)

// Rows are padded to a multiple of these.
const (
	rowAlignPi4 = 64
	rowAlignPi5 = 128
)

// rpicamSource reads raw YUV 4:2:0 from rpicam-vid.
type rpicamSource struct {
	name    string
	process *child.Process
	in      *bufio.Reader
	size    image.Point
	stride  int
	chroma  int // bytes left of the last frame
}

func rpicamProgram() (string, error) {
	for _, name := range []string{"rpicam-vid", "libcamera-vid"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("a Pi camera module needs rpicam-vid: sudo apt install rpicam-apps")
}

func openRpicam(ctx context.Context, index int, o Options) (Source, error) {
	program, err := rpicamProgram()
	if err != nil {
		return nil, err
	}
	size, mode := image.Pt(o.Width, o.Height), strings.ReplaceAll(strings.ToUpper(o.Mode), "X", ":")
	if mode == "" {
		if full, ok := fullView(listModules(ctx, program), index, size, o.rpicamRate()); ok {
			mode, size = fmt.Sprintf("%d:%d", full.size.X, full.size.Y), full.uncropped(size)
		}
	}
	size = unpadded(size)
	if err := checkSize(size.X, size.Y); err != nil {
		return nil, err
	}
	process, err := child.Start(ctx, exec.Command(program, o.rpicamArguments(index, size, mode)...))
	if err != nil {
		return nil, err
	}
	s := &rpicamSource{
		name: "rpicam:" + strconv.Itoa(index), process: process,
		in: bufio.NewReaderSize(process.Output, 32<<10), size: size, stride: size.X,
	}
	if err := s.awaitLayout(); err != nil {
		process.Close()
		return nil, costlyError{err, 4 * time.Second} // each attempt loads libcamera twice
	}
	return s, nil
}

func (o Options) rpicamRate() float64 {
	if o.FPS == 0 {
		return defaultFPS
	}
	return o.FPS
}

// unpadded enlarges a size until no Pi pads its rows, keeping its shape.
func unpadded(size image.Point) image.Point {
	width := roundUp(size.X, rowAlignPi5)
	return image.Pt(width, roundUp(int(int64(size.Y)*int64(width)/int64(size.X)), 2))
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

func (o Options) rpicamArguments(index int, size image.Point, mode string) []string {
	text := fmt.Sprintf("-t 0 -n --codec yuv420 --width %d --height %d --framerate %g --flush", size.X, size.Y, o.rpicamRate())
	if index > 0 {
		text += fmt.Sprint(" --camera ", index)
	}
	if mode != "" {
		text += " --mode " + mode
	}
	if o.orientation().FlipX {
		text += " --hflip"
	}
	if o.orientation().FlipY {
		text += " --vflip"
	}
	return strings.Fields(text + " -o -")
}

var grantedSize = regexp.MustCompile(`configuring streams: \(0\) (\d{1,5})x(\d{1,5})-YUV420`)

// awaitLayout waits for the first frame. Frames have no header, but by then
// libcamera has logged the size that it granted.
func (s *rpicamSource) awaitLayout() error {
	if _, err := s.in.Peek(1); err != nil {
		return s.explain(err)
	}
	said := s.process.Stderr()
	if granted := grantedSize.FindStringSubmatch(said); granted != nil {
		s.size = image.Pt(number(granted[1]), number(granted[2]))
		s.stride = roundUp(s.size.X, rowAlignPi4)
		if strings.Contains(said, "pisp.cpp") {
			s.stride = roundUp(s.size.X, rowAlignPi5)
		}
	}
	return checkSize(s.size.X, s.size.Y)
}

func (s *rpicamSource) Info() Info {
	return Info{Name: fmt.Sprintf("%s %d×%d", s.name, s.size.X, s.size.Y), Capped: true, Flipped: true}
}

func (s *rpicamSource) Read(p *Picture) error {
	if _, err := s.in.Discard(s.chroma); err != nil {
		return s.explain(err)
	}
	p.setLuma(s.size.X, s.size.Y, s.stride)
	if _, err := io.ReadFull(s.in, p.Data); err != nil {
		return s.explain(err)
	}
	s.chroma = len(p.Data) / 2
	return nil
}

// libcamera starts its lines with the time and a thread number.
var libcameraContext = regexp.MustCompile(`\[\d+:[\d:.]+\] \[\d+\] +|\x1b\[[\d;]*m|(?m)^#\d+ .*$`)

func (s *rpicamSource) explain(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		if err = s.process.Exit(); err == nil {
			err = errors.New("ended")
		}
	}
	said := libcameraContext.ReplaceAllString(s.process.Stderr(), "")
	switch {
	case strings.Contains(said, "Permission denied"), strings.Contains(said, "Operation not permitted"):
		err = explainDevice(s.name, fs.ErrPermission)
	case strings.Contains(said, "no cameras available"), strings.Contains(said, "selected camera is not available"):
		err = fmt.Errorf("%w: libcamera sees no %s; check the ribbon cable with the power off, then try `rpicam-vid --list-cameras`", ErrMissing, s.name)
	case strings.Contains(said, "failed to acquire camera"), strings.Contains(said, "resource busy"):
		err = fmt.Errorf("%w: another program is using %s; find it with `sudo fuser -v /dev/media*` and stop it", ErrBusy, s.name)
	default:
		err = fmt.Errorf("%s: rpicam-vid: %w%s", s.name, err, lastWords(said))
	}
	return err
}

func (s *rpicamSource) Close() error { return s.process.Close() }
