package sensor_test

import (
	"bytes"
	"fmt"
	"image"
	"net"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/gortsplib/v5/pkg/liberrors"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"

	"snowface/sensor"
)

// rtspCamera serves H.264 over TCP only, at /main, to admin.
type rtspCamera struct {
	address string
	stream  *gortsplib.ServerStream
	picture atomic.Pointer[h264.AnnexB] // a key frame, sent 25 times a second
	stop    func()
}

func keyFrame(t testing.TB, level uint8, size string) *h264.AnnexB {
	data, err := os.ReadFile(ffmpeg(t, "key.h264", fmt.Sprintf("-f lavfi -i color=0x%x:s=%s -frames:v 1 -profile:v baseline", bytes.Repeat([]byte{level}, 3), size)))
	check(t, err)
	var units h264.AnnexB
	check(t, units.Unmarshal(data))
	return &units
}

func serveRTSP(t testing.TB, address string, picture *h264.AnnexB) *rtspCamera {
	c := &rtspCamera{}
	c.picture.Store(picture)
	server := &gortsplib.Server{RTSPAddress: address}
	server.Listen = func(network, address string) (net.Listener, error) {
		listener, err := net.Listen(network, address)
		if err == nil {
			c.address = listener.Addr().String()
		}
		return listener, err
	}
	ready := make(chan struct{})
	server.Handler = &rtspHandler{c, ready}
	check(t, server.Start())
	codec := &format.H264{PayloadTyp: 96, PacketizationMode: 1}
	media := &description.Media{Type: description.MediaTypeVideo, Formats: []format.Format{codec}}
	c.stream = &gortsplib.ServerStream{Server: server, Desc: &description.Session{Medias: []*description.Media{media}}}
	check(t, c.stream.Initialize())
	close(ready)
	encoder, err := codec.CreateEncoder()
	check(t, err)

	var sending sync.WaitGroup
	var stopped atomic.Bool
	sending.Go(func() {
		for began := time.Now(); !stopped.Load(); time.Sleep(40 * time.Millisecond) {
			packets, _ := encoder.Encode(*c.picture.Load())
			stamp := uint32(time.Since(began).Milliseconds() * 90)
			for _, packet := range packets {
				packet.Timestamp = stamp
				_ = c.stream.WritePacketRTP(media, packet)
			}
		}
	})
	c.stop = sync.OnceFunc(func() {
		stopped.Store(true)
		sending.Wait()
		c.stream.Close()
		server.Close()
	})
	t.Cleanup(c.stop)
	return c
}

type rtspHandler struct {
	camera *rtspCamera
	ready  chan struct{}
}

func (h *rtspHandler) OnDescribe(ctx *gortsplib.ServerHandlerOnDescribeCtx) (*base.Response, *gortsplib.ServerStream, error) {
	switch {
	case !ctx.Conn.VerifyCredentials(ctx.Request, "admin", password):
		return &base.Response{StatusCode: base.StatusUnauthorized}, nil, liberrors.ErrServerAuth{}
	case ctx.Path == "/odd":
		return &base.Response{StatusCode: base.StatusBadRequest}, nil, nil
	case ctx.Path != "/main":
		return &base.Response{StatusCode: base.StatusNotFound}, nil, nil
	}
	return h.OnSetup(nil)
}

func (h *rtspHandler) OnSetup(*gortsplib.ServerHandlerOnSetupCtx) (*base.Response, *gortsplib.ServerStream, error) {
	<-h.ready
	return &base.Response{StatusCode: base.StatusOK}, h.camera.stream, nil
}

func (*rtspHandler) OnPlay(*gortsplib.ServerHandlerOnPlayCtx) (*base.Response, error) {
	return &base.Response{StatusCode: base.StatusOK}, nil
}

func (c *rtspCamera) url(path string) string { return "rtsp://" + c.address + path }

func TestRTSPLogins(t *testing.T) {
	camera := serveRTSP(t, "127.0.0.1:0", keyFrame(t, 200, "64x48"))
	for _, o := range logins(t, camera.url("/main")) {
		r := start(t, o)
		r.frameOf(200)
		r.checkNoSecret()
		r.Stop()
	}
	for _, c := range []struct {
		options sensor.Options
		cause   error
		advice  string
	}{
		{options(strings.Replace(camera.url("/main"), "://", "://admin:Zq7wrong@", 1)), sensor.ErrForbidden, "check the user name"},
		{logins(t, camera.url("/other"))["pasted"], sensor.ErrMissing, "check the path"},
		{logins(t, camera.url("/odd?token=Zq7"))["file"], nil, "400 Bad Request"}, // ffmpeg quotes the URL
	} {
		r := start(t, c.options)
		r.failure(c.cause, c.advice)
		r.checkNoSecret()
		r.Stop()
	}
}

func TestRTSPSurvivesTheServerFFmpegAndANewSize(t *testing.T) {
	camera := serveRTSP(t, "127.0.0.1:0", keyFrame(t, 50, "64x48"))
	o := logins(t, camera.url("/main"))["file"]
	o.FPS = 15
	r := start(t, o)
	r.frameOf(50)

	camera.stop()
	r.failure(sensor.ErrMissing, "cannot reach")
	camera = serveRTSP(t, camera.address, keyFrame(t, 100, "64x48"))
	r.frameOf(100)

	camera.picture.Store(keyFrame(t, 150, "96x64"))
	if size := r.frameOf(150).Size; size != image.Pt(96, 64) {
		t.Errorf("size %v after the change", size)
	}

	reopens := r.Status().Reopens
	pid, _ := onlyChild(t)
	check(t, syscall.Kill(pid, syscall.SIGKILL))
	r.until("a new ffmpeg", func(s sensor.Status) bool { return s.Reopens > reopens && s.Online })
	r.Stop()
	if left := children(t); len(left) > 0 {
		t.Errorf("children: %v", left)
	}
	r.checkNoSecret()
}
