package main

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

var (
	curveNames   = [...]string{"fast", "thorough", "pigo", "Haar"}
	curveColours = [...]color.RGBA{{0, 114, 178, 255}, {0, 158, 115, 255}, {213, 94, 0, 255}, {110, 110, 110, 255}}
)

type panel struct {
	picture string
	minFace int
}

// scalingPlot is time against pixels, in a panel for each picture and smallest face.
type scalingPlot map[panel][len(curveNames)]plotter.XYs

func (s scalingPlot) add(picture string, minFace int, size image.Point, times [len(curveNames)]time.Duration) {
	curves := s[panel{picture, minFace}]
	for i, took := range times {
		curves[i] = append(curves[i], plotter.XY{X: float64(size.X * size.Y), Y: took.Seconds() * 1e3})
	}
	s[panel{picture, minFace}] = curves
}

func (s scalingPlot) save(folder string) (string, error) {
	grid := make([][]*plot.Plot, len(everydayPictures))
	for row, kind := range everydayPictures {
		for column, minFace := range minFaces {
			p, err := s.draw(panel{kind.name, minFace}, row+column == 0)
			if err != nil {
				return "", err
			}
			grid[row] = append(grid[row], p)
		}
	}
	canvas := vgimg.New(30*vg.Centimeter, 24*vg.Centimeter)
	const gap = 4 * vg.Millimeter
	tiles := draw.Tiles{Rows: len(grid), Cols: len(minFaces), PadX: gap, PadY: gap, PadTop: gap, PadBottom: gap, PadLeft: gap, PadRight: gap}
	for row, cells := range plot.Align(grid, tiles, draw.New(canvas)) {
		for column, cell := range cells {
			grid[row][column].Draw(cell)
		}
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	file, err := os.Create(filepath.Join(folder, "scaling.png"))
	if err != nil {
		return "", err
	}
	_, err = vgimg.PngCanvas{Canvas: canvas}.WriteTo(file)
	return file.Name(), errors.Join(err, file.Close())
}

// draw gives every panel the same logarithmic axes.
func (s scalingPlot) draw(which panel, withLegend bool) (*plot.Plot, error) {
	p := plot.New()
	p.Title.Text = fmt.Sprintf("%s, smallest face %d px", which.picture, which.minFace)
	p.X.Label.Text, p.Y.Label.Text = "pixels", "ms on one thread"
	p.X.Scale, p.Y.Scale = plot.LogScale{}, plot.LogScale{}
	var across, up plot.ConstantTicks
	for _, size := range sizes {
		across = append(across, plot.Tick{Value: float64(size.X * size.Y), Label: fmt.Sprintf("%dp", size.Y)})
	}
	for _, ms := range []float64{0.01, 0.1, 1, 10, 100, 1000, 10000} {
		up = append(up, plot.Tick{Value: ms, Label: fmt.Sprint(ms)})
	}
	p.Y.Min, p.Y.Max = up[0].Value, up[len(up)-1].Value
	p.X.Tick.Marker, p.Y.Tick.Marker = across, up
	p.Legend.Top, p.Legend.Left = true, true
	p.Add(plotter.NewGrid())
	curves := s[which]
	for i, curve := range slices.Backward(curves[:]) {
		line, points, err := plotter.NewLinePoints(curve)
		if err != nil {
			return nil, err
		}
		line.Color, points.Color, points.Shape = curveColours[i], curveColours[i], plotutil.Shape(i)
		p.Add(line, points)
		if withLegend {
			p.Legend.Add(curveNames[i], line, points)
		}
	}
	proportional := slices.Clone(curves[0])
	for i, point := range proportional {
		proportional[i].Y = curves[0][1].Y * point.X / curves[0][1].X
	}
	guide, err := plotter.NewLine(proportional)
	if err != nil {
		return nil, err
	}
	guide.Dashes = []vg.Length{2, 3}
	if p.Add(guide); withLegend {
		p.Legend.Add("in step with pixels", guide)
	}
	for _, others := range s {
		for _, point := range slices.Concat(others[:]...) {
			p.Y.Min, p.Y.Max = min(p.Y.Min, point.Y), max(p.Y.Max, point.Y)
		}
	}
	p.Y.Min = max(p.Y.Min, 0.003) // not as low as the guide goes
	return p, nil
}
