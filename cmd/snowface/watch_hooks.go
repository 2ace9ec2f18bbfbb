package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/kballard/go-shellquote"
)

// hookBacklog is how many changes may wait behind a slow command. Beyond it
// the oldest are skipped, so the last command always fits the room.
const hookBacklog = 64

// hooks runs the user's commands, one at a time and in order.
type hooks struct {
	commands map[heldPresence][]string
	timeout  time.Duration
	queue    chan heldPresence
	output   io.Writer
	log      *slog.Logger
}

func (c *watchCommand) newHooks(output io.Writer, log *slog.Logger) (*hooks, error) {
	if c.Timeout <= 0 {
		return nil, fmt.Errorf("--timeout %v: must be above zero", c.Timeout)
	}
	h := &hooks{
		commands: map[heldPresence][]string{}, timeout: c.Timeout,
		queue: make(chan heldPresence, hookBacklog), output: output, log: log,
	}
	for held, text := range map[heldPresence]string{presenceOn: c.On, presenceOff: c.Off, presenceUnknown: c.Unknown} {
		words, err := shellquote.Split(text)
		if err == nil && len(words) > 0 {
			h.commands[held] = words
			_, err = exec.LookPath(words[0])
		}
		if err != nil {
			return nil, fmt.Errorf("--%s: %w", held, err)
		}
	}
	return h, nil
}

func (h *hooks) enqueue(now heldPresence) { sendDroppingOldest(h.queue, now) }

func (h *hooks) run(ctx context.Context) {
	var last heldPresence
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-h.queue:
			hook := now
			if hook == presenceUnknown && h.commands[hook] == nil {
				hook = presenceOff // as a presence pin goes inactive
			}
			if words := h.commands[hook]; hook != last && words != nil {
				if err := h.execute(ctx, words, now); err != nil && ctx.Err() == nil {
					h.log.Error("command failed", "flag", "--"+hook, "program", words[0], "error", err)
				}
			}
			last = hook
		}
	}
}

func (h *hooks) execute(ctx context.Context, words []string, now heldPresence) error {
	ctx, cancel := context.WithTimeout(ctx, h.timeout)
	defer cancel()
	command := exec.CommandContext(ctx, words[0], words[1:]...)
	command.Env = append(os.Environ(), "SNOWFACE_PRESENCE="+string(now))
	command.Stdout, command.Stderr = h.output, h.output // standard output belongs to --json
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	err := command.Run()
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("killed after the --timeout of %v", h.timeout)
	}
	return err
}
