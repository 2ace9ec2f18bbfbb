package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"text/tabwriter"

	"github.com/alecthomas/kong"

	"snowface/model"
	"snowface/model/dataset"
	"snowface/model/eval"
)

type evalCommand struct {
	Sets    []string     `arg:"" name:"folder" type:"path" help:"Folders that each have a labels.tsv, and perhaps peers/*.tsv."`
	Model   string       `placeholder:"FILE" help:"Model to score instead of the built-in one."`
	Preset  model.Preset `placeholder:"NAME" help:"fast (the default) or thorough."`
	MinFace int          `placeholder:"PX" help:"Smallest face to look for and to count (default: 20 in cmu-mit and cmu-rotated, else 40)."`
	At      []int        `placeholder:"N" help:"Counts of false alarms at which to give the recall."`
	Out     string       `placeholder:"DIR" default:"build/eval" help:"Folder for the pictures (default: ${default})."`
	Errors  bool         `help:"Also draw contact sheets of the missed faces and of the strongest false alarms."`
}

func (c *evalCommand) Validate() error {
	if slices.ContainsFunc(c.At, func(n int) bool { return n < 0 }) {
		return errors.New("--at: a count of false alarms cannot be negative")
	}
	if c.MinFace == 0 {
		return nil
	}
	return c.options(c.MinFace).Validate()
}

func (c *evalCommand) options(minFace int) model.Options {
	return model.Options{MaxWidth: 1, MaxHeight: 1, MinFace: minFace, Preset: c.Preset}
}

func (c *evalCommand) Run(ctx context.Context, cli *kong.Context) error {
	m, err := model.Load(c.Model)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(c.Out, 0o755); err != nil {
		return err
	}
	for _, dir := range c.Sets {
		if err := c.evaluate(ctx, cli, m, dir); err != nil {
			return err
		}
	}
	return nil
}

func (c *evalCommand) evaluate(ctx context.Context, cli *kong.Context, m *model.Model, dir string) error {
	name, protocol := filepath.Base(dir), eval.ProtocolFor(dir)
	if c.MinFace != 0 {
		protocol.MinFace = c.MinFace
	}
	if len(c.At) > 0 {
		protocol.Alarms = c.At
	}
	set, err := dataset.Load(dir)
	if err != nil {
		return err
	}
	peers, err := set.Peers()
	if err != nil {
		return err
	}
	detections, err := eval.Detect(ctx, set, m, c.options(protocol.MinFace), eval.Progress(cli.Stderr, name, len(set.Images)))
	if err != nil {
		return err
	}
	ours := eval.Score(set, dataset.Run{Name: "snowface " + c.Preset.String(), Detections: detections}, protocol.MinFace)
	results := []eval.Result{ours}
	for _, peer := range peers {
		results = append(results, eval.Score(set, peer, protocol.MinFace))
	}

	title := fmt.Sprintf("%s: %d images, %d faces of %d px or more", name, len(set.Images), len(ours.Faces), protocol.MinFace)
	fmt.Fprintln(cli.Stdout, title)
	if err := printRecall(cli.Stdout, results, protocol.Alarms); err != nil {
		return err
	}
	recall, alarms := ours.AtThreshold(model.DefaultThreshold)
	fmt.Fprintf(cli.Stdout, "At the default threshold: recall %.3f, %d false alarms\n", recall, alarms)

	stem := filepath.Join(c.Out, name)
	if err := eval.RecallChart(title, results).Save(stem + ".png"); err != nil {
		return err
	}
	fmt.Fprintf(cli.Stdout, "Curve: %s.png\n", stem)
	if c.Errors {
		if err := errors.Join(
			eval.SaveSheet(ctx, stem+"-misses.png", set, ours.Misses(slices.Max(protocol.Alarms))),
			eval.SaveSheet(ctx, stem+"-alarms.png", set, eval.Strongest(ours.Alarms)),
		); err != nil {
			return err
		}
		fmt.Fprintf(cli.Stdout, "Errors: %[1]s-misses.png, %[1]s-alarms.png\n", stem)
	}
	_, err = fmt.Fprintln(cli.Stdout)
	return err
}

func printRecall(out io.Writer, results []eval.Result, alarms []int) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "Recall at false alarms")
	for _, n := range alarms {
		fmt.Fprintf(table, "\t%d", n)
	}
	for _, result := range results {
		fmt.Fprint(table, "\n", result.Name)
		for _, n := range alarms {
			fmt.Fprintf(table, "\t%.3f", result.Recall(n))
		}
	}
	fmt.Fprintln(table)
	return table.Flush()
}
