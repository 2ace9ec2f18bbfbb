// Package dataset reads folders of images that have a labels.tsv, and other
// detectors' output on them. docs/evaluation.md describes both formats.
package dataset

import (
	"errors"
	"io"
	"math"
	"path/filepath"
	"strings"
)

// Kind says what a box holds.
type Kind uint8

// The kinds of box.
const (
	Face      Kind = iota
	Lookalike      // not a face
	Ignore         // may be a face, so never a negative
)

var kinds = map[string]Kind{"face": Face, "lookalike": Lookalike, "ignore": Ignore}

// Rect is a top left corner and a size in pixels. It may reach past the edge.
type Rect struct{ X, Y, W, H float64 }

// Centre returns the middle of the rectangle.
func (r Rect) Centre() (x, y float64) { return r.X + float64(r.W/2), r.Y + float64(r.H/2) }

// Side returns the side of a square of the same area.
func (r Rect) Side() float64 { return math.Sqrt(r.W * r.H) }

// Box is one labelled rectangle.
type Box struct {
	Rect
	Kind       Kind
	Confidence float64 // of the labeller; 1 where not given
	Pixels     float64 // size in the original photo; Side where not given
	Yaw        float64 // the nose's sideways offset as a share of the box; 0 where not given
	Roll       float64 // degrees; 0 where not given
	Source     string  // the collection that the photo came from
}

// Image is a picture with its boxes. One labelled "empty" has none.
type Image struct {
	Name  string // relative to the folder, with forward slashes
	Path  string // to open
	Boxes []Box
}

// Set is a folder of labelled images, in the order of their first rows.
type Set struct {
	Dir    string
	Images []Image
}

// Load reads the labels.tsv in dir. It opens no image.
func Load(dir string) (*Set, error) {
	images, err := parseFile(filepath.Join(dir, "labels.tsv"), parseLabels)
	if err != nil {
		return nil, err
	}
	for i := range images {
		images[i].Path = filepath.Join(dir, filepath.FromSlash(images[i].Name))
	}
	return &Set{Dir: dir, Images: images}, nil
}

func parseLabels(text io.Reader) ([]Image, error) {
	var images []Image
	index := map[string]int{}
	err := readTable(text, []string{"image", "kind", "x", "y", "w", "h"}, func(r *row) {
		name := r.image()
		i, seen := index[name]
		if !seen {
			i, index[name] = len(images), len(images)
			images = append(images, Image{Name: name})
		}
		word := strings.ToLower(r.text("kind"))
		if word == "empty" {
			return
		}
		kind, known := kinds[word]
		if !known {
			r.fail("kind is %q: write face, lookalike, ignore or empty", r.text("kind"))
		}
		rect := r.rect()
		images[i].Boxes = append(images[i].Boxes, Box{
			Rect: rect, Kind: kind, Source: r.text("source"),
			Confidence: r.numberOr("confidence", 1), Pixels: r.numberOr("pixels", rect.Side()),
			Yaw: r.numberOr("yaw", 0), Roll: r.numberOr("roll", 0),
		})
	})
	if err != nil {
		return nil, err
	}
	if len(images) == 0 {
		return nil, errors.New("no rows under the header")
	}
	return images, nil
}
