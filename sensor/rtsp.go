package sensor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"
)

// rtspSource is a network camera, decoded by ffmpeg.
type rtspSource struct {
	*ffmpeg
	address address
	lag     lagMeter
}

func openRTSP(ctx context.Context, a address, o Options) (Source, error) {
	a, err := a.withPassword()
	if err != nil {
		return nil, err
	}
	// Starting ffmpeg costs a Pi about a second, too much for every retry.
	port := cmp.Or(a.url.Port(), map[string]string{"rtsp": "554", "rtsps": "322"}[a.url.Scheme])
	probe, err := dial(ctx, "tcp", net.JoinHostPort(a.url.Hostname(), port))
	if err != nil {
		return nil, a.unreachable(err)
	}
	probe.Close()

	// Any user can read a program's arguments, so the URL goes in a play list.
	// Probing is cut short at both levels: it would hold back seconds of video.
	list := "ffconcat version 1.0\nfile '" + strings.ReplaceAll(a.withLogin(), "'", `'\''`) + "'\n" +
		"option rtsp_transport tcp\noption allowed_media_types video\noption analyzeduration 1\noption fpsprobesize 0\n"
	input := strings.Fields("-analyzeduration 1 -fpsprobesize 0" +
		" -thread_type slice" + // each frame thread would add a frame of delay
		" -protocol_whitelist pipe,fd,rtp,tcp,tls -f concat -safe 0 -auto_convert 0 -i pipe:0")
	decoder, err := startFFmpeg(ctx, input, strings.NewReader(list), o)
	if err != nil {
		return nil, err
	}
	return &rtspSource{ffmpeg: decoder, address: a}, nil
}

func (s *rtspSource) Info() Info { return Info{Name: s.address.shown, Capped: true} }

func (s *rtspSource) Read(p *Picture) error {
	shown := s.address.shown
	switch err := s.read(p); {
	case errors.Is(err, io.EOF):
		return fmt.Errorf("%s: the camera ended the stream", shown)
	case err != nil:
		return s.explain(err)
	case s.rebuilt:
		return fmt.Errorf("%s changed its resolution", shown)
	case s.lag.hopeless(p.Position, time.Now()):
		return fmt.Errorf("%s: this board or the network cannot keep up with %d×%d video, which is over %v late; use the camera's substream, at about 640×480",
			shown, p.Width, p.Height, tolerableLag)
	}
	return nil
}

func (s *rtspSource) explain(err error) error {
	a, said := s.address, s.complaints()
	pause := 2 * time.Second // ffmpeg failed to start, and may well do so again
	if s.y4m.frames > 0 {
		pause = 0
	}
	switch {
	case strings.Contains(said, "401 Unauthorized"), strings.Contains(said, "403 Forbidden"):
		return a.refused()
	case strings.Contains(said, "404 Not Found"):
		err = a.notFound()
	case strings.Contains(said, "453 Not Enough"), strings.Contains(said, "503 Service"):
		err = a.busy()
	default:
		err = fmt.Errorf("%s: %w%s", a.shown, err, lastWords(a.scrub(said)))
	}
	return costlyError{err, pause}
}

const (
	tolerableLag = 2 * time.Second
	lagPatience  = 5 * time.Second // a hiccup in the network clears sooner
)

// lagMeter finds a stream whose frames come ever later than their time stamps.
type lagMeter struct {
	lag       time.Duration
	position  time.Duration
	arrival   time.Time
	tolerable time.Time // when the lag last was
}

func (m *lagMeter) hopeless(position time.Duration, now time.Time) bool {
	if m.arrival.IsZero() || position <= m.position {
		m.lag = 0 // the camera's clock has just started, or is of no use
	} else {
		const drift = 50 // the camera's clock may be slow by one part in so many
		passed := now.Sub(m.arrival)
		m.lag = max(m.lag+passed-passed/drift-(position-m.position), 0)
	}
	m.position, m.arrival = position, now
	if m.lag <= tolerableLag {
		m.tolerable = now
	}
	return now.Sub(m.tolerable) > lagPatience
}
