package main

import (
	"encoding/json"
	"fmt"
	"image"
	"io"
	"math"
	"strconv"
	"strings"

	"snowface/model"
)

// faceReport is one line of detect's output.
type faceReport struct {
	File   string         `json:"file"`
	Width  int            `json:"width"`
	Height int            `json:"height"`
	Faces  []reportedFace `json:"faces"`
}

type reportedFace struct {
	X     int        `json:"x"`
	Y     int        `json:"y"`
	W     int        `json:"w"`
	H     int        `json:"h"`
	Score fixedScore `json:"score"`
}

// fixedScore is written with enough digits to rank faces close to 0 or 1.
type fixedScore float64

func (s fixedScore) MarshalJSON() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(s), 'f', 6, 64), nil
}

func newFaceReport(file string, size image.Point, faces []model.Face) *faceReport {
	r := &faceReport{File: file, Width: size.X, Height: size.Y, Faces: make([]reportedFace, len(faces))}
	whole := func(pixels float64) int { return int(math.Round(pixels)) }
	for i, f := range faces {
		r.Faces[i] = reportedFace{whole(f.X), whole(f.Y), whole(f.W), whole(f.H), fixedScore(f.Score)}
	}
	return r
}

func (r *faceReport) print(out io.Writer, asJSON bool) error {
	if asJSON {
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(r)
	}
	_, err := fmt.Fprintln(out, r)
	return err
}

func (r *faceReport) String() string {
	name := r.File
	if strings.ContainsFunc(name, func(c rune) bool { return !strconv.IsGraphic(c) }) {
		name = strconv.Quote(name) // a line break or an escape code stays text
	}
	boxes := make([]string, len(r.Faces))
	for i, f := range r.Faces {
		boxes[i] = fmt.Sprintf("%dx%d at %d,%d score %.4f", f.W, f.H, f.X, f.Y, f.Score)
	}
	switch len(boxes) {
	case 0:
		return name + ": no faces"
	case 1:
		return name + ": 1 face: " + boxes[0]
	}
	return fmt.Sprintf("%s: %d faces: %s", name, len(boxes), strings.Join(boxes, "; "))
}
