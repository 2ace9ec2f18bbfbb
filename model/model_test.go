package model_test

import (
	"bytes"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"snowface/internal/scene"
	"snowface/model"
	"snowface/model/internal/modelfile"
)

// Small models in each format. They must never be replaced.
const (
	version1 = "testdata/version1.snow"
	version2 = "testdata/version2.snow"
)

func read(tb testing.TB, path string) []byte {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func TestEmbeddedModelIsSmall(t *testing.T) {
	if size := len(read(t, "default.snow")); size >= 256_000 {
		t.Errorf("%d bytes", size)
	}
}

// This also holds every CPU's kernels to one result for the whole search.
func TestEveryFormatKeepsItsMeaning(t *testing.T) {
	for path, want := range map[string]model.Face{
		version1: {X: 164.212, Y: 57.206, W: 115.151, Score: 0.598332},
		version2: {X: 175.984, Y: 72.569, W: 96.213, Score: 0.387604},
	} {
		m, err := model.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		d, err := model.NewDetector(m, model.Options{MaxWidth: 512, MaxHeight: 512, MinFace: 40})
		if err != nil {
			t.Fatal(err)
		}
		got := detect(t, d, scene.Astronaut().Gray)[0]
		if math.Abs(got.X-want.X)+math.Abs(got.Y-want.Y)+math.Abs(got.W-want.W) > 0.01 || math.Abs(got.Score-want.Score) > 1e-5 {
			t.Errorf("%s: got %+v, want %+v", path, got, want)
		}
	}
}

func TestBadFilesAreRefusedByNameAndCause(t *testing.T) {
	good := read(t, version1)
	flipped := func(at int) []byte {
		data := slices.Clone(good)
		data[at] ^= 4
		return data
	}
	for _, c := range []struct {
		data  []byte
		cause string
	}{
		{nil, "empty"},
		{good[:5], "truncated"},
		{good[:len(good)-1], "truncated"},
		{append(slices.Clone(good), 0), "oversized"},
		{append(slices.Clone(good), make([]byte, modelfile.MaxSize)...), "oversized"},
		{flipped(len(good) / 2), "checksum"},
		{flipped(8), "version 5"},
		{[]byte("<html>404</html>"), "not a Snowface model"},
		{modelfile.File{Kind: 77}.Encode(), "kind 77"},
		{modelfile.File{Kind: modelfile.Conjunctive, Window: 24}.Encode(), "window"},
		{modelfile.File{Version: 1, Kind: modelfile.Conjunctive, Window: 32, Payload: good[16:300]}.Encode(), "ends early"},
		{modelfile.File{Kind: modelfile.Conjunctive, Window: 32, Payload: make([]byte, 30)}.Encode(), "ends early"},
		{modelfile.File{Kind: modelfile.Conjunctive, Window: 32, Payload: make([]byte, 300)}.Encode(), "calibration"},
	} {
		path := filepath.Join(t.TempDir(), "mine.snow")
		if err := os.WriteFile(path, c.data, 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := model.Load(path)
		if err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(strings.ReplaceAll(err.Error(), path, ""), c.cause) {
			t.Errorf("got %v, want the file's name and %q", err, c.cause)
		}
	}
}

// The fuzzer alters the payload and the checksum is then made right, so that
// it reaches the network's decoder and, past that, the kernels.
func FuzzNetwork(f *testing.F) {
	files := map[bool][]byte{true: read(f, version1), false: read(f, version2)}
	f.Add(true, uint16(0), []byte{}, uint16(0))
	f.Add(true, uint16(21), bytes.Repeat([]byte{0x21}, 100), uint16(0))
	f.Add(true, uint16(133), []byte{0, 0x80}, uint16(0))
	f.Add(false, uint16(73), []byte{0, 1, 1, 0, 0, 0, 0}, uint16(0)) // thorough's overhang and grid
	f.Add(false, uint16(90), make([]byte, 40), uint16(0))            // its steps
	frame := image.NewGray(image.Rect(0, 0, 60, 50))
	scene.Poster(frame, scene.Astronaut(), 30, 25, 30)
	f.Fuzz(func(t *testing.T, first bool, at uint16, patch []byte, cut uint16) {
		file, err := modelfile.Decode(files[first])
		if err != nil {
			t.Fatal(err)
		}
		altered := file
		altered.Payload = slices.Clone(file.Payload[:len(file.Payload)-int(cut)%len(file.Payload)])
		copy(altered.Payload[int(at)%len(altered.Payload):], patch)
		m, err := model.Parse(altered.Encode())
		if err != nil {
			return
		}
		d, err := model.NewDetector(m, model.Options{MaxWidth: 60, MaxHeight: 50, MinFace: 20, Preset: model.Thorough})
		if err != nil {
			t.Fatal(err)
		}
		for _, face := range detect(t, d, frame) {
			if !(face.Score >= 0 && face.Score <= 1 && face.W > 0) {
				t.Errorf("%+v", face)
			}
		}
	})
}
