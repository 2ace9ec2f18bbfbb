package sensor_test

import (
	"context"
	"errors"
	"image"
	"log/slog"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"snowface/sensor"
	"snowface/sensor/sensortest"
)

// These tests run on synctest's clock, so their times are exact and cost nothing.

func plugged(t *testing.T, o sensor.Options) (*sensortest.Camera, *rig) {
	camera := sensortest.NewCamera()
	r := startWith(t, camera.Open, o)
	r.ctx = t.Context()
	return camera, r
}

// watch takes frames for a while, and returns the last one's Sight and their number.
func (r *rig) watch(d time.Duration) (last sensor.Sight, frames int) {
	ctx, cancel := context.WithTimeout(r.ctx, d)
	defer cancel()
	for ; ; frames++ {
		frame, err := r.Next(ctx)
		if err != nil {
			return last, frames
		}
		last = frame.Sight
	}
}

func TestOnlyTheNewestFrameWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		camera, r := plugged(t, options(""))
		camera.Send(flat(50), flat(60))
		camera.SendCorrupt()
		camera.Send(flat(70))
		time.Sleep(30 * time.Millisecond)
		level := r.frame().Image.Pix[0]
		again, err := r.Take()
		want := sensor.Status{Name: "test camera", Online: true, Frames: 1, Dropped: 2, Corrupt: 1, Age: 30 * time.Millisecond}
		if level != 70 || again != nil || err != nil || r.Status() != want {
			t.Errorf("level %d, then %v, %v; %+v", level, again, err, r.Status())
		}
	})
}

func TestAbsentCameraIsAwaitedQuietlyForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		camera, r := plugged(t, sensor.DefaultOptions())
		camera.Unplug()
		camera.Show(flat(100), time.Second/15)
		time.Sleep(3 * time.Hour)
		s := r.Status()
		if s.Online || !errors.Is(s.Err, sensor.ErrMissing) || s.Reopens > 3*3600+10 || strings.Count(r.log.String(), "\n") != 1 {
			t.Errorf("%+v, log %s", s, &r.log)
		}
		camera.Plug()
		back := time.Now()
		if r.frame(); time.Since(back) > time.Second || r.Status().Err != nil {
			t.Errorf("back after %v, %+v", time.Since(back), r.Status())
		}
	})
}

func TestFlappingCameraDoesNotFillTheLog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		camera, r := plugged(t, sensor.DefaultOptions())
		camera.Show(flat(100), time.Second)
		for range 100 {
			time.Sleep(15 * time.Second)
			camera.Unplug()
			camera.Plug()
		}
		if lines := strings.Count(r.log.String(), "\n"); camera.Opens() < 100 || lines != 3 {
			t.Errorf("%d opens, log %s", camera.Opens(), &r.log)
		}
	})
}

func TestStallReopensButASlowCameraDoesNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		camera, r := plugged(t, sensor.DefaultOptions())
		camera.Show(flat(100), 5*time.Second)
		if r.watch(40 * time.Second); camera.Opens() != 1 {
			t.Errorf("a frame every 5 s caused %d opens", camera.Opens())
		}
		camera.Show(flat(110), time.Second/15)
		r.watch(time.Second)
		camera.Stall()
		time.Sleep(3050 * time.Millisecond)
		if s := r.Status(); s.Online || !errors.Is(s.Err, sensor.ErrStalled) {
			t.Errorf("after 3 s of silence: %+v", s)
		}
		camera.Show(flat(120), time.Second/15)
		if r.frameOf(120); camera.Opens() != 2 {
			t.Errorf("%d opens", camera.Opens())
		}
	})
}

func TestStopClosesTheCameraAndDropsItsFrame(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		camera, r := plugged(t, options(""))
		camera.Send(flat(50))
		synctest.Wait()
		r.Stop()
		time.Sleep(time.Minute)
		if frame, _ := r.Take(); frame != nil || camera.IsOpen() || r.Status().Online {
			t.Errorf("frame %v, open %v, %+v", frame != nil, camera.IsOpen(), r.Status())
		}
		r.Start()
		r.Start()
		camera.Send(flat(60))
		if level := r.frame().Image.Pix[0]; level != 60 || camera.Opens() != 2 {
			t.Errorf("level %d, %d opens", level, camera.Opens())
		}
	})
}

func TestRateCap(t *testing.T) {
	for _, c := range []struct{ camera, limit, want float64 }{{30, 15, 15}, {25, 15, 15}, {15, 15, 15}, {10, 15, 10}, {60, 0.2, 0.2}, {30, 0, 30}} {
		synctest.Test(t, func(t *testing.T) {
			o := sensor.DefaultOptions()
			o.FPS = c.limit
			camera, r := plugged(t, o)
			camera.Show(flat(100), time.Duration(float64(time.Second)/c.camera))
			if _, frames := r.watch(20 * time.Second); math.Abs(float64(frames)-20*c.want) > 1 || r.Status().Dropped+r.Status().Reopens > 0 {
				t.Errorf("%+v: %d frames in 20 s, %+v", c, frames, r.Status())
			}
		})
	}
}

func TestBlindCamera(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		camera, r := plugged(t, sensor.DefaultOptions())
		for i, step := range []struct {
			level uint8
			time  time.Duration
			want  sensor.Sight
		}{
			{0, 200 * time.Millisecond, sensor.Dark}, // nothing was seen yet
			{26, time.Second, sensor.Dark},           // hysteresis
			{100, 200 * time.Millisecond, sensor.OK},
			{26, 2 * time.Second, sensor.OK},
			{255, 500 * time.Millisecond, sensor.OK}, // a flash
			{255, time.Second, sensor.WashedOut},
			{5, 2 * time.Minute, sensor.Dark},
			{100, 59 * time.Second, sensor.OK},
			{101, 200 * time.Millisecond, sensor.OK},
			{100, 59 * time.Second, sensor.OK},
			{100, 3 * time.Second, sensor.Frozen},
			{100, 2 * time.Minute, sensor.Frozen}, // though reopened
			{101, 200 * time.Millisecond, sensor.OK},
		} {
			camera.Show(flat(step.level), time.Second/10)
			if got, _ := r.watch(step.time); got != step.want || r.Status().Sight != got {
				t.Errorf("step %d: %v, want %v", i, got, step.want)
			}
		}
		if opens := camera.Opens(); opens < 2 || opens > 4 {
			t.Errorf("%d opens; want one a minute while frozen", opens)
		}
	})
}

func TestStillRecordingIsNotFrozen(t *testing.T) {
	r := startWith(t, sensortest.Recording(1, 100, func(int) *image.Gray { return flat(100) }), replayOf(""))
	if _, times, err := r.playAll(); err != nil || len(times) != 100 || times[99] != 99*time.Second || r.Status().Sight != sensor.OK {
		t.Errorf("%d frames, %v, %+v", len(times), err, r.Status())
	}
}

func TestRotationThenMirror(t *testing.T) {
	img := &image.Gray{Pix: []byte("abc.def."), Stride: 4, Rect: image.Rect(0, 0, 3, 2)}
	for rotate, want := range map[int][2]string{
		0: {"abcdef", "cbafed"}, 90: {"daebfc", "adbecf"}, 180: {"fedcba", "defabc"}, 270: {"cfbead", "fcebda"},
	} {
		for i, mirror := range []bool{false, true} {
			o := replayOf("")
			o.Rotate, o.Mirror = rotate, mirror
			f := startWith(t, sensortest.Recording(1, 1, func(int) *image.Gray { return img }), o).frame()
			if string(f.Image.Pix) != want[i] || f.Size != f.Image.Rect.Max || f.Size.X != 3-rotate/90%2 {
				t.Errorf("%d°, mirror %v: %q of %v, want %q", rotate, mirror, f.Image.Pix, f.Size, want[i])
			}
		}
	}
}

func TestJPEGShrinksAsFarAsTheSmallestFaceAllows(t *testing.T) {
	scales := map[int]int{0: 1, 39: 1, 40: 2, 79: 2, 80: 4, 160: 8, 1000: 8}
	o := replayOf(writeFile(t, "a.mjpeg", slices.Repeat(encode(t, flat(100)), len(scales))))
	o.Rotate = 270
	r := start(t, o)
	for minFace, want := range scales {
		r.SetMinFace(minFace)
		if f := r.frame(); f.Scale != want || f.Size != image.Pt(48, 64) || f.Image.Rect.Max != f.Size.Div(want) {
			t.Errorf("smallest face %d: scale %d, size %v, image %v", minFace, f.Scale, f.Size, f.Image.Rect)
		}
	}
}

func TestBadOptionsAreNamed(t *testing.T) {
	for want, spoil := range map[string]func(*sensor.Options){
		"rotation 45":       func(o *sensor.Options) { o.Rotate = 45 },
		"frame rate NaN":    func(o *sensor.Options) { o.FPS = math.NaN() },
		"16 megapixels":     func(o *sensor.Options) { o.Width, o.Height = 70_000, 70_000 },
		"sensor mode":       func(o *sensor.Options) { o.Mode = "1:2 -o /etc" },
		"source is empty":   func(o *sensor.Options) { o.Source = " " },
		"rpicam:1":          func(o *sensor.Options) { o.Source = "rpicam:left" },
		"must start with":   func(o *sensor.Options) { o.Source = "rtps://admin:Zq7@cam/" },
		"not a valid URL":   func(o *sensor.Options) { o.Source = "rtsp://admin:Zq7@cam:port/" },
		"needs a user name": func(o *sensor.Options) { o.Source, o.PasswordFile = "rtsp://cam/", "file" },
		"keep one":          func(o *sensor.Options) { o.Source, o.PasswordFile = "rtsp://admin:Zq7@cam/", "file" },
		"cannot replay":     func(o *sensor.Options) { o.Replay = true },
	} {
		o := sensor.DefaultOptions()
		spoil(&o)
		_, newErr := sensor.New(o, slog.Default())
		if err := o.Validate(); err == nil || newErr == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "Zq7") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAbsentAndWrongDevices(t *testing.T) {
	start(t, options("/dev/v4l/by-id/absent")).failure(sensor.ErrMissing, "check the cable")
	start(t, options("/dev/null")).failure(nil, "not a video device")
}
