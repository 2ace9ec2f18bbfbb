package sensor_test

import (
	"bytes"
	"fmt"
	"image"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"snowface/internal/rtsptest"
	"snowface/sensor"
)

// video is H.264 frames, of which only the first is a key frame.
type video [][]byte

func flatVideo(t testing.TB, level uint8, size string, frames int) *video {
	const delimiter = "\x00\x00\x00\x01\x09"
	data, err := os.ReadFile(ffmpeg(t, "flat.h264",
		fmt.Sprintf("-f lavfi -i color=0x%x:s=%s -frames:v %d -profile:v baseline -aud 1", bytes.Repeat([]byte{level}, 3), size, frames)))
	check(t, err)
	var v video
	for _, frame := range bytes.Split(data, []byte(delimiter))[1:] {
		v = append(v, frame[1:]) // past the delimiter's one byte of content
	}
	return &v
}

type rtspCamera struct {
	*rtsptest.Camera
	picture atomic.Pointer[video] // played in a loop at 25 fps, from its second frame
}

func serveRTSP(t testing.TB, o rtsptest.Options, picture *video) *rtspCamera {
	c := &rtspCamera{}
	c.picture.Store(picture)
	o.User, o.Password, o.Interval = "admin", password, 40*time.Millisecond
	o.Frame = func(n int) []byte {
		frames := *c.picture.Load()
		return frames[(n+1)%len(frames)]
	}
	var err error
	c.Camera, err = rtsptest.Start(o)
	check(t, err)
	t.Cleanup(c.Stop)
	return c
}

var anyPort = rtsptest.Options{Address: "127.0.0.1:0"}

func TestRTSPLogins(t *testing.T) {
	camera := serveRTSP(t, anyPort, flatVideo(t, 200, "64x48", 1))
	for _, o := range logins(t, camera.URL("/main")) {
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
		{options(strings.Replace(camera.URL("/main"), "://", "://admin:Zq7wrong@", 1)), sensor.ErrForbidden, "check the user name"},
		{logins(t, camera.URL("/other"))["pasted"], sensor.ErrMissing, "check the path"},
		{logins(t, camera.URL("/odd?token=Zq7"))["file"], nil, "400 Bad Request"}, // ffmpeg quotes the URL
	} {
		r := start(t, c.options)
		r.failure(c.cause, c.advice)
		r.checkNoSecret()
		r.Stop()
	}
}

func TestRTSPSurvivesTheServerFFmpegAndANewSize(t *testing.T) {
	camera := serveRTSP(t, anyPort, flatVideo(t, 50, "64x48", 1))
	o := logins(t, camera.URL("/main"))["file"]
	o.FPS = 15
	r := start(t, o)
	r.frameOf(50)

	camera.Stop()
	r.failure(sensor.ErrMissing, "cannot reach")
	camera = serveRTSP(t, rtsptest.Options{Address: camera.Address}, flatVideo(t, 100, "64x48", 40)) // joined between key frames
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
	crawling := anyPort
	crawling.Stamp = func(n int) time.Duration { return time.Duration(n) * time.Millisecond }
	camera := serveRTSP(t, crawling, flatVideo(t, 100, "64x48", 1))
	r := start(t, logins(t, camera.URL("/main"))["file"])
	r.until("the advice", func(sensor.Status) bool { return strings.Contains(r.log.String(), "use the camera's substream") })
}
