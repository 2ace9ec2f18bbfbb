package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/google/renameio/v2"

	"snowface/model/paper"
)

type paperCommand struct {
	Data string   `placeholder:"DIR" env:"DATA" default:"../shared/data" help:"Folder that holds train/ and bench/ (default: ${default})."`
	Work string   `placeholder:"DIR" default:"build/paper" help:"Folder for models, results and plots (default: ${default}). Models that it lacks are trained."`
	Only []string `placeholder:"PART" help:"Run only these of networks, shipped, ablations, merging and cbcl. The others' last results are kept."`
	Page string   `placeholder:"FILE" help:"Page whose tables to replace, such as docs/papers.md. The plots then go in images/ beside it."`
}

func (c *paperCommand) Validate() error {
	for _, name := range c.Only {
		if !slices.Contains(paper.Parts(), name) {
			return fmt.Errorf("--only %s: the parts are %s", name, strings.Join(paper.Parts(), ", "))
		}
	}
	return nil
}

func (c *paperCommand) Run(ctx context.Context, cli *kong.Context) error {
	if len(c.Only) == 0 {
		c.Only = paper.Parts()
	}
	report, err := paper.Lab{Data: c.Data, Work: c.Work, Log: cli.Stderr}.Run(ctx, c.Only)
	if err != nil {
		return err
	}
	fmt.Fprint(cli.Stdout, report.Markdown())
	plots := c.Work
	if c.Page != "" {
		if err := fillPage(c.Page, report); err != nil {
			return err
		}
		plots = filepath.Join(filepath.Dir(c.Page), "images")
	}
	if err := os.MkdirAll(plots, 0o755); err != nil {
		return err
	}
	fmt.Fprintln(cli.Stdout, "Plots:", filepath.Join(plots, "papers-*.png"))
	return report.SaveFigures(plots)
}

func fillPage(path string, report *paper.Report) error {
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	filled, err := report.Fill(string(page))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return renameio.WriteFile(path, []byte(filled), 0o644)
}
