package sensor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"snowface/sensor/internal/child"
)

// pipeSpeed is how much faster than its stated rate a pipe may play. A piped
// file must not rush past unseen, yet a live writer's backlog has to clear.
const pipeSpeed = 1.25

// inputStream is standard input. It cannot be reopened, so its state outlasts
// Sources and Cameras.
type inputStream struct {
	file   *os.File
	y4m    *y4mReader
	isFile bool
	epoch  time.Time
}

var standardInput = sync.OnceValues(func() (*inputStream, error) {
	stat, err := os.Stdin.Stat()
	if err != nil {
		return nil, err
	}
	if stat.Mode()&fs.ModeCharDevice != 0 {
		return nil, errors.New("nothing is piped to standard input: try `ffmpeg -re -i INPUT -f yuv4mpegpipe - | snowface run --source -`")
	}
	// Only a read that does not block can be interrupted.
	fd := uintptr(unix.Stdin)
	if err := unix.SetNonblock(int(fd), true); err != nil {
		return nil, err
	}
	child.WidenPipe(fd)
	file := os.NewFile(fd, "standard input")
	return &inputStream{file: file, y4m: newY4MReader(file), isFile: stat.Mode().IsRegular()}, nil
})

func openStdin(ctx context.Context, o Options) (Source, error) {
	stream, err := standardInput()
	if err != nil {
		return nil, finalError{err}
	}
	return stream.open(ctx, o), nil
}

type inputSource struct {
	*inputStream
	ctx         context.Context
	live        bool
	pacer       pacer
	unhook      func() bool
	interrupted chan struct{}
}

func (in *inputStream) open(ctx context.Context, o Options) Source {
	s := &inputSource{inputStream: in, ctx: ctx, live: !in.isFile && !o.Replay, interrupted: make(chan struct{})}
	_ = in.file.SetReadDeadline(time.Time{}) // a plain file has no deadlines, and needs none
	s.unhook = context.AfterFunc(ctx, func() {
		_ = in.file.SetReadDeadline(time.Now())
		close(s.interrupted)
	})
	return s
}

func (s *inputSource) Info() Info { return Info{Name: "standard input", Recorded: !s.live} }

func (s *inputSource) Read(p *Picture) error {
	switch err := s.y4m.Read(p); {
	case errors.Is(err, ErrCorrupt), errors.Is(err, os.ErrDeadlineExceeded):
		return err
	case err != nil:
		return finalError{fmt.Errorf("standard input: %w", err)}
	case !s.live:
		return nil
	}
	if s.epoch.IsZero() {
		s.epoch = time.Now()
	}
	return s.pacer.until(s.ctx, s.epoch.Add(time.Duration(float64(p.Position)/pipeSpeed)))
}

func (s *inputSource) Close() error {
	if !s.unhook() {
		<-s.interrupted // or the deadline could hit the next Source
	}
	return nil
}
