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
	picture atomic.Pointer[video] // played in a loop, at 25 fps
	slow    atomic.Bool           // time stamps stand nearly still
	stop    func()
}

// video is H.264 frames, of which only the first is a key frame.
type video []h264.AnnexB

func flatVideo(t testing.TB, level uint8, size string, frames int) *video {
	data, err := os.ReadFile(ffmpeg(t, "flat.h264",
		fmt.Sprintf("-f lavfi -i color=0x%x:s=%s -frames:v %d -profile:v baseline", bytes.Repeat([]byte{level}, 3), size, frames)))
	check(t, err)
	var units h264.AnnexB
	check(t, units.Unmarshal(data))
	headers := len(units) - frames
	v := video{units[:headers+1]}
	for _, unit := range units[headers+1:] {
		v = append(v, h264.AnnexB{unit})
	}
	return &v
}

func serveRTSP(t testing.TB, address string, picture *video) *rtspCamera {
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
		for n, began := 1, time.Now(); !stopped.Load(); n++ {
			time.Sleep(40 * time.Millisecond)
			frames := *c.picture.Load()
			packets, _ := encoder.Encode(frames[n%len(frames)])
			stamp := uint32(time.Since(began).Milliseconds() * 90)
			if c.slow.Load() {
				stamp = uint32(n * 90)
			}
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
	camera := serveRTSP(t, "127.0.0.1:0", flatVideo(t, 200, "64x48", 1))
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
	camera := serveRTSP(t, "127.0.0.1:0", flatVideo(t, 50, "64x48", 1))
	o := logins(t, camera.url("/main"))["file"]
	o.FPS = 15
	r := start(t, o)
	r.frameOf(50)

	camera.stop()
	r.failure(sensor.ErrMissing, "cannot reach")
	camera = serveRTSP(t, camera.address, flatVideo(t, 100, "64x48", 40)) // joined between key frames
	r.frameOf(100)

	camera.picture.Store(flatVideo(t, 150, "96x64", 1))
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

func TestRTSPThatFallsBehindAdvisesTheSubstream(t *testing.T) {
	camera := serveRTSP(t, "127.0.0.1:0", flatVideo(t, 100, "64x48", 1))
	camera.slow.Store(true)
	r := start(t, logins(t, camera.url("/main"))["file"])
	r.until("the advice", func(sensor.Status) bool { return strings.Contains(r.log.String(), "use the camera's substream") })
}
