//go:build soak

package soak

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"snowface/internal/scene"
)

const (
	// Frames are small, so that a million take minutes.
	width, height = 256, 160
	// Four people come and go twice a second, which makes some 16 events a second.
	halfCycle = 250 * time.Millisecond
	// noises is the number of copies of a picture that differ in sensor noise.
	noises = 8
)

// film holds a room, empty and then full, in several copies each.
type film[T []byte | *image.Gray] [2][noises]T

func newFilm(width, height int) (f film[*image.Gray]) {
	for people := range f {
		for n := range noises {
			frame := scene.Room(width, height)
			for i := range 4 * people {
				sway := n % 4 // or they would be taken for portraits after five minutes
				scene.Person(frame, scene.Astronaut(), float64(width*(2*i+1)/8), float64(height/2+sway), float64(width)/6)
			}
			scene.Noise(frame, 2, uint64(n))
			f[people][n] = frame
		}
	}
	return f
}

func (f *film[T]) frame(number int) T {
	return f[time.Now().UnixMilli()/halfCycle.Milliseconds()%2][number%noises]
}

// rpicamVid stands in for that program. The daemon leaves the rate to it, so
// FLOOD_FPS can push frames far faster than a configuration may ask for.
func rpicamVid() {
	if slices.Contains(os.Args, "--list-cameras") {
		return
	}
	argument := func(name string) int {
		n, _ := strconv.Atoi(os.Args[slices.Index(os.Args, name)+1])
		return n
	}
	fps, err := strconv.Atoi(os.Getenv("FLOOD_FPS"))
	if err != nil {
		fps = argument("--framerate")
	}
	f := newFilm(argument("--width"), argument("--height"))
	chroma := make([]byte, len(f[0][0].Pix)/2)
	for n := 0; ; n++ {
		for _, plane := range [][]byte{f.frame(n).Pix, chroma} {
			if _, err := os.Stdout.Write(plane); err != nil {
				return
			}
		}
		pause(time.Second / time.Duration(fps))
	}
}

// networkCamera serves MJPEG on loopback.
type networkCamera struct {
	url     string
	stalled atomic.Bool // connections stay open and silent
}

func newNetworkCamera(t testing.TB, width, height, fps int) *networkCamera {
	var jpegs film[[]byte]
	for people, frames := range newFilm(width, height) {
		for n, frame := range frames {
			var file bytes.Buffer
			must(t, jpeg.Encode(&file, frame, nil))
			jpegs[people][n] = file.Bytes()
		}
	}
	camera := new(networkCamera)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "multipart/x-mixed-replace; boundary=frame")
		for n := 0; r.Context().Err() == nil; n++ {
			if frame := jpegs.frame(n); !camera.stalled.Load() {
				fmt.Fprintf(w, "--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n", len(frame), frame)
				w.(http.Flusher).Flush()
			}
			time.Sleep(time.Second / time.Duration(fps))
		}
	}))
	t.Cleanup(server.Close)
	camera.url = server.URL + "/stream"
	return camera
}

// newClip writes one cycle as a video file, which the daemon reads through ffmpeg.
func newClip(t testing.TB) string {
	var raw bytes.Buffer
	for _, frames := range newFilm(width, height) {
		for _, frame := range frames {
			raw.Write(frame.Pix)
		}
	}
	path := filepath.Join(t.TempDir(), "clip.mp4")
	ffmpeg := exec.Command("ffmpeg", "-v", "error", "-f", "rawvideo", "-pix_fmt", "gray", "-s", fmt.Sprint(width, "x", height),
		"-r", "30", "-i", "-", "-pix_fmt", "yuv420p", path)
	ffmpeg.Stdin, ffmpeg.Stderr = &raw, os.Stderr
	must(t, ffmpeg.Run())
	return path
}

// pause is a sleep that can be shorter than the millisecond to which Go's timers round.
func pause(d time.Duration) {
	_ = syscall.Nanosleep(new(syscall.NsecToTimespec(d.Nanoseconds())), nil) // waking early does no harm
}
