package dataset

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Detection is a box that a detector reported. A higher score is surer.
type Detection struct {
	Rect
	Score float64
}

// Run is one detector's output on a Set.
type Run struct {
	Name       string
	Detections [][]Detection // by index into Set.Images
}

// Peers reads the set's peers/*.tsv, in order of name. There may be none.
func (s *Set) Peers() ([]Run, error) {
	dir := filepath.Join(s.Dir, "peers")
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var runs []Run
	for _, entry := range entries {
		name, extension := entry.Name(), filepath.Ext(entry.Name())
		if !strings.EqualFold(extension, ".tsv") || strings.HasPrefix(name, ".") {
			continue
		}
		detections, err := parseFile(filepath.Join(dir, name), s.parseDetections)
		if err != nil {
			return nil, err
		}
		runs = append(runs, Run{Name: strings.TrimSuffix(name, extension), Detections: detections})
	}
	return runs, nil
}

func (s *Set) parseDetections(text io.Reader) ([][]Detection, error) {
	index := make(map[string]int, len(s.Images))
	for i, image := range s.Images {
		index[image.Name] = i
	}
	detections := make([][]Detection, len(s.Images))
	err := readTable(text, []string{"image", "x", "y", "w", "h", "score"}, func(r *row) {
		i, known := index[r.image()]
		if !known {
			r.fail("image %q is not in labels.tsv", r.text("image"))
			return
		}
		detections[i] = append(detections[i], Detection{Rect: r.rect(), Score: r.number("score")})
	})
	return detections, err
}
