package main

import (
	"reflect"
	"testing"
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
