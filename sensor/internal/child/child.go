// Package child runs a program that writes video to a pipe, and makes sure
// that it does not outlive its use.
package child

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// grace is how long a program has to end by itself, and again after SIGTERM.
const grace = 500 * time.Millisecond

// Process is a running program in a process group of its own.
type Process struct {
	// Output and Side read the program's descriptors 1 and 3. Reads fail once
	// the context ends.
	Output, Side *os.File

	cmd    *exec.Cmd
	stderr *tail
	exited chan struct{}
	exit   error // valid once exited is closed
	unhook func() bool
}

// Start starts cmd, whose outputs must not be set.
func Start(ctx context.Context, cmd *exec.Cmd) (*Process, error) {
	var readers, writers [3]*os.File
	defer func() { closeAll(writers[:]...) }()
	for i := range readers {
		var err error
		if readers[i], writers[i], err = os.Pipe(); err != nil {
			closeAll(readers[:]...)
			return nil, err
		}
	}
	WidenPipe(writers[0].Fd())
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = writers[0], writers[1], writers[2:]
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	p := &Process{Output: readers[0], Side: readers[2], cmd: cmd, exited: make(chan struct{})}

	started := make(chan error)
	go func() {
		// Pdeathsig follows the thread that started the child, not the process.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		if started <- err; err == nil {
			p.exit = cmd.Wait()
			p.signal(unix.SIGKILL) // whatever it left behind holds the pipes open
			close(p.exited)
		}
	}()
	if err := <-started; err != nil {
		closeAll(readers[:]...)
		return nil, err
	}
	p.stderr = follow(readers[1])
	p.unhook = context.AfterFunc(ctx, func() { closeAll(p.Output, p.Side) })
	return p, nil
}

// WidenPipe lets a pipe hold a whole frame, which saves many switches between
// writer and reader. A refusal only costs speed.
func WidenPipe(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, 1<<20) }

// Stderr returns the last few kB that the program has written there until now.
func (p *Process) Stderr() string { return p.stderr.text() }

// Exit is for after the end of Output. It returns nil if the program has ended
// with success.
func (p *Process) Exit() error {
	if !p.endsWithin(10 * grace) {
		return errors.New("closed its output")
	}
	return p.exit
}

// Close ends the program and all that it started, and reaps it.
func (p *Process) Close() error {
	p.unhook()
	closeAll(p.Output, p.Side)
	if p.running() {
		p.signal(unix.SIGTERM)
		if !p.endsWithin(grace) {
			p.signal(unix.SIGKILL)
			<-p.exited
		}
	}
	return p.stderr.file.Close()
}

func (p *Process) signal(s unix.Signal) { _ = unix.Kill(-p.cmd.Process.Pid, s) }

func (p *Process) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

func (p *Process) endsWithin(d time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(d):
		return false
	}
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		f.Close()
	}
}
