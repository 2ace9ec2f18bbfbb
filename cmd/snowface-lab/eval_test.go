package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"snowface/internal/imagefile"
	"snowface/internal/scene"
)

// runLab returns what a command prints, with single spaces between its words.
func runLab(t *testing.T, args ...string) (string, error) {
	t.Helper()
	var out bytes.Buffer
	err := execute(t.Context(), args, kong.Writers(&out, t.Output()))
	return strings.Join(strings.Fields(out.String()), " "), err
}

func TestEval(t *testing.T) {
	dir, out, photo := filepath.Join(t.TempDir(), "hall"), t.TempDir(), scene.Astronaut()
	if err := os.MkdirAll(filepath.Join(dir, "peers"), 0o755); err != nil {
		t.Fatal(err)
	}
	face := fmt.Sprintf("%v\t%v\t%v\t%v", photo.Face.X, photo.Face.Y, photo.Face.W, photo.Face.H)
	for name, text := range map[string]string{
		"a.jpg":          string(photo.JPEG),
		"labels.tsv":     "image\tkind\tx\ty\tw\th\na.jpg\tface\t" + face + "\na.jpg\tface\t5000\t0\t50\t50\n",
		"peers/rash.tsv": "image\tx\ty\tw\th\tscore\na.jpg\t0\t400\t50\t50\t2\na.jpg\t" + face + "\t1\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	got, err := runLab(t, "eval", dir, "--out", out, "--errors", "--at", "0,1", "--preset", "Thorough")
	want := "hall: 1 images, 2 faces of 40 px or more Recall at false alarms 0 1 snowface thorough 0.500 0.500 rash 0.000 0.500"
	if err != nil || !strings.HasPrefix(got, want) {
		t.Fatalf("printed %q, %v", got, err)
	}
	for _, name := range []string{"hall.png", "hall-misses.png", "hall-alarms.png"} {
		if _, err := imagefile.ReadGray(filepath.Join(out, name)); err != nil {
			t.Error(err)
		}
	}
}

func TestMistakesNameTheirCause(t *testing.T) {
	dir := t.TempDir()
	for _, c := range []struct {
		args  []string
		want  string
		usage bool
	}{
		{[]string{"eval", dir, "--out", dir}, "labels.tsv", false},
		{[]string{"eval", dir, "--model", "absent.snow"}, "absent.snow", false},
		{[]string{"eval", dir, "--min-face", "3"}, "smallest face 3", true},
		{[]string{"eval", dir, "--at=-1"}, "negative", true},
		{[]string{"eval", dir, "--preset", "slow"}, "fast or thorough", true},
		{[]string{"paper", "--data", dir}, "not the data folder", false},
		{[]string{"paper", "--only", "all"}, "networks, shipped", true},
		{[]string{"train", dir, "--out", "x", "--features", "haar"}, "multiscale", true},
		{[]string{"train", dir, "--out", "x", "--features", "primitive"}, "labels.tsv", false},
	} {
		_, err := runLab(t, c.args...)
		if err == nil || !strings.Contains(err.Error(), c.want) || errors.As(err, new(*kong.ParseError)) != c.usage {
			t.Errorf("%v: %v", c.args, err)
		}
	}
}
