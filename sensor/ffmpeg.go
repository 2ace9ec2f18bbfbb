package sensor

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"snowface/sensor/internal/child"
)

// ffmpeg decodes video into luma, with a time stamp for each frame.
type ffmpeg struct {
	process *child.Process
	y4m     *y4mReader
	stamps  *bufio.Reader
	// rebuilt says that the last frame's size or format differs from that of
	// the one before. ffmpeg scales it to the first size.
	rebuilt bool
}

// startFFmpeg takes the arguments that name the input.
func startFFmpeg(ctx context.Context, input []string, stdin io.Reader, o Options) (*ffmpeg, error) {
	filters := []string{"settb=AVTB"}
	if o.interval() > 0 {
		// The first frame of each interval. Unlike the fps filter, this holds
		// no frame back and repeats none.
		filters = append(filters, fmt.Sprintf("select='not(eq(floor((t-start_t)*%g+0.2),floor((prev_selected_t-start_t)*%[1]g+0.2)))'", o.FPS))
	}
	filters = append(filters,
		// Taking the plane costs a twentieth of a conversion to grey.
		"format=yuv420p|yuvj420p|yuv422p|yuvj422p|yuv444p|yuvj444p", "extractplanes=y",
		// YUV4MPEG2 has no time stamps, so they come through a second pipe.
		"metadata=add:key=k:value=1", `metadata=print:key=k:direct=1:file='pipe\:3'`)
	cmd := exec.Command("ffmpeg", slices.Concat(
		strings.Fields("-nostdin -loglevel error -filter_threads 1"), input,
		strings.Fields("-map 0:V:0 -fps_mode passthrough -enc_time_base -1 -flush_packets 1 -f yuv4mpegpipe"),
		[]string{"-vf", strings.Join(filters, ","), "pipe:1"})...)
	cmd.Stdin = stdin
	process, err := child.Start(ctx, cmd)
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("RTSP and video files need ffmpeg: sudo apt install ffmpeg")
	}
	if err != nil {
		return nil, err
	}
	f := &ffmpeg{process: process, y4m: newY4MReader(process.Output), stamps: bufio.NewReader(process.Side)}
	f.y4m.monoLimited = true
	return f, nil
}

// read returns io.EOF if ffmpeg has ended with success.
func (f *ffmpeg) read(p *Picture) error {
	err := f.y4m.Read(p)
	if err == nil {
		err = f.stamp(p)
	}
	if !errors.Is(err, io.EOF) && !errors.Is(err, errNotY4M) {
		return err
	}
	if err := f.process.Exit(); err != nil {
		return fmt.Errorf("ffmpeg: %w", err)
	}
	return io.EOF
}

// stamp reads a line such as "frame:2    pts:200000  pts_time:0.2", in which
// pts counts microseconds, and passes over the line that follows it.
func (f *ffmpeg) stamp(p *Picture) error {
	for {
		line, err := f.stamps.ReadSlice('\n')
		if err != nil {
			return err
		}
		_, rest, found := bytes.Cut(line, []byte(" pts:"))
		if !found {
			continue
		}
		f.rebuilt = f.y4m.frames > 1 && bytes.HasPrefix(line, []byte("frame:0 "))
		if digits, _, _ := bytes.Cut(rest, []byte(" ")); string(digits) != "NOPTS" {
			microseconds, err := strconv.ParseInt(string(digits), 10, 64)
			p.Position = time.Duration(microseconds) * time.Microsecond
			return err
		}
		return nil
	}
}

// Addresses in ffmpeg's messages would make each failure look new to the log.
var ffmpegContext = regexp.MustCompile(`\[[^]]* @ (0x)?[0-9a-f]+\] `)

func (f *ffmpeg) complaints() string {
	return ffmpegContext.ReplaceAllString(f.process.Stderr(), "")
}

func (f *ffmpeg) Close() error { return f.process.Close() }

// lastWords makes the end of a program's messages fit to follow an error.
func lastWords(stderr string) string {
	lines := strings.FieldsFunc(strings.TrimSpace(stderr), func(r rune) bool { return r == '\n' || r == '\r' })
	if len(lines) == 0 {
		return ""
	}
	return fmt.Sprintf(": %.400s", strings.Join(lines[max(len(lines)-2, 0):], "; "))
}

// videoSource plays a video file.
type videoSource struct {
	*ffmpeg
	path     string
	position time.Duration
}

func openVideoFile(ctx context.Context, path string, o Options) (Source, error) {
	// With "file:", no name is taken for an option or a protocol. Each decoding
	// thread holds frames of its own. ffmpeg counts its padding as pixels.
	decoder, err := startFFmpeg(ctx, []string{"-threads", "2", "-max_pixels", strconv.Itoa(MaxPixels + MaxPixels/20), "-i", "file:" + path}, nil, o)
	if err != nil {
		return nil, err
	}
	return &videoSource{ffmpeg: decoder, path: path}, nil
}

func (s *videoSource) Info() Info { return Info{Name: s.path, Recorded: true, Capped: true} }

func (s *videoSource) Read(p *Picture) error {
	switch err := s.read(p); {
	case err == nil:
		s.position = max(s.position, p.Position) // time never runs backwards
		p.Position = s.position
		return nil
	case errors.Is(err, io.EOF):
		return err
	case strings.Contains(s.complaints(), "exceeds specified max pixel count"):
		return fmt.Errorf("cannot play %s: %w: over %d megapixels", s.path, ErrTooLarge, MaxPixels/1_000_000)
	default:
		return fmt.Errorf("cannot play %s: %w%s", s.path, err, lastWords(s.complaints()))
	}
}
