package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

var (
	errInterrupted = errors.New("interrupted; nothing was written")
	errInputEnded  = errors.New("the input ended before the last question; nothing was written")
)

// prompter asks questions on a terminal, or reads one answer a line from a pipe.
// After a failure every question gets its default at once, and err says why.
type prompter struct {
	ctx      context.Context
	lines    *bufio.Scanner
	terminal *os.File // nil for a pipe
	out      io.Writer
	err      error
}

func newPrompter(ctx context.Context, in io.Reader, out io.Writer) *prompter {
	p := &prompter{ctx: ctx, lines: bufio.NewScanner(in), out: out}
	if file, ok := in.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		p.terminal = file
	}
	return p
}

func (p *prompter) stopped() bool {
	if p.err == nil && p.ctx.Err() != nil {
		p.err = errInterrupted
	}
	return p.err != nil
}

func (p *prompter) say(format string, args ...any) {
	if !p.stopped() {
		fmt.Fprintf(p.out, format+"\n", args...)
	}
}

// ask returns "" for a bare Enter. What that stands for is shown in brackets.
func (p *prompter) ask(question, shown string) string {
	return strings.TrimSpace(p.prompt(question, shown, false, p.readLine))
}

// askSecret is ask without the echo, and keeps spaces.
func (p *prompter) askSecret(question, shown string) string {
	if p.terminal == nil || p.stopped() {
		return p.prompt(question, shown, true, p.readLine)
	}
	fd := int(p.terminal.Fd())
	if before, err := term.GetState(fd); err == nil {
		defer func() { _ = term.Restore(fd, before) }() // an interrupt would leave the echo off
	}
	return p.prompt(question, shown, true, func() (string, error) {
		secret, err := term.ReadPassword(fd)
		return string(secret), err
	})
}

func (p *prompter) confirm(question string, usual bool) bool {
	choices := map[bool]string{true: "Y/n", false: "y/N"}[usual]
	for {
		switch strings.ToLower(p.ask(question, choices)) {
		case "":
			return usual && !p.stopped()
		case "y", "yes":
			return true
		case "n", "no":
			return false
		}
		p.say("  Please answer y or n.")
	}
}

func (p *prompter) prompt(question, shown string, hidden bool, read func() (string, error)) string {
	if p.stopped() {
		return ""
	}
	if shown != "" {
		question += " [" + shown + "]"
	}
	fmt.Fprintf(p.out, "%s: ", question)
	type answer struct {
		text string
		err  error
	}
	answers := make(chan answer, 1)
	go func() { // a read cannot be cancelled
		text, err := read()
		answers <- answer{text, err}
	}()
	var got answer
	select {
	case got = <-answers:
	case <-p.ctx.Done():
		got.err = errInterrupted
	}
	if p.err = got.err; errors.Is(got.err, io.EOF) {
		p.err = errInputEnded
	}
	if hidden || p.terminal == nil || p.err != nil {
		fmt.Fprintln(p.out)
	}
	return got.text
}

func (p *prompter) readLine() (string, error) {
	if !p.lines.Scan() {
		return "", cmp.Or(p.lines.Err(), io.EOF)
	}
	return strings.TrimPrefix(p.lines.Text(), "\uFEFF"), nil
}
