// Command bench times every path through Snowface, beside its peers, and prints
// Markdown tables. Run it with make bench.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

type section struct {
	name, title string
	run         func(*workshop) error
}

var sections = []section{
	{"pigo", "Beside pigo", besidePigo},
	{"recall", "Recall", recallTable},
	{"arm", "Instructions on ARM", countInstructions},
	{"decoder", "JPEG decoding", compareDecoders},
	{"threads", "Two threads", compareThreads},
	{"library", "The library at every size", libraryGrid},
	{"hostile", "Noise, textures and tiled faces", hostilePictures},
	{"detect", "snowface detect", timeDetect},
	{"replay", "snowface run on recordings", timeReplay},
	{"live", "snowface run on cameras", timeLive},
	{"v4l2", "snowface run on V4L2", countV4L2},
	{"lab", "snowface-lab", timeLab},
	{"packages", "The packages' own benchmarks", packageBenchmarks},
}

type arguments struct {
	Sections []string `arg:"" optional:"" enum:"${sections}" help:"Sections to run, by default all: ${sections}."`
	Data     string   `required:"" type:"existingdir" placeholder:"DIR" help:"The folder of training and test data."`
	Model    string   `type:"existingfile" placeholder:"FILE" help:"Model to use instead of the built-in one."`
	Plots    string   `type:"path" default:"../build/bench" placeholder:"DIR" help:"Folder for the scaling curves."`
	Every    int      `default:"1" placeholder:"N" help:"Use every Nth FDDB image, for a quick look."`
}

func main() {
	var names []string
	for _, s := range sections {
		names = append(names, s.name)
	}
	var args arguments
	cli := kong.Parse(&args, kong.Name("bench"), kong.Vars{"sections": strings.Join(names, ", ")})
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	cli.FatalIfErrorf(run(ctx, args))
}

// run goes on after a section fails, so that one missing tool costs one table.
func run(ctx context.Context, args arguments) error {
	w, err := newWorkshop(ctx, args)
	if err != nil {
		return err
	}
	defer w.close()
	fmt.Println(describeMachine())
	var failures []error
	for _, s := range sections {
		if len(args.Sections) > 0 && !slices.Contains(args.Sections, s.name) || ctx.Err() != nil {
			continue
		}
		fmt.Printf("\n## %s\n", s.title)
		start := time.Now()
		if err := s.run(w); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", s.name, err))
		}
		fmt.Fprintf(os.Stderr, "(%s took %.0f s)\n", s.name, time.Since(start).Seconds())
	}
	return errors.Join(append(failures, ctx.Err())...)
}
