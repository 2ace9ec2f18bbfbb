package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"snowface/daemon/config"
)

type setupCommand struct {
	Config string `placeholder:"FILE" help:"The file to write (default: /etc/snowface/snowface.yaml)."`
}

func (c setupCommand) Run(ctx context.Context) error {
	// A dropped SSH connection must not leave the service stopped or a relay on.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	return c.interview(thisMachine(c.Config), newPrompter(ctx, os.Stdin, os.Stdout))
}

// answers are the settings so far, with the passwords that were typed for them.
type answers struct {
	config.Config
	cameraPassword config.Secret
}

// setup holds one interview. It writes nothing before the last answer.
type setup struct {
	*prompter
	machine
	file    string
	answers answers
}

func (c setupCommand) interview(m machine, p *prompter) (err error) {
	s := &setup{prompter: p, machine: m, file: cmp.Or(c.Config, config.DefaultPath)}
	if err := checkWritable(s.file); err != nil {
		return err
	}
	if err := s.loadAnswers(); err != nil {
		return err
	}
	s.say("This writes %s. Enter takes the answer in brackets; Ctrl-C changes nothing.", s.file)
	running := s.serviceRuns()
	paused := running && s.confirm("The service holds the camera and the pins. Stop it until setup is done?", true)
	if paused {
		defer func() { err = errors.Join(err, s.startService()) }()
		if err := s.systemctl("stop", s.unit); err != nil {
			return fmt.Errorf("stopping %s: %w", s.unit, err)
		}
	}
	for _, step := range []func(*answers) error{s.askCamera, s.askBroker, s.askPin, s.askPage} {
		s.repeat(step)
	}
	if s.stopped() {
		return s.err
	}
	if err := s.save(); err != nil {
		return err
	}
	switch {
	case paused:
	case running:
		s.say("To use it: sudo systemctl reload %s", s.unit)
	case s.account != nil:
		s.say("To start: sudo systemctl enable --now %s", s.unit)
	default:
		s.say("To start: snowface run --config %s", shellWord(s.file))
	}
	return nil
}

func (s *setup) startService() error {
	if err := s.systemctl("start", s.unit); err != nil {
		return fmt.Errorf("starting %s again: %w", s.unit, err)
	}
	_, _ = io.WriteString(s.out, "The service is running again.\n") // the terminal may be gone
	return nil
}

func (s *setup) loadAnswers() error {
	settings, err := config.Load(s.file)
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			s.say("%v", err)
			if errors.Is(err, fs.ErrPermission) || !s.confirm("Start again from the defaults, keeping a copy of that file?", false) {
				return err
			}
		}
		settings = config.Default()
	}
	s.answers.Config = settings
	return nil
}

// repeat asks until the answers work, or the user keeps them as they are: a
// camera or a broker may just be switched off. Invalid answers cannot be kept.
func (s *setup) repeat(step func(*answers) error) {
	for !s.stopped() {
		s.say("")
		draft := s.answers
		draft.Pins = slices.Clone(draft.Pins)
		err := step(&draft)
		invalid := errors.As(err, new(*config.Error))
		if !invalid {
			s.answers = draft
		}
		if err == nil {
			return
		}
		s.tell("That does not work: %v", err)
		if !invalid && !s.confirm("Answer again? (n keeps it as it is)", true) {
			return
		}
	}
}

// tell prints the result of a trial, indented.
func (s *setup) tell(format string, args ...any) {
	s.say("  %s", strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", "\n  "))
}
