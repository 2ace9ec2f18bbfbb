// Package paper repeats the experiments of Yang, Roth and Ahuja (1999) and of
// Alvira and Rifkin (2001). docs/papers.md holds the outcome.
package paper

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"

	"snowface/model/dataset"
	"snowface/model/eval"
	"snowface/model/paper/svm"
	"snowface/model/paper/trainer"
)

const seed = 1

// Lab says where the experiments find their input and keep their results.
type Lab struct {
	Data string // holds train/ and bench/
	Work string // for models and results
	Log  io.Writer
}

// part is a group of experiments that can be run on its own.
type part struct {
	name string
	run  func(Lab, context.Context, *Report) error
}

var parts = []part{
	{"networks", Lab.networks},
	{"shipped", Lab.shipped},
	{"ablations", Lab.ablations},
	{"merging", Lab.merging},
	{"cbcl", Lab.cbcl},
}

// Parts returns the names that [Lab.Run] takes.
func Parts() (names []string) {
	for _, p := range parts {
		names = append(names, p.name)
	}
	return names
}

// Run runs the named parts, and reports them with the saved results of the others.
func (l Lab) Run(ctx context.Context, names []string) (*Report, error) {
	if _, err := os.Stat(filepath.Join(l.Data, "bench")); err != nil {
		return nil, fmt.Errorf("not the data folder: %w", err)
	}
	if slices.Contains(names, "merging") || slices.Contains(names, "cbcl") {
		if err := svm.Installed(); err != nil {
			return nil, err
		}
	}
	if err := os.MkdirAll(l.Work, 0o755); err != nil {
		return nil, err
	}
	whole := &Report{}
	for _, p := range parts {
		report, err := l.result(ctx, p, slices.Contains(names, p.name))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.name, err)
		}
		whole.include(report)
	}
	return whole, nil
}

func (l Lab) result(ctx context.Context, p part, rerun bool) (*Report, error) {
	report, path := &Report{}, filepath.Join(l.Work, p.name+".json")
	if !rerun {
		saved, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			return report, nil
		} else if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(saved, report); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		return report, nil
	}
	fmt.Fprintln(l.Log, "Running", p.name)
	if err := p.run(l, ctx, report); err != nil {
		return nil, err
	}
	saved, err := json.Marshal(report)
	if err != nil {
		return nil, err
	}
	return report, renameio.WriteFile(path, saved, 0o644)
}

func (l Lab) progress(task string, steps int) func() { return eval.Progress(l.Log, task, steps) }

func (l Lab) bench(name string) (*dataset.Set, error) {
	return dataset.Load(filepath.Join(l.Data, "bench", name))
}

func (l Lab) trainingFolders() []string {
	return []string{filepath.Join(l.Data, "train", "faces"), filepath.Join(l.Data, "train", "scenes")}
}

// subject is one of the first paper's networks.
type subject struct {
	features string
	faces    int // 0 for the trainer's default
}

// paperFaces is how many faces the first paper trained on.
const paperFaces = 1681

var (
	primitive  = subject{features: "primitive"}
	multiscale = subject{features: "multiscale"}
)

// path returns the subject's model file, which it trains if it is not there.
func (l Lab) path(ctx context.Context, s subject) (string, error) {
	name := s.features
	if s.faces != 0 {
		name += fmt.Sprint("-", s.faces)
	}
	path := filepath.Join(l.Work, name+".snow")
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return path, err
	}
	fmt.Fprintln(l.Log, "Training", path)
	return path, trainer.Train(ctx, trainer.Job{
		Features: s.features, Faces: s.faces, Folders: l.trainingFolders(), Calibrate: filepath.Join(l.Data, "bench", "fddb"),
		Out: path, Seed: seed, Effort: 1, Progress: l.progress,
	})
}

func (l Lab) open(ctx context.Context, s subject) (*trainer.Model, error) {
	path, err := l.path(ctx, s)
	if err != nil {
		return nil, err
	}
	return trainer.Open(path)
}
