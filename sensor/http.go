package sensor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// httpSource reads an MJPEG stream, or asks again and again for a snapshot.
type httpSource struct {
	ctx      context.Context
	address  address
	client   *http.Client
	interval time.Duration
	pacer    pacer
	splitter jpegSplitter

	body        io.ReadCloser
	contentType string
	asked       time.Time
	parts       int // found in this body
	answers     int
}

func openHTTP(ctx context.Context, a address, o Options) (Source, error) {
	a, err := a.withPassword()
	if err != nil {
		return nil, err
	}
	s := &httpSource{ctx: ctx, address: a, client: newClient(a), interval: o.interval(), splitter: newJPEGSplitter(nil)}
	if err := s.get(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *httpSource) get() error {
	a := s.address
	request, err := http.NewRequestWithContext(s.ctx, http.MethodGet, a.url.String(), nil)
	if err != nil {
		return s.explain(err)
	}
	s.asked = time.Now()
	response, err := s.client.Do(request) //nolint:bodyclose // Read and Close do
	if err != nil {
		return s.explain(err)
	}
	s.body, s.contentType, s.parts = response.Body, strings.ToLower(response.Header.Get("Content-Type")), 0
	s.answers++
	s.splitter.in.Reset(s.body)
	switch code := response.StatusCode; {
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		return a.refused()
	case code == http.StatusNotFound:
		return a.notFound()
	case code == http.StatusServiceUnavailable, code == http.StatusTooManyRequests:
		return a.busy()
	case code != http.StatusOK:
		return fmt.Errorf("%s answers %d %s", a.shown, code, http.StatusText(code))
	case response.ContentLength > MaxBytes && strings.HasPrefix(s.contentType, "image/"):
		return s.explain(errTooManyBytes)
	}
	return nil
}

func (s *httpSource) Info() Info { return Info{Name: s.address.shown} }

func (s *httpSource) Read(p *Picture) error {
	for {
		err := s.splitter.Read(p)
		switch {
		case err == nil, errors.Is(err, ErrCorrupt):
			s.parts++
			return err
		case !errors.Is(err, io.EOF):
			return s.explain(err)
		case strings.HasPrefix(s.contentType, "multipart/"):
			return s.explain(io.ErrUnexpectedEOF)
		case s.parts == 0 && s.answers == 1:
			return fmt.Errorf("%s sends %.40q and no JPEG; give the address of the camera's MJPEG stream or snapshot, not of its page",
				s.address.shown, s.address.scrub(s.contentType))
		case s.parts == 0:
			s.parts++
			return errNotAFrame
		}
		s.body.Close()
		if err := s.pacer.until(s.ctx, s.asked.Add(s.interval)); err != nil {
			return err
		}
		if err := s.get(); err != nil {
			return err
		}
	}
}

// explain keeps the URL, and so its secrets, out of an error.
func (s *httpSource) explain(err error) error {
	a := s.address
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		if op.Op == "dial" {
			return a.unreachable(err)
		}
		err = op.Err // without the port number, which differs every time
	}
	switch {
	case errors.Is(err, ErrTooLarge):
		return fmt.Errorf("%s: %w", a.shown, err)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("%s: the camera closed the connection", a.shown)
	}
	return fmt.Errorf("%s: %s%s", a.shown, a.scrub(err.Error()), certificateAdvice(err))
}

func (s *httpSource) Close() error {
	if s.body != nil {
		s.body.Close()
	}
	s.client.CloseIdleConnections()
	return nil
}
