// Package mqtttest runs a real Mosquitto on loopback for tests and benchmarks,
// and listens to it.
package mqtttest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Patience bounds every wait. It is long because test machines can be very busy.
const Patience = 60 * time.Second

// T is the part of testing.TB that this package needs, so that a benchmark
// program can use it too.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
	TempDir() string
}

// Options change a broker from one that lets anybody do anything.
type Options struct {
	Username, Password string   // the only login accepted, if set
	Lines              []string // more of mosquitto.conf, for the listener under test
}

// Broker is a Mosquitto process. It keeps no messages across a restart.
type Broker struct {
	// URL is the listener under test, such as mqtt://127.0.0.1:40123.
	URL  string
	Port int

	t         T
	folder    string
	watchPort int // a second listener, always plain and open, for Subscribe and Publish
	process   *exec.Cmd
	exited    chan struct{}
}

// Start runs a broker that lets anybody in, until the test ends.
func Start(t T) *Broker {
	t.Helper()
	return StartWith(t, Options{})
}

// StartWith is Start with options.
func StartWith(t T, options Options) *Broker {
	t.Helper()
	b := &Broker{t: t, folder: t.TempDir(), Port: reservePort(t), watchPort: reservePort(t)}
	b.URL = "mqtt://" + loopback(b.Port)
	lines := []string{
		"per_listener_settings true", "user root", // so that it does not drop to a user who cannot read the folder
		"set_tcp_nodelay true", "max_queued_messages 100000", "log_dest stderr",
		fmt.Sprintf("listener %d 127.0.0.1", b.Port),
		fmt.Sprintf("allow_anonymous %t", options.Username == ""),
	}
	if options.Username != "" {
		passwords := b.write("passwords", "")
		if output, err := exec.Command("mosquitto_passwd", "-b", passwords, options.Username, options.Password).CombinedOutput(); err != nil {
			t.Fatalf("mosquitto_passwd: %v: %s", err, output)
		}
		lines = append(lines, "password_file "+passwords)
	}
	lines = append(lines, options.Lines...)
	lines = append(lines, fmt.Sprintf("listener %d 127.0.0.1", b.watchPort), "allow_anonymous true")
	b.write("mosquitto.conf", strings.Join(lines, "\n")+"\n")
	t.Cleanup(b.Kill)
	b.Restart()
	return b
}

func loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

// reservePort keeps a port bound but not listening. Mosquitto can still take it,
// while no other test is given it, even when the broker is down.
func reservePort(t T) int {
	t.Helper()
	fd, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	must(t, err)
	t.Cleanup(func() { _ = syscall.Close(fd) })
	must(t, syscall.SetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1))
	must(t, syscall.Bind(fd, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	bound, err := syscall.Getsockname(fd)
	must(t, err)
	return bound.(*syscall.SockaddrInet4).Port
}

func must(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("mqtttest: %v", err)
	}
}

func (b *Broker) write(name, text string) string {
	path := filepath.Join(b.folder, name)
	must(b.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// Restart kills the broker if it runs, and starts an empty one on the same port.
func (b *Broker) Restart() {
	b.t.Helper()
	b.Kill()
	program, err := exec.LookPath("mosquitto")
	if err != nil {
		program = "/usr/sbin/mosquitto" // not on an ordinary user's path
	}
	log, err := os.Create(filepath.Join(b.folder, "log"))
	must(b.t, err)
	defer log.Close()
	process, exited := exec.Command(program, "-c", filepath.Join(b.folder, "mosquitto.conf")), make(chan struct{})
	process.Stderr, process.SysProcAttr = log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	must(b.t, process.Start())
	b.process, b.exited = process, exited
	go func() {
		_ = process.Wait() // it is always killed
		close(exited)
	}()
	for deadline := time.Now().Add(Patience); time.Now().Before(deadline); {
		if conn, err := net.Dial("tcp", loopback(b.watchPort)); err == nil {
			conn.Close()
			return
		}
		select {
		case <-exited:
			deadline = time.Time{}
		case <-time.After(2 * time.Millisecond):
		}
	}
	b.t.Fatalf("mosquitto did not start:\n%s", b.Log())
}

// Kill ends the broker without warning.
func (b *Broker) Kill() {
	if b.process != nil {
		_ = b.process.Process.Kill() // fails only if it has exited
		<-b.exited
		b.process = nil
	}
}

// Freeze stalls the broker with its connections open.
func (b *Broker) Freeze() { must(b.t, b.process.Process.Signal(syscall.SIGSTOP)) }

// Thaw undoes Freeze.
func (b *Broker) Thaw() { must(b.t, b.process.Process.Signal(syscall.SIGCONT)) }

// Log returns what the broker has logged since it last started.
func (b *Broker) Log() string {
	text, err := os.ReadFile(filepath.Join(b.folder, "log"))
	must(b.t, err)
	return string(text)
}
