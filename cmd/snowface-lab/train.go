package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/alecthomas/kong"
	"github.com/google/renameio/v2"

	"snowface/model/eval"
	"snowface/model/paper/trainer"
	"snowface/model/train"
)

type trainCommand struct {
	Sets      []string `arg:"" name:"folder" type:"path" help:"Folders that each have a labels.tsv."`
	Out       string   `required:"" placeholder:"FILE" help:"Model file to write. Progress is kept in FILE.checkpoint."`
	Features  string   `default:"conjunctive" enum:"conjunctive,primitive,multiscale" help:"conjunctive, or the first paper's primitive or multiscale."`
	Calibrate string   `placeholder:"DIR" help:"Labelled folder on which to set the meaning of scores (default: every eighth picture without faces)."`
	Seed      uint64   `default:"1" help:"The same seed and data give the same file."`
	Effort    float64  `default:"1" help:"From 0.01 to 1: the share of the full network and its examples. Use a small one for a trial."`
}

func (c *trainCommand) Validate() error {
	if !(c.Effort >= 0.01 && c.Effort <= 1) {
		return fmt.Errorf("--effort %v: must be from 0.01 to 1", c.Effort)
	}
	return nil
}

func (c *trainCommand) Run(ctx context.Context, cli *kong.Context) error {
	progress := func(task string, steps int) func() { return eval.Progress(cli.Stderr, task, steps) }
	if c.Features != "conjunctive" {
		return trainer.Train(ctx, trainer.Job{
			Features: c.Features, Folders: c.Sets, Calibrate: c.Calibrate, Out: c.Out, Seed: c.Seed, Effort: c.Effort, Progress: progress,
		})
	}
	data, err := train.Load(c.Sets, c.Calibrate, progress)
	if err != nil {
		return err
	}
	recipe, checkpoint := train.DefaultRecipe().Scaled(c.Effort), c.Out+".checkpoint"
	recipe.Seed = c.Seed
	file, err := train.Train(ctx, data, recipe, checkpoint, progress)
	if errors.Is(err, context.Canceled) {
		return errors.New("interrupted: the same command resumes from " + checkpoint)
	}
	if err != nil {
		return err
	}
	if err := renameio.WriteFile(c.Out, file, 0o644); err != nil {
		return err
	}
	fmt.Fprintf(cli.Stdout, "%s: %d bytes\n", c.Out, len(file))
	return os.Remove(checkpoint)
}
