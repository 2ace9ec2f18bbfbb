package eval

import (
	"image"
	"image/color"
	"image/draw"
	"path/filepath"
	"strings"
	"testing"

	"snowface/internal/imagefile"
	"snowface/model/dataset"
)

func square(x, side float64) dataset.Rect { return dataset.Rect{X: x, W: side, H: side} }

func TestScoringRule(t *testing.T) {
	set := &dataset.Set{Images: []dataset.Image{
		{Boxes: []dataset.Box{
			{Rect: square(0, 40)}, {Rect: square(10, 40)}, {Rect: square(100, 40)}, {Rect: square(200, 40)},
			{Rect: square(300, 39)},
			{Rect: square(400, 40), Kind: dataset.Ignore},
			{Rect: square(500, 40), Kind: dataset.Lookalike},
		}},
		{},
	}}
	result := Score(set, dataset.Run{Detections: [][]dataset.Detection{{
		{Rect: square(9, 40), Score: 6},                               // the face that is left
		{Rect: square(9, 40), Score: 9},                               // the face that it overlaps most
		{Rect: square(9, 40), Score: 5},                               // a third box on two faces is an alarm
		{Rect: dataset.Rect{X: 115, Y: -60, W: 10, H: 160}, Score: 5}, // right once squared, but tied with that alarm
		{Rect: square(220, 40), Score: 2},                             // an overlap of 1/3 is too little
		{Rect: square(300, 40), Score: 9},                             // a small face counts for nothing
		{Rect: square(400, 40), Score: 9},                             // nor does an ignored box
		{Rect: square(500, 40), Score: 1},
	}, {
		{Rect: square(0, 40), Score: 7},
	}}}, 40)
	if len(result.Faces) != 4 || len(result.Alarms) != 4 {
		t.Fatalf("faces %v, alarms %v", result.Faces, result.Alarms)
	}
	for n, want := range []float64{0.25, 0.5, 0.75, 0.75, 0.75, 0.75} {
		if got := result.Recall(n); got != want {
			t.Errorf("recall at %d is %v, want %v", n, got, want)
		}
	}
	if misses := result.Misses(0); len(misses) != 3 || misses[0].X != 0 {
		t.Errorf("misses %v", misses)
	}
	if recall, alarms := result.AtThreshold(5); recall != 0.75 || alarms != 2 {
		t.Errorf("at threshold 5: recall %v, %d alarms", recall, alarms)
	}
}

func TestSheetShowsTheMarkedPlace(t *testing.T) {
	dir := t.TempDir()
	photo := image.NewGray(image.Rect(0, 0, 200, 100))
	draw.Draw(photo, image.Rect(150, 0, 190, 40), image.NewUniform(color.Gray{Y: 200}), image.Point{}, draw.Src)
	set := &dataset.Set{Images: []dataset.Image{{Path: filepath.Join(dir, "photo.png")}}}
	marks := []Mark{{Detection: dataset.Detection{Rect: square(0, 40)}}, {Detection: dataset.Detection{Rect: square(150, 40)}}}
	path := filepath.Join(dir, "sheet.png")
	if err := SaveSheet(t.Context(), path, set, marks); err == nil || !strings.Contains(err.Error(), "photo.png") {
		t.Errorf("a missing image gave %v", err)
	}
	if err := writePNG(set.Images[0].Path, photo); err != nil {
		t.Fatal(err)
	}
	if err := SaveSheet(t.Context(), path, set, marks); err != nil {
		t.Fatal(err)
	}
	sheet, err := imagefile.ReadGray(path)
	if err != nil {
		t.Fatal(err)
	}
	if dark, bright := sheet.GrayAt(tileSide/2, tileSide/2), sheet.GrayAt(tileSide*3/2, tileSide/2); dark.Y != 0 || bright.Y != 200 {
		t.Errorf("the tiles' centres are %v and %v, want 0 and 200", dark, bright)
	}
}
