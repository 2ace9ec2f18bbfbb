package eval

import (
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

// Point is a count or rate of false alarms, and the share of faces found there.
type Point struct{ Alarms, Recall float64 }

// Curve is a named line on a Chart. A single point is drawn as a dot.
type Curve struct {
	Name   string
	Points []Point
}

// Chart plots recall against false alarms, which are on a logarithmic axis.
type Chart struct {
	Title, AlarmLabel string
	Fewest, Most      float64 // the ends of the false-alarm axis, powers of ten
	Curves            []Curve
}

const mostPlottedAlarms = 1000

// RecallChart plots the results up to 1,000 false alarms.
func RecallChart(title string, results []Result) Chart {
	chart := Chart{Title: title, AlarmLabel: "False alarms in the whole set", Fewest: 1, Most: mostPlottedAlarms}
	for _, result := range results {
		curve := Curve{Name: result.Name}
		for n := 1; n <= mostPlottedAlarms; n++ {
			curve.Points = append(curve.Points, Point{float64(n), result.Recall(n)})
		}
		chart.Curves = append(chart.Curves, curve)
	}
	return chart
}

// palette is Okabe and Ito's, which colour-blind readers can tell apart.
var palette = []color.RGBA{
	{0, 0, 0, 255}, {213, 94, 0, 255}, {0, 114, 178, 255}, {0, 158, 115, 255},
	{230, 159, 0, 255}, {204, 121, 167, 255}, {86, 180, 233, 255},
}

// Save writes the chart as a PNG file.
func (c Chart) Save(path string) error {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = c.Title, c.AlarmLabel, "Share of faces found"
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{Y: 225}, color.Gray{Y: 225}
	p.Add(grid)
	legend := plot.NewLegend()
	legend.Top, legend.Left, legend.XOffs, legend.YOffs = true, true, 12, -20
	for i, curve := range c.Curves {
		points := make(plotter.XYs, len(curve.Points))
		for j, point := range curve.Points {
			points[j] = plotter.XY{X: max(point.Alarms, c.Fewest/2), Y: point.Recall}
		}
		line, dots, err := plotter.NewLinePoints(points)
		if err != nil {
			return err
		}
		line.Color, line.Width, line.StepStyle = palette[i%len(palette)], 1.5, plotter.PostStep
		if i >= len(palette) {
			line.Dashes = []vg.Length{4, 3}
		}
		dots.Color, dots.Shape, dots.Radius = line.Color, draw.CircleGlyph{}, 3.5
		if len(points) == 1 {
			p.Add(dots)
			legend.Add(curve.Name, dots)
		} else {
			p.Add(line)
			legend.Add(curve.Name, line)
		}
	}
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = c.Fewest, c.Most, 0, 1
	p.X.Scale, p.X.Tick.Marker, p.Y.Tick.Marker = plot.LogScale{}, plot.TickerFunc(decades), plot.TickerFunc(tenths)
	return saveBesideLegend(p, legend, path)
}

func decades(low, high float64) []plot.Tick {
	var ticks []plot.Tick
	for power := int(math.Round(math.Log10(low))); math.Pow10(power) <= high; power++ {
		ticks = append(ticks, tick(math.Pow10(power)))
	}
	return ticks
}

func tenths(_, _ float64) []plot.Tick {
	var ticks []plot.Tick
	for i := range 11 {
		ticks = append(ticks, tick(float64(i)/10))
	}
	return ticks
}

func tick(value float64) plot.Tick {
	return plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'f', -1, 64)}
}

// saveBesideLegend keeps the legend off the plot, where curves may be anywhere.
func saveBesideLegend(p *plot.Plot, legend plot.Legend, path string) error {
	const plotWidth, height, margin = 460, 340, 8
	legendWidth := legend.Rectangle(draw.Canvas{}).Size().X + 2*legend.XOffs
	picture := vgimg.New(plotWidth+legendWidth, height)
	canvas := draw.New(picture)
	p.Draw(draw.Crop(canvas, margin, -legendWidth, margin, -margin))
	legend.Draw(draw.Crop(canvas, plotWidth, 0, 0, 0))
	return writePNG(path, picture.Image())
}
