package sensor_test

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/jpeg"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"snowface/sensor"
	"snowface/sensor/sensortest"
)

// patience bounds every wait. Only a failing test uses it up.
const patience = 90 * time.Second

func TestMain(m *testing.M) {
	switch filepath.Base(os.Args[0]) {
	case "rpicam-vid", "libcamera-vid":
		rpicamStandIn()
	case "stdin-reader":
		stdinReader()
	default:
		m.Run()
	}
}

// installAs puts the test program on PATH under a name that TestMain knows.
func installAs(t *testing.T, name string) string {
	t.Helper()
	self, err := os.Executable()
	check(t, err)
	dir := t.TempDir()
	check(t, os.Symlink(self, filepath.Join(dir, name)))
	t.Setenv("PATH", dir)
	return dir
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// rig is a started Camera with its log.
type rig struct {
	*sensor.Camera
	t   testing.TB
	ctx context.Context
	log logBuffer
}

type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// options has no rate cap, and no stall that a busy machine could cause.
func options(source string) sensor.Options {
	o := sensor.DefaultOptions()
	o.Source, o.FPS, o.Stall = source, 0, patience
	return o
}

func replayOf(source string) sensor.Options {
	o := options(source)
	o.Replay = true
	return o
}

func start(t testing.TB, o sensor.Options) *rig { return startWith(t, nil, o) }

func startWith(t testing.TB, open sensor.Opener, o sensor.Options) *rig {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	r := &rig{t: t, ctx: ctx}
	var err error
	if log := slog.New(slog.NewTextHandler(&r.log, nil)); open == nil {
		r.Camera, err = sensor.New(o, log)
	} else {
		r.Camera, err = sensor.NewWith(open, o, log)
	}
	check(t, err)
	r.Start()
	t.Cleanup(r.Stop)
	return r
}

func (r *rig) frame() *sensor.Frame {
	r.t.Helper()
	frame, err := r.Next(r.ctx)
	if err != nil {
		r.t.Fatalf("no frame: %v\nstatus: %+v\nlog: %s", err, r.Status(), &r.log)
	}
	return frame
}

// frameOf waits for a frame whose first pixel has about the given level.
func (r *rig) frameOf(level int) *sensor.Frame {
	r.t.Helper()
	for {
		if frame := r.frame(); near(int(frame.Image.Pix[0]), level) {
			return frame
		}
	}
}

// playAll returns each frame's first pixel and time since the first frame,
// and the final error unless that is io.EOF.
func (r *rig) playAll() (levels []int, times []time.Duration, err error) {
	var first time.Time
	for {
		frame, err := r.Next(r.ctx)
		if errors.Is(err, io.EOF) {
			return levels, times, nil
		}
		if err != nil {
			return levels, times, err
		}
		if first.IsZero() {
			first = frame.Time
		}
		levels, times = append(levels, int(frame.Image.Pix[0])), append(times, frame.Time.Sub(first))
	}
}

func (r *rig) until(what string, done func(sensor.Status) bool) sensor.Status {
	r.t.Helper()
	for {
		if status := r.Status(); done(status) {
			return status
		}
		if r.ctx.Err() != nil {
			r.t.Fatalf("never came: %s\nstatus: %+v\nlog: %s", what, r.Status(), &r.log)
		}
		time.Sleep(time.Millisecond)
	}
}

// failure waits for the Camera to be down, and checks the cause and the advice.
// A nil cause stands for any.
func (r *rig) failure(cause error, advice string) (text string) {
	r.t.Helper()
	return r.until("a failure with "+advice, func(s sensor.Status) bool {
		return !s.Online && s.Err != nil && (cause == nil || errors.Is(s.Err, cause)) && strings.Contains(s.Err.Error(), advice)
	}).Err.Error()
}

func near(got, want int) bool { return got >= want-2 && got <= want+2 }

func flat(level uint8) *image.Gray { return sensortest.Flat(64, 48, level) }

func encode(t testing.TB, img image.Image) []byte {
	var b bytes.Buffer
	check(t, jpeg.Encode(&b, img, &jpeg.Options{Quality: 90}))
	return b.Bytes()
}

func writeFile(t testing.TB, name string, parts ...[]byte) string {
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, bytes.Join(parts, nil), 0o600))
	return path
}

// ffmpeg makes a file, from arguments that are separated by spaces.
func ffmpeg(t testing.TB, name, arguments string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if output, err := exec.Command("ffmpeg", append(strings.Fields("-v error "+arguments), "file:"+path)...).CombinedOutput(); err != nil {
		t.Fatalf("ffmpeg: %v\n%s", err, output)
	}
	return path
}

// children returns the command lines of this process's children, zombies too.
func children(t testing.TB) map[string]string {
	stats, err := filepath.Glob("/proc/[0-9]*/stat")
	check(t, err)
	self, err := os.Readlink("/proc/self")
	check(t, err)
	found := map[string]string{}
	for _, path := range stats {
		stat, _ := os.ReadFile(path)
		if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) > 1 && fields[1] == self {
			line, _ := os.ReadFile(filepath.Join(filepath.Dir(path), "cmdline"))
			found[filepath.Base(filepath.Dir(path))] = strings.ReplaceAll(string(line), "\x00", " ")
		}
	}
	return found
}

func descriptors(t testing.TB) int {
	open, err := os.ReadDir("/proc/self/fd")
	check(t, err)
	return len(open)
}

// allocations returns the average for a frame, in all goroutines, once every
// buffer has been used.
func (r *rig) allocations() float64 {
	for range 10 {
		r.frame()
	}
	return testing.AllocsPerRun(40, func() {
		if _, err := r.Next(r.ctx); err != nil {
			r.t.Fatal(err)
		}
	})
}
