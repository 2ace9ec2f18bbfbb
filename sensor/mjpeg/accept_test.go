//go:build accept

package mjpeg

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAcceptRealPhotosMatchImageJPEG(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(os.Getenv("DATA"), "bench", "fddb", "*.jpg"))
	if len(paths) == 0 {
		t.Fatal("DATA must name the data folder, with bench/fddb in it")
	}
	var d Decoder
	for i, path := range paths {
		frame, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		shrink := shrinks[i%len(shrinks)]
		if got := decode(t, &d, frame, shrink); i%9 == 0 {
			checkAgainst(t, referenceLuma(t, frame), got, shrink)
		}
	}
}
