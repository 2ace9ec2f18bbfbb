package main

import (
	"fmt"
	"image"
	"math"
	"slices"
	"strings"
	"time"
)

// printHeader starts a Markdown table under a line that gives its method. Rows
// are printed as they are measured.
func printHeader(method string, columns ...string) {
	fmt.Printf("\n%s\n\n", method)
	printRow(columns...)
	printRow(slices.Repeat([]string{"---"}, len(columns))...)
}

func printRow(cells ...string) { fmt.Printf("| %s |\n", strings.Join(cells, " | ")) }

// figure writes three significant digits, or a whole number, with no exponent.
func figure(value float64) string {
	decimals := 0
	if value > 0 {
		decimals = max(0, 2-int(math.Floor(math.Log10(value*1.0005))))
	}
	return fmt.Sprintf("%.*f", decimals, value)
}

func milliseconds(d time.Duration) string { return figure(d.Seconds() * 1e3) }

func ratio[T time.Duration | float64](a, b T) string { return figure(float64(a)/float64(b)) + "×" }

func dimensions(size image.Point) string { return fmt.Sprintf("%d×%d", size.X, size.Y) }

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}
