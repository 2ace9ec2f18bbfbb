package sensor

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
)

const y4mMagic = "YUV4MPEG2"

var errNotY4M = errors.New("not a YUV4MPEG2 stream: convert it with `ffmpeg -i INPUT -pix_fmt yuv420p -f yuv4mpegpipe -`")

// y4mReader reads the luma of a YUV4MPEG2 stream. A read that is interrupted
// loses its frame, but not its place in the stream.
type y4mReader struct {
	in *bufio.Reader
	// monoLimited is the range of a grey stream that states none.
	monoLimited bool

	header y4mHeader
	start  time.Duration // the position of the header
	frames int64         // since the header
	unread int           // of the last frame
}

type y4mHeader struct {
	width, height int
	chromaBytes   int
	fps           float64
	limited       bool
}

func newY4MReader(r io.Reader) *y4mReader {
	return &y4mReader{in: bufio.NewReaderSize(r, 32<<10)}
}

func (r *y4mReader) Read(p *Picture) error {
	// Chroma is passed over only now, so that it never delays its own frame.
	n, err := r.in.Discard(r.unread)
	if r.unread -= n; err != nil {
		return err
	}
	if err := r.nextFrame(); err != nil {
		return err
	}
	h := &r.header
	p.setLuma(h.width, h.height, h.width)
	p.Limited, p.Position = h.limited, r.position()
	r.frames++
	n, err = io.ReadFull(r.in, p.Data)
	r.unread = len(p.Data) - n + h.chromaBytes
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return corrupt(errors.New("the last frame is cut short"))
	}
	return err
}

func (r *y4mReader) position() time.Duration {
	if r.frames == 0 {
		return r.start
	}
	return r.start + time.Duration(float64(r.frames)*float64(time.Second)/r.header.fps)
}

// nextFrame reads up to the pixels. A restarted writer sends a new header,
// perhaps with another size.
func (r *y4mReader) nextFrame() error {
	for {
		line, err := r.line()
		switch {
		case err != nil:
			return err
		case bytes.HasPrefix(line, []byte("FRAME")) && r.header.width > 0:
			return nil
		case bytes.HasPrefix(line, []byte(y4mMagic)):
			r.start, r.frames = r.position(), 0
			if r.header, err = parseY4MHeader(string(line), r.monoLimited); err != nil {
				return err
			}
		default:
			return r.malformed()
		}
	}
}

func (r *y4mReader) malformed() error {
	if r.header.width == 0 {
		return errNotY4M
	}
	return fmt.Errorf("the YUV4MPEG2 stream is damaged after frame %d: its frames are not of the size in its header", r.frames)
}

// line consumes nothing until it has a whole line.
func (r *y4mReader) line() ([]byte, error) {
	const longest = 1024
	for n := 1; n <= longest; n++ {
		line, err := r.in.Peek(n)
		if errors.Is(err, io.EOF) && r.header.width == 0 {
			return nil, errNotY4M
		}
		if err != nil {
			return nil, err
		}
		if line[n-1] == '\n' {
			_, err = r.in.Discard(n)
			return line, err
		}
	}
	return nil, r.malformed()
}

func parseY4MHeader(line string, monoLimited bool) (y4mHeader, error) {
	h := y4mHeader{fps: defaultFPS}
	chroma, levels := "420", ""
	for field := range strings.FieldsSeq(strings.TrimPrefix(line, y4mMagic)) {
		switch value := field[1:]; field[0] {
		case 'W':
			h.width, _ = strconv.Atoi(value)
		case 'H':
			h.height, _ = strconv.Atoi(value)
		case 'C':
			chroma = value
		case 'F':
			var frames, seconds uint32
			if _, err := fmt.Sscanf(value, "%d:%d", &frames, &seconds); err == nil && frames > 0 && seconds > 0 {
				h.fps = max(float64(frames)/float64(seconds), 0.001)
			}
		case 'X':
			if stated, ok := strings.CutPrefix(value, "COLORRANGE="); ok {
				levels = stated
			}
		}
	}
	if err := checkSize(h.width, h.height); err != nil {
		return y4mHeader{}, fmt.Errorf("YUV4MPEG2 header: %w", err)
	}
	h.limited = levels == "LIMITED" || levels == "" && (chroma != "mono" || monoLimited)
	switch chroma {
	case "mono":
	case "420", "420jpeg", "420mpeg2", "420paldv":
		h.chromaBytes = 2 * ((h.width + 1) / 2) * ((h.height + 1) / 2)
	case "411":
		h.chromaBytes = 2 * ((h.width + 3) / 4) * h.height
	case "422":
		h.chromaBytes = 2 * ((h.width + 1) / 2) * h.height
	case "444":
		h.chromaBytes = 2 * h.width * h.height
	case "444alpha":
		h.chromaBytes = 3 * h.width * h.height
	default:
		return y4mHeader{}, fmt.Errorf("YUV4MPEG2 colour format %q is not 8-bit YUV or grey: give ffmpeg -pix_fmt yuv420p", chroma)
	}
	return h, nil
}
