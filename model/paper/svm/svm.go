// Package svm trains support vector machines with the command-line tools of
// LIBSVM and LIBLINEAR, and scores with them in closed form.
package svm

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// The tools, with the Debian packages that hold them.
const (
	linearTool = "liblinear-train"
	kernelTool = "svm-train"
)

// Installed returns an error that says what to install if a tool is missing.
func Installed() error {
	for _, tool := range []string{linearTool, kernelTool} {
		if _, err := exec.LookPath(tool); err != nil {
			return fmt.Errorf("%w: install liblinear-tools and libsvm-tools", err)
		}
	}
	return nil
}

// Example is a labelled vector.
type Example struct {
	Face   bool
	Values []float32 // every feature's value, or nil if Active is given
	Active []int32   // in rising order, the features that are 1
}

func writeExamples(path string, examples []Example) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	for _, example := range examples {
		line := append(out.AvailableBuffer(), "-1"...)
		if example.Face {
			line[0] = '+'
		}
		feature := func(index int, value float32) {
			line = strconv.AppendInt(append(line, ' '), int64(index)+1, 10)
			line = strconv.AppendFloat(append(line, ':'), float64(value), 'g', -1, 32)
		}
		for index, value := range example.Values {
			feature(index, value)
		}
		for _, index := range example.Active {
			feature(int(index), 1)
		}
		if _, err := out.Write(append(line, '\n')); err != nil {
			break // Flush returns it too
		}
	}
	return errors.Join(out.Flush(), file.Close())
}

// trained is a tool's model file: "key value" lines, then rows of numbers.
type trained struct {
	header map[string]string
	rows   []string
	err    error // the first number that did not parse
}

func (t *trained) number(text string) float64 {
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if t.err == nil {
		t.err = err
	}
	return value
}

// run trains in a scratch folder. Both tools put label +1 first, so a positive
// score means a face.
func run(ctx context.Context, examples []Example, tool string, args ...string) (*trained, error) {
	dir, err := os.MkdirTemp("", "snowface-svm")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	input, output := filepath.Join(dir, "examples"), filepath.Join(dir, "model")
	if err := writeExamples(input, examples); err != nil {
		return nil, err
	}
	if said, err := exec.CommandContext(ctx, tool, append(args, "-q", input, output)...).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%s: %w: %s", tool, err, said)
	}
	text, err := os.ReadFile(output)
	if err != nil {
		return nil, err
	}
	t := &trained{header: map[string]string{}, rows: strings.Split(strings.TrimSpace(string(text)), "\n")}
	for hasValue := true; hasValue && len(t.rows) > 0; t.rows = t.rows[1:] {
		var key, value string
		key, value, hasValue = strings.Cut(t.rows[0], " ")
		t.header[key] = value
	}
	if labels := t.header["label"]; labels != "1 -1" {
		return nil, fmt.Errorf("%s learnt the labels %q: it needs both faces and non-faces", tool, labels)
	}
	return t, nil
}
