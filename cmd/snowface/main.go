// Command snowface is the face-detector daemon and the tools that go with it.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"snowface/daemon/config"
)

// commands lists the subcommands. A Run method may take a context.Context,
// which ends on SIGINT or SIGTERM.
type commands struct {
	Run         runCommand         `cmd:"" help:"Watch a camera, and drive the pins and MQTT."`
	Demo        demoCommand        `cmd:"" help:"Run on a built-in scene with a simulated pin: no camera or board needed."`
	Watch       watchCommand       `cmd:"" help:"Follow the running daemon: run commands as presence changes, or print a target."`
	Detect      detectCommand      `cmd:"" help:"Find the faces in still images."`
	Setup       setupCommand       `cmd:"" help:"Ask for the camera, broker, pin and page password, try each, and write the configuration."`
	Doctor      doctorCommand      `cmd:"" help:"Check the camera, pins, broker, permissions and speed, and say how to fix what is wrong."`
	PinsOff     pinsOffCommand     `cmd:"" help:"Make every output pin inactive, as after a crash."`
	CheckConfig checkConfigCommand `cmd:"" help:"Print the settings in force, or the mistake in a configuration file."`
	Version     versionCommand     `cmd:"" help:"Print the version."`
}

// Exit statuses other than success.
const (
	exitFailure = 1
	exitUsage   = 2
)

// usageError marks a mistake on the command line that the parser cannot see.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func main() { os.Exit(execute(os.Args[1:])) }

func newParser() *kong.Kong {
	return kong.Must(&commands{},
		kong.Name("snowface"),
		kong.Description("Find faces with a camera, and tell GPIO pins and MQTT."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	)
}

func execute(args []string) int {
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := newParser().Parse(args)
	if err != nil {
		return report(usageError{fmt.Errorf("%w (see snowface --help)", err)})
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	command.BindTo(ctx, (*context.Context)(nil))
	return report(command.Run())
}

// report prints err, if any, and returns the exit status that it calls for.
func report(err error) int {
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "snowface:", err)
	if errors.As(err, new(usageError)) || errors.As(err, new(*config.Error)) {
		return exitUsage
	}
	return exitFailure
}
