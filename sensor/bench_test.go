package sensor_test

import (
	"context"
	"fmt"
	"image"
	"testing"
	"time"

	"snowface/internal/rtsptest"
	"snowface/internal/scene"
	"snowface/sensor"
)

// endless is a recording that costs nothing to read, after its first frames.
type endless struct {
	img     *image.Gray
	limited bool
}

func (endless) Info() sensor.Info { return sensor.Info{Recorded: true} }
func (endless) Close() error      { return nil }

func (e endless) Read(p *sensor.Picture) error {
	if p.Data == nil {
		p.SetGray(e.img)
	}
	p.Limited = e.limited
	return nil
}

// BenchmarkRawFrame times all that a Camera adds between a Source and its taker.
func BenchmarkRawFrame(b *testing.B) {
	for _, size := range []image.Point{{640, 480}, {1920, 1080}} {
		for _, c := range []struct {
			limited bool
			rotate  int
		}{{false, 0}, {true, 0}, {false, 180}, {false, 90}} {
			b.Run(fmt.Sprintf("%dx%d/limited=%v/rotate=%d", size.X, size.Y, c.limited, c.rotate), func(b *testing.B) {
				o := replayOf("")
				o.Rotate = c.rotate
				source := endless{scene.Room(size.X, size.Y), c.limited}
				r := startWith(b, func(context.Context) (sensor.Source, error) { return source, nil }, o)
				for b.ReportAllocs(); b.Loop(); {
					r.frame()
				}
			})
		}
	}
}

// BenchmarkRecovery reports the longest wait for a frame after a server's
// return. The server is away until the back-off has reached its cap, and comes
// back just after an attempt. The RTSP stream has a key frame every 1.8 s.
func BenchmarkRecovery(b *testing.B) {
	jpeg, key := encode(b, flat(100)), flatVideo(b, 100, "640x480", 45)
	for scheme, serve := range map[string]func(address string) (bound string, stop func()){
		"http": func(address string) (string, func()) {
			server := serveAt(b, address, streamOf(multipart, tidyPart, jpeg))
			return server.Listener.Addr().String(), func() { kill(server) }
		},
		"rtsp": func(address string) (string, func()) {
			camera := serveRTSP(b, rtsptest.Options{Address: address}, key)
			return camera.Address, camera.Stop
		},
	} {
		b.Run(scheme, func(b *testing.B) {
			address, stop := serve("127.0.0.1:0")
			r := start(b, logins(b, scheme+"://"+address+"/main")["file"])
			r.frame()
			var longest time.Duration
			for b.Loop() {
				attempts := r.Status().Reopens + 6
				stop()
				r.until("the longest back-off", func(s sensor.Status) bool { return s.Reopens >= attempts })
				time.Sleep(50 * time.Millisecond)
				_, stop = serve(address)
				back := time.Now()
				r.until("frames", func(s sensor.Status) bool { return s.Online })
				longest = max(longest, time.Since(back))
			}
			b.ReportMetric(longest.Seconds(), "s-to-recover")
		})
	}
}

// BenchmarkRTSPDelay reports the time from a change of picture at the server,
// which sends a frame every 40 ms, to the frame that shows it.
func BenchmarkRTSPDelay(b *testing.B) {
	dark, bright := flatVideo(b, 50, "640x480", 1), flatVideo(b, 200, "640x480", 1)
	camera := serveRTSP(b, anyPort, dark)
	r := start(b, logins(b, camera.URL("/main"))["file"])
	r.frameOf(50)
	for b.Loop() {
		camera.picture.Store(bright)
		r.frameOf(200)
		camera.picture.Store(dark)
		r.frameOf(50)
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(2*b.N), "ms-to-show")
}
