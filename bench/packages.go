package main

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

func packageBenchmarks(w *workshop) error {
	listing, err := execute(w.command("grep", "-rl", "--include=*_test.go", "--exclude-dir=bench", "^func Benchmark", repository))
	if err != nil {
		return err
	}
	args := []string{"DATA=" + w.Data, "go", "-C", repository, "test", "-p=1", "-tags=accept", "-run=^$", "-bench=.", "-benchmem", "-benchtime=300ms"}
	for file := range strings.Lines(listing.output) {
		args = append(args, "."+file[len(repository):strings.LastIndex(file, "/")])
	}
	run, err := execute(w.command("env", args...))
	if err != nil {
		return err
	}
	rows := parseBenchmarks(run.output)
	if len(rows) == 0 {
		return errors.New("no benchmark ran")
	}
	printHeader("`go test -bench`, always with the built-in model. Times are wall ms an operation.", "Package", "Benchmark", "ms", "Other figures")
	for _, row := range rows {
		printRow(row...)
	}
	return nil
}

var (
	benchmarkLine = regexp.MustCompile(`^Benchmark(\S+?)(?:-\d+)?\s+\d+\s+(.*)`)
	measurement   = regexp.MustCompile(`(\S+) (\S+)`)
)

// parseBenchmarks turns the output of go test into the rows of a table.
func parseBenchmarks(output string) (rows [][]string) {
	pkg := ""
	for line := range strings.Lines(output) {
		if name, found := strings.CutPrefix(line, "pkg: snowface/"); found {
			pkg = strings.TrimSpace(name)
		}
		match := benchmarkLine.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		took, others := "", []string{}
		for _, m := range measurement.FindAllStringSubmatch(match[2], -1) {
			if value, err := strconv.ParseFloat(m[1], 64); err == nil && m[2] == "ns/op" {
				took = milliseconds(time.Duration(value))
			} else if m[2] != "B/op" {
				others = append(others, m[0])
			}
		}
		rows = append(rows, []string{pkg, match[1], took, strings.Join(others, ", ")})
	}
	return rows
}
