package child

import (
	"bytes"
	"errors"
	"os"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// tail drains a pipe, so that its writer never blocks, and keeps the end.
type tail struct {
	file *os.File
	conn syscall.RawConn

	mu   sync.Mutex
	kept [16 << 10]byte
	used int
}

// follow drains file until it is closed.
func follow(file *os.File) *tail {
	t := &tail{file: file}
	t.conn, _ = file.SyscallConn() // fails only for a nil file
	go func() { _ = t.conn.Read(t.drain) }()
	return t
}

// drain takes what is in the pipe, and reports whether the pipe has ended.
func (t *tail) drain(fd uintptr) (ended bool) {
	for {
		switch n, err := t.readOnce(fd); {
		case errors.Is(err, unix.EAGAIN):
			return false
		case n <= 0 && !errors.Is(err, unix.EINTR):
			return true
		}
	}
}

func (t *tail) readOnce(fd uintptr) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.used == len(t.kept) {
		// Cut between lines: half a secret could not be recognised and hidden.
		_, whole, _ := bytes.Cut(t.kept[len(t.kept)/2:], []byte("\n"))
		t.used = copy(t.kept[:], whole)
	}
	n, err := unix.Read(int(fd), t.kept[t.used:])
	t.used += max(n, 0)
	return n, err
}

// text includes what was written a moment ago and is still in the pipe.
func (t *tail) text() string {
	_ = t.conn.Control(func(fd uintptr) {
		for range 8 { // a full pipe, but no more, since the writer may never pause
			if n, _ := t.readOnce(fd); n <= 0 {
				return
			}
		}
	})
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.kept[:t.used])
}
