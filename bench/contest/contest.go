// Package contest puts Snowface and pigo behind one interface, and times them.
package contest

import (
	"image"
	"os"
	"runtime"
	"time"

	pigo "github.com/esimov/pigo/core"
	"golang.org/x/sys/unix"

	"snowface/model"
)

// Detector returns every candidate face in a frame. The result is valid until
// the next call.
type Detector func(frame *image.Gray) []model.Face

// Names are those of the detectors that [Lineup] returns.
var Names = []string{"pigo", "fast", "thorough"}

// Lineup returns pigo and both of Snowface's presets, each on one thread.
func Lineup(cascadePath string, network *model.Model, largest image.Point, minFace int) ([]Detector, error) {
	peer, err := Pigo(cascadePath, minFace)
	if err != nil {
		return nil, err
	}
	detectors := []Detector{peer}
	for _, preset := range []model.Preset{model.Fast, model.Thorough} {
		ours, err := model.NewDetector(network, model.Options{MaxWidth: largest.X, MaxHeight: largest.Y, MinFace: minFace, Preset: preset})
		if err != nil {
			return nil, err
		}
		detectors = append(detectors, Snowface(ours))
	}
	return detectors, nil
}

// Snowface panics on a frame that is too large, which is the benchmark's own mistake.
func Snowface(detector *model.Detector) Detector {
	return func(frame *image.Gray) []model.Face {
		faces, err := detector.Detect(frame)
		if err != nil {
			panic(err)
		}
		return faces
	}
}

// Pigo scans with a shift of 0.1 and a scale of 1.1, and clusters at the
// overlap that its README uses.
func Pigo(cascadePath string, minFace int) (Detector, error) {
	cascade, err := os.ReadFile(cascadePath)
	if err != nil {
		return nil, err
	}
	classifier, err := pigo.NewPigo().Unpack(cascade)
	if err != nil {
		return nil, err
	}
	var faces []model.Face
	return func(frame *image.Gray) []model.Face {
		size := frame.Rect.Size()
		found := classifier.RunCascade(pigo.CascadeParams{
			MinSize: minFace, MaxSize: min(size.X, size.Y), ShiftFactor: 0.1, ScaleFactor: 1.1,
			ImageParams: pigo.ImageParams{Pixels: frame.Pix, Rows: size.Y, Cols: size.X, Dim: frame.Stride},
		}, 0)
		faces = faces[:0]
		for _, d := range classifier.ClusterDetections(found, 0.2) {
			side := float64(d.Scale)
			faces = append(faces, model.Face{X: float64(d.Col) - side/2, Y: float64(d.Row) - side/2, W: side, H: side, Score: float64(d.Q)})
		}
		return faces
	}, nil
}

// CPUTime returns what work costs its own thread. That leaves out other
// programs, and the garbage collector's background work for those that allocate.
func CPUTime(work func()) time.Duration {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	start := readClock(unix.CLOCK_THREAD_CPUTIME_ID)
	work()
	return readClock(unix.CLOCK_THREAD_CPUTIME_ID) - start
}

// ProcessClock returns the CPU time so far of all the threads of a running process.
func ProcessClock(pid int) time.Duration {
	const scheduler = 2 // the id is made as clock_getcpuclockid(3) makes it
	return readClock(^int32(pid)<<3 | scheduler)
}

func readClock(id int32) time.Duration {
	var now unix.Timespec
	if err := unix.ClockGettime(id, &now); err != nil {
		panic(err)
	}
	return time.Duration(now.Nano())
}
