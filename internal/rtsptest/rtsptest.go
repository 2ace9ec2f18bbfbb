// Package rtsptest is an RTSP camera for tests and benchmarks. It serves H.264
// over TCP only.
package rtsptest

import (
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/gortsplib/v5/pkg/liberrors"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
)

// Paths that a Camera knows. Any other is not found.
const (
	StreamPath     = "/main"
	BadRequestPath = "/odd"
)

// Options describe a Camera.
type Options struct {
	Address        string // host and port to listen on; port 0 picks one
	User, Password string // no user: no login
	Interval       time.Duration
	// Frame returns the nth picture, as an H.264 access unit with start codes.
	Frame func(n int) []byte
	// Stamp returns the nth picture's time on the camera's clock. Nil: when it is sent.
	Stamp func(n int) time.Duration
}

// Camera is a running server.
type Camera struct {
	Address string
	// Stop drops all viewers. It may be called again.
	Stop func()
}

// URL returns the address of one of the Camera's paths.
func (c *Camera) URL(path string) string { return "rtsp://" + c.Address + path }

// Start returns once the Camera listens.
func Start(o Options) (*Camera, error) {
	c, h := &Camera{}, &handler{options: o, ready: make(chan struct{})}
	server := &gortsplib.Server{RTSPAddress: o.Address, Handler: h, WriteQueueSize: 4096}
	server.Listen = func(network, address string) (net.Listener, error) {
		listener, err := net.Listen(network, address)
		if err == nil {
			c.Address = listener.Addr().String()
		}
		return listener, err
	}
	if err := server.Start(); err != nil {
		return nil, err
	}
	codec := &format.H264{PayloadTyp: 96, PacketizationMode: 1}
	media := &description.Media{Type: description.MediaTypeVideo, Formats: []format.Format{codec}}
	h.stream = &gortsplib.ServerStream{Server: server, Desc: &description.Session{Medias: []*description.Media{media}}}
	encoder, err := codec.CreateEncoder()
	err = errors.Join(err, h.stream.Initialize())
	close(h.ready)
	if err != nil {
		server.Close()
		return nil, err
	}

	var sending sync.WaitGroup
	var stopped atomic.Bool
	sending.Go(func() {
		const clockRate = 90 // ticks a millisecond
		ticker := time.NewTicker(o.Interval)
		defer ticker.Stop()
		for n, began := 0, time.Now(); !stopped.Load(); n++ {
			var units h264.AnnexB
			if err := units.Unmarshal(o.Frame(n)); err != nil {
				panic(err) // the caller's mistake
			}
			packets, _ := encoder.Encode(units)
			stamp := time.Since(began)
			if o.Stamp != nil {
				stamp = o.Stamp(n)
			}
			for _, packet := range packets {
				packet.Timestamp = uint32(stamp.Milliseconds() * clockRate)
				_ = h.stream.WritePacketRTP(media, packet) // a viewer has left
			}
			<-ticker.C
		}
	})
	c.Stop = sync.OnceFunc(func() {
		stopped.Store(true)
		sending.Wait()
		h.stream.Close()
		server.Close()
	})
	return c, nil
}

type handler struct {
	options Options
	stream  *gortsplib.ServerStream
	ready   chan struct{} // the stream is set
}

func (h *handler) OnDescribe(ctx *gortsplib.ServerHandlerOnDescribeCtx) (*base.Response, *gortsplib.ServerStream, error) {
	switch {
	case h.options.User != "" && !ctx.Conn.VerifyCredentials(ctx.Request, h.options.User, h.options.Password):
		return &base.Response{StatusCode: base.StatusUnauthorized}, nil, liberrors.ErrServerAuth{}
	case ctx.Path == BadRequestPath:
		return &base.Response{StatusCode: base.StatusBadRequest}, nil, nil
	case ctx.Path != StreamPath:
		return &base.Response{StatusCode: base.StatusNotFound}, nil, nil
	}
	return h.OnSetup(nil)
}

func (h *handler) OnSetup(*gortsplib.ServerHandlerOnSetupCtx) (*base.Response, *gortsplib.ServerStream, error) {
	<-h.ready
	return &base.Response{StatusCode: base.StatusOK}, h.stream, nil
}

func (*handler) OnPlay(*gortsplib.ServerHandlerOnPlayCtx) (*base.Response, error) {
	return &base.Response{StatusCode: base.StatusOK}, nil
}
