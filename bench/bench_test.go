package main

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"snowface/internal/imagefile"
)

func TestFigure(t *testing.T) {
	for value, want := range map[float64]string{0: "0", 0.012345: "0.0123", 1: "1.00", 9.999: "10.0", 30.04: "30.0", 12345.6: "12346"} {
		if got := figure(value); got != want {
			t.Errorf("figure(%v) = %s, want %s", value, got, want)
		}
	}
}

func TestParseBenchmarks(t *testing.T) {
	got := parseBenchmarks("goos: linux\npkg: snowface/daemon\n" +
		"BenchmarkLatency/to-pin-2   \t    1107\t    275829 ns/op\t 0.91 p99-ms\t 16 B/op\t 0 allocs/op\n" +
		"PASS\npkg: snowface/model\nBenchmarkShare \t 3\t 0.2 of-full\n")
	want := [][]string{{"daemon", "Latency/to-pin", "0.276", "0.91 p99-ms, 0 allocs/op"}, {"model", "Share", "", "0.2 of-full"}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestScalingPlotIsSaved(t *testing.T) {
	curves := scalingPlot{}
	for _, kind := range everydayPictures {
		for _, minFace := range minFaces {
			for _, size := range sizes {
				took := time.Duration(size.X * size.Y * 40 / minFace)
				curves.add(kind.name, minFace, size, [...]time.Duration{took, 3 * took, 30 * took, 99 * took})
			}
		}
	}
	path, err := curves.save(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if picture, err := imagefile.ReadGray(path); err != nil || slices.Min(picture.Pix) > 50 {
		t.Errorf("nothing was drawn: %v", err)
	}
}
