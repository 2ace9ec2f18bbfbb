package sensor

import (
	"cmp"
	"context"
	"image"
	"io"
	"math"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"snowface/sensor/internal/child"
)

// module is a Pi camera, as `rpicam-vid --list-cameras` describes it.
type module struct {
	index  int
	sensor string
	modes  []sensorMode
}

type sensorMode struct {
	size image.Point
	fps  float64
	view image.Point // the part of the sensor that is read
}

var (
	moduleLine = regexp.MustCompile(`^(\d+) : (\S+) \[`)
	modeLine   = regexp.MustCompile(`([1-9]\d{0,4})x([1-9]\d{0,4}) \[([\d.]+) fps - \(\d+, \d+\)/([1-9]\d{0,4})x([1-9]\d{0,4}) crop\]`)
)

// listModules returns nothing if the program fails, since streaming will then
// tell why.
func listModules(ctx context.Context, program string) []module {
	ctx, cancel := context.WithTimeout(ctx, 8*time.Second)
	defer cancel()
	process, err := child.Start(ctx, exec.Command(program, "--list-cameras"))
	if err != nil {
		return nil
	}
	defer process.Close()
	text, _ := io.ReadAll(io.LimitReader(process.Output, 32<<10))
	return parseModules(string(text) + "\n" + process.Stderr()) // libcamera-vid lists them there
}

func parseModules(text string) []module {
	var modules []module
	for line := range strings.Lines(text) {
		if m := moduleLine.FindStringSubmatch(line); m != nil {
			modules = append(modules, module{index: number(m[1]), sensor: m[2]})
		} else if m := modeLine.FindStringSubmatch(line); m != nil && len(modules) > 0 {
			fps, _ := strconv.ParseFloat(m[3], 64)
			last := &modules[len(modules)-1]
			last.modes = append(last.modes, sensorMode{image.Pt(number(m[1]), number(m[2])), fps, image.Pt(number(m[4]), number(m[5]))})
		}
	}
	return modules
}

// number is for digits that a pattern has matched.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// fullView picks among the modes that read the whole sensor: one that is fast
// enough, then large enough, then small. Left alone, rpicam-vid would take the
// mode nearest in size, which is often a crop.
func fullView(modules []module, index int, size image.Point, fps float64) (sensorMode, bool) {
	i := slices.IndexFunc(modules, func(m module) bool { return m.index == index })
	if i < 0 || len(modules[i].modes) == 0 {
		return sensorMode{}, false
	}
	modes := modules[i].modes
	area := func(p image.Point) float64 { return float64(p.X) * float64(p.Y) }
	widest := slices.MaxFunc(modes, func(a, b sensorMode) int { return cmp.Compare(area(a.view), area(b.view)) })
	lost := func(m sensorMode) float64 { return max(0.97-area(m.view)/area(widest.view), 0) }
	return slices.MinFunc(modes, func(a, b sensorMode) int {
		return cmp.Or(
			cmp.Compare(lost(a), lost(b)),
			cmp.Compare(min(b.fps, fps), min(a.fps, fps)),
			cmp.Compare(min(b.size.X, size.X), min(a.size.X, size.X)),
			cmp.Compare(a.size.X, b.size.X))
	}), true
}

// uncropped gives a size the sensor's shape, because libcamera cuts off what
// does not fit the picture's.
func (m sensorMode) uncropped(size image.Point) image.Point {
	height := float64(size.X) * float64(m.view.Y) / float64(m.view.X)
	if math.Abs(height/float64(size.Y)-1) > 0.02 {
		size.Y = max(int(height), 2)
	}
	return size
}
