package main

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"snowface/model"
	"snowface/model/dataset"
)

// repository is the main module's folder, seen from this one's.
const repository = ".."

// workshop is what the sections share: the inputs, a scratch folder and the
// programs built into it.
type workshop struct {
	arguments
	ctx     context.Context
	scratch string
	network *model.Model
	fddb    *dataset.Set
	cascade string // pigo's model file

	pictures map[string][]*image.Gray
	footages map[image.Point]*footage
	cleanups []func()
}

func newWorkshop(ctx context.Context, args arguments) (*workshop, error) {
	w := &workshop{arguments: args, ctx: ctx, pictures: map[string][]*image.Gray{}, footages: map[image.Point]*footage{}}
	var err error
	if w.network, err = model.Load(args.Model); err != nil {
		return nil, err
	}
	if w.fddb, err = dataset.Load(w.testSet("fddb")); err != nil {
		return nil, err
	}
	pigo, err := execute(w.command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/esimov/pigo"))
	if err != nil {
		return nil, err
	}
	w.cascade = filepath.Join(strings.TrimSpace(pigo.output), "cascade", "facefinder")
	w.scratch, err = os.MkdirTemp("", "snowface-bench")
	return w, err
}

func (w *workshop) close() {
	for _, undo := range w.cleanups {
		undo()
	}
	os.RemoveAll(w.scratch)
}

func (w *workshop) testSet(name string) string { return filepath.Join(w.Data, "bench", name) }

func (w *workshop) path(format string, args ...any) string {
	return filepath.Join(w.scratch, fmt.Sprintf(format, args...))
}

// photos returns every nth image of FDDB.
func (w *workshop) photos(n int) *dataset.Set {
	sample := &dataset.Set{Dir: w.fddb.Dir}
	for i := 0; i < len(w.fddb.Images); i += max(n, 1) {
		sample.Images = append(sample.Images, w.fddb.Images[i])
	}
	return sample
}

func (w *workshop) command(name string, args ...string) *exec.Cmd {
	return exec.CommandContext(w.ctx, name, args...)
}

// build compiles a program once, as a release is, and returns its path.
func (w *workshop) build(module, pkg string) (string, error) {
	program := w.path("%s", filepath.Base(pkg))
	if _, err := os.Stat(program); err == nil {
		return program, nil
	}
	_, err := execute(w.command("env", "CGO_ENABLED=0", "go", "-C", module, "build", "-ldflags=-s -w", "-o", program, pkg))
	return program, err
}

// snowface prepares a subcommand that uses the model under test.
func (w *workshop) snowface(subcommand string, args ...string) (*exec.Cmd, error) {
	program, err := w.build(repository, "./cmd/snowface")
	return w.command(program, append([]string{subcommand, "--model=" + w.Model}, args...)...), err
}

// outcome is what a finished program printed and cost, its children included.
type outcome struct {
	output    string
	wall, cpu time.Duration
	kernel    time.Duration // part of cpu
}

func execute(cmd *exec.Cmd) (outcome, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return outcome{}, fmt.Errorf("%.200s: %w\n%s%s", cmd, err, &stdout, &stderr)
	}
	kernel := cmd.ProcessState.SystemTime()
	return outcome{stdout.String(), time.Since(start), cmd.ProcessState.UserTime() + kernel, kernel}, nil
}

func describeMachine() string {
	processor := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo")
	if name := regexp.MustCompile(`(?m)^(?:model name|Model)\s*: (.*)`).FindSubmatch(info); name != nil {
		processor = string(name[1])
	}
	load, _ := os.ReadFile("/proc/loadavg")
	return fmt.Sprintf("%s, %d cores, %s; load average %.4s at the start.", processor, runtime.NumCPU(), runtime.Version(), load)
}
