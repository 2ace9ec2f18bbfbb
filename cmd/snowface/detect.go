package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"snowface/model"
)

type detectCommand struct {
	Files     []string     `arg:"" optional:"" name:"file" help:"Images (JPEG, PNG, GIF, BMP, WebP, PGM), folders of them, or - for standard input."`
	JSON      bool         `help:"Print each image's line as JSON."`
	MinFace   int          `placeholder:"PX" default:"40" help:"Smallest face to look for (default: ${default})."`
	Threshold float64      `placeholder:"T" default:"0.5" help:"Lowest score to print, from 0 to 1 (default: ${default})."`
	Preset    model.Preset `placeholder:"NAME" help:"fast (the default) or thorough."`
	Model     string       `placeholder:"FILE" help:"Model to use instead of the built-in one."`
	Out       string       `placeholder:"DIR" help:"Write copies with the boxes drawn into this folder."`
}

func (c detectCommand) Run(ctx context.Context) error {
	if len(c.Files) == 0 {
		if info, err := os.Stdin.Stat(); err != nil || info.Mode()&os.ModeCharDevice != 0 { // a terminal, or /dev/null
			return usageError{errors.New("name an image or a folder, or pipe an image in")}
		}
		c.Files = []string{standardInput}
	}
	return c.detect(ctx, os.Stdin, os.Stdout, os.Stderr)
}

func (c detectCommand) detect(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) error {
	options := model.Options{MaxWidth: 1, MaxHeight: 1, MinFace: c.MinFace, Threshold: c.Threshold, Preset: c.Preset}
	if err := options.Validate(); err != nil {
		return usageError{err}
	}
	if first := slices.Index(c.Files, standardInput); first >= 0 && slices.Contains(c.Files[first+1:], standardInput) {
		return usageError{errors.New("standard input (-) can be read only once")}
	}
	network, err := model.Load(c.Model)
	if err != nil {
		return err
	}
	stills := listStills(c.Files, c.Out)
	if c.Out != "" {
		if err := planCopies(stills, c.Out); err != nil {
			return err
		}
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	failures := 0
	for i, outcome := range examineAll(ctx, stills, examiner{network: network, options: options, stdin: stdin}) {
		var result finding
		select {
		case result = <-outcome:
		case <-ctx.Done():
			return errors.New("interrupted")
		}
		if result.report != nil {
			if err := result.report.print(stdout, c.JSON); err != nil {
				return err
			}
		}
		if result.err != nil {
			if len(stills) == 1 {
				return stills[i].blame(result.err)
			}
			fmt.Fprintln(stderr, "snowface:", stills[i].blame(result.err))
			failures++
		}
	}
	if failures > 0 {
		return fmt.Errorf("%d of %d inputs failed", failures, len(stills))
	}
	return nil
}

// examineAll shares the stills among the cores, with a copy of the examiner for
// each. It returns at once; every still's finding comes on a channel of its own.
func examineAll(ctx context.Context, stills []still, e examiner) []chan finding {
	outcomes := make([]chan finding, len(stills))
	for i := range outcomes {
		outcomes[i] = make(chan finding, 1)
	}
	cores := runtime.GOMAXPROCS(0)
	workers := min(cores, len(stills))
	e.threads, e.pixels = min(cores/workers, model.MaxThreads), semaphore.NewWeighted(pixelBudget)
	var taken atomic.Int64
	for range workers {
		go func(e examiner) {
			defer e.release()
			for i := taken.Add(1) - 1; i < int64(len(stills)) && ctx.Err() == nil; i = taken.Add(1) - 1 {
				outcomes[i] <- e.examine(ctx, stills[i])
			}
		}(e)
	}
	return outcomes
}
