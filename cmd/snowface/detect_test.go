package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"snowface/internal/scene"
	"snowface/model"
)

// parseDetect takes the flags and their defaults from the real command line.
func parseDetect(t *testing.T, args ...string) detectCommand {
	t.Helper()
	parsed, err := newParser().Parse(append([]string{"detect"}, args...))
	if err != nil {
		t.Fatal(err)
	}
	return parsed.Selected().Target.Interface().(detectCommand)
}

type detectRun struct {
	stdout, stderr string
	err            error
}

func runDetect(t *testing.T, stdin []byte, args ...string) detectRun {
	t.Helper()
	var stdout, stderr strings.Builder
	err := parseDetect(t, args...).detect(t.Context(), bytes.NewReader(stdin), &stdout, &stderr)
	return detectRun{stdout.String(), stderr.String(), err}
}

func (r detectRun) reports(t *testing.T) (reports []faceReport) {
	t.Helper()
	for line := range strings.Lines(r.stdout) {
		var report faceReport
		if err := json.Unmarshal([]byte(line), &report); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		reports = append(reports, report)
	}
	return reports
}

// stillOfRoom returns a PNG file, with a face in the middle unless its size is 0.
func stillOfRoom(t *testing.T, width, height int, face float64) ([]byte, scene.Box) {
	t.Helper()
	room, box := scene.Room(width, height), scene.Box{}
	if face > 0 {
		box = scene.Person(room, scene.Astronaut(), float64(width)/2, float64(height)/2, face)
	}
	var file bytes.Buffer
	if err := png.Encode(&file, room); err != nil {
		t.Fatal(err)
	}
	return file.Bytes(), box
}

// inFolderOf moves the test into a new folder that holds the files.
func inFolderOf(t *testing.T, files map[string][]byte) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, content := range files {
		if err := replaceFile(path, content); err != nil {
			t.Fatal(err)
		}
	}
}

func TestDetectPrintsALineForEachImage(t *testing.T) {
	person, want := stillOfRoom(t, 320, 240, 80)
	nobody, _ := stillOfRoom(t, 100, 60, 0)
	inFolderOf(t, map[string][]byte{"a&b.png": person, "no\nbody": nobody})

	run := runDetect(t, person, "--json", "./a&b.png", "no\nbody", "-")
	format := regexp.MustCompile(`^\{"file":"./a&b.png","width":320,"height":240,"faces":\[\{"x":\d+,"y":\d+,"w":\d+,"h":\d+,"score":[01]\.\d{6}\}\]\}
\{"file":"no\\nbody","width":100,"height":60,"faces":\[\]\}
\{"file":"-",.*
$`)
	if run.err != nil || !format.MatchString(run.stdout) {
		t.Fatalf("got %+v", run)
	}
	reports := run.reports(t)
	f := reports[0].Faces[0]
	if got := (scene.Box{X: float64(f.X), Y: float64(f.Y), W: float64(f.W), H: float64(f.H)}); got.Overlap(want) < 0.6 {
		t.Errorf("found %+v, want %+v", got, want)
	}
	if !slices.Equal(reports[2].Faces, reports[0].Faces) {
		t.Errorf("standard input gave %+v", reports[2])
	}

	text := runDetect(t, nil, "a&b.png", "no\nbody").stdout
	if !strings.HasPrefix(text, fmt.Sprintf("a&b.png: 1 face: %dx%d at %d,%d score ", f.W, f.H, f.X, f.Y)) || !strings.HasSuffix(text, "\n\"no\\nbody\": no faces\n") {
		t.Errorf("got %q", text)
	}
}

func TestDetectOptionsReachTheDetector(t *testing.T) {
	if c := parseDetect(t); c.MinFace != model.DefaultMinFace || c.Threshold != model.DefaultThreshold || c.Preset != model.Fast {
		t.Errorf("the defaults are not the library's: %+v", c)
	}
	small, _ := stillOfRoom(t, 320, 240, 28)
	count := func(args ...string) int {
		return len(runDetect(t, small, append(args, "--json", "-")...).reports(t)[0].Faces)
	}
	if n := count("--min-face", "60"); n != 0 {
		t.Errorf("%d faces of 60 px", n)
	}
	if n := count("--min-face", "20", "--preset", "Thorough"); n != 1 {
		t.Errorf("%d faces of 20 px", n)
	}
	if n := count("--min-face", "20", "--threshold", "1"); n != 0 {
		t.Errorf("%d faces are certain", n)
	}
	for _, args := range [][]string{{"--threshold=1.5"}, {"--threshold=NaN"}, {"--min-face=3"}, {"-"}} {
		if run := runDetect(t, small, append(args, "-")...); !errors.As(run.err, new(usageError)) || run.stdout != "" {
			t.Errorf("%v gave %+v", args, run)
		}
	}
	if run := runDetect(t, small, "--model", "absent.snow", "-"); !strings.Contains(fmt.Sprint(run.err), "absent.snow") {
		t.Errorf("a missing model gave %+v", run)
	}
}

// Images of all shapes make the workers grow their detectors, and finish out of order.
func TestDetectGivesAFolderTheResultsOfItsFiles(t *testing.T) {
	files := map[string][]byte{"photos/notes.txt": nil}
	var paths []string
	for i, size := range []image.Point{{1200, 900}, {1, 1}, {200, 300}, {1300, 130}, {160, 120}, {130, 1300}, {320, 240}} {
		paths = append(paths, fmt.Sprintf("photos/%d/%d.png", i/4, 7+i))
		files[paths[i]], _ = stillOfRoom(t, size.X, size.Y, 60)
	}
	inFolderOf(t, files)
	want := ""
	for _, path := range paths {
		want += runDetect(t, nil, "--json", "--threshold=0", path).stdout
	}
	if run := runDetect(t, nil, "--json", "--threshold=0", "photos"); run.stdout != want || run.err != nil || len(run.reports(t)) != len(paths) {
		t.Errorf("got %+v\nwant %s", run, want)
	}
}

func TestDetectNamesWhatFailsAndGoesOn(t *testing.T) {
	good, _ := stillOfRoom(t, 64, 48, 0)
	inFolderOf(t, map[string][]byte{
		"good.png": good, "cut.jpg": scene.Hopper().JPEG[:5000], "huge.pgm": []byte("P5 10001 10000 255\n"), "bare/notes.txt": nil,
	})
	run := runDetect(t, nil, "absent.jpg", "cut.jpg", "huge.pgm", "bare", "-", "good.png")
	want := `snowface: absent.jpg: no such file or directory
snowface: cut.jpg: corrupt JPEG: the data is cut short
snowface: huge.pgm: image of 10001×10000 is over the limit of 100 megapixels
snowface: bare: no images in this folder
snowface: standard input: empty file
`
	if run.stdout != "good.png: no faces\n" || run.stderr != want || fmt.Sprint(run.err) != "5 of 6 inputs failed" {
		t.Errorf("got %+v", run)
	}
}

func TestDetectWritesCopies(t *testing.T) {
	person, _ := stillOfRoom(t, 320, 240, 80)
	inFolderOf(t, map[string][]byte{"in/a.png": person, "in/sub/b.JPG": scene.Hopper().JPEG, "other/A.png": person, "other/a.gif": person})
	for range 2 { // the second run must not take the first one's copies for input
		run := runDetect(t, person, "--json", "--out", "in/marked", "in", "other/A.png", "other/a.gif", "-")
		copies := map[string]image.Image{}
		var names []string
		err := filepath.WalkDir("in/marked", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				content, _ := os.ReadFile(path)
				names = append(names, path[len("in/marked/"):])
				copies[entry.Name()], _, err = image.Decode(bytes.NewReader(content))
			}
			return err
		})
		if err := errors.Join(run.err, err); err != nil || !slices.Equal(names, []string{"A-2.png", "a.gif.png", "a.png", "stdin.png", "sub/b.JPG"}) {
			t.Fatalf("wrote %q: %v", names, err)
		}
		f := run.reports(t)[0].Faces[0]
		drawn := func(x, y int) bool { return color.RGBAModel.Convert(copies["a.png"].At(x, y)) == boxColour.C }
		if !drawn(f.X-1, f.Y-1) || !drawn(f.X+f.W, f.Y+f.H) || drawn(f.X, f.Y) || drawn(f.X+f.W-1, f.Y+f.H-1) {
			t.Errorf("no outline around %+v", f)
		}
	}
}

func TestDetectNeverOverwritesAnOriginal(t *testing.T) {
	person, _ := stillOfRoom(t, 320, 240, 80)
	inFolderOf(t, map[string][]byte{"in/a.png": person, "linked/keep": nil})
	if err := errors.Join(os.Symlink("in", "alias"), os.Link("in/a.png", "linked/a.png")); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{{"in", "in/a.png"}, {"alias", "in"}, {"in/../in/", "alias/a.png"}} {
		if run := runDetect(t, nil, "--out", args[0], args[1]); !errors.As(run.err, new(usageError)) {
			t.Errorf("%v gave %+v", args, run)
		}
	}
	if run := runDetect(t, nil, "--out", "linked", "in"); run.err != nil {
		t.Error(run.err)
	}
	if now, _ := os.ReadFile("in/a.png"); !bytes.Equal(now, person) {
		t.Error("the original changed")
	}
}

func TestDetectStopsWhileWaitingForInput(t *testing.T) {
	stdin, feed := io.Pipe()
	defer feed.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = feed.Write([]byte("P5")) // returns once detect is reading
		cancel()
	}()
	if err := parseDetect(t, "-").detect(ctx, stdin, io.Discard, io.Discard); err == nil {
		t.Error("an interrupted run succeeded")
	}
}
