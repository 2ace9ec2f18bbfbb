// Command snowface-lab trains and scores models. It is for a desk, not a board.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

// commands lists the subcommands. A Run method may take a context.Context,
// which ends on SIGINT or SIGTERM, and a *kong.Context for its output streams.
// A Validate method reports bad usage.
type commands struct {
	Train trainCommand `cmd:"" help:"Train a model on labelled images."`
	Eval  evalCommand  `cmd:"" help:"Score a model on labelled images, beside other detectors."`
	Paper paperCommand `cmd:"" help:"Repeat the experiments of the two papers on SNoW."`
}

const exitUsage = 2

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	err := execute(ctx, os.Args[1:])
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, "snowface-lab:", err)
	if errors.As(err, new(*kong.ParseError)) {
		os.Exit(exitUsage)
	}
	os.Exit(1)
}

func execute(ctx context.Context, args []string, options ...kong.Option) error {
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := kong.Must(&commands{}, append(options,
		kong.Name("snowface-lab"),
		kong.Description("Train and score Snowface's models."),
		kong.BindTo(ctx, (*context.Context)(nil)),
	)...).Parse(args)
	if err != nil {
		return fmt.Errorf("%w (see snowface-lab --help)", err)
	}
	return command.Run()
}
