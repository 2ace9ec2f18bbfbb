//go:build soak

package soak

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const patience = 5 * time.Minute

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "rpicam-vid" {
		rpicamVid()
		return
	}
	m.Run()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// daemon is the real program, with its files in one folder.
type daemon struct {
	testing.TB
	folder, page string
	process      *exec.Cmd
	events       bytes.Buffer // what --json printed; read it after stop
}

func newDaemon(t testing.TB) *daemon {
	d := &daemon{TB: t, folder: t.TempDir()}
	build := exec.Command("../../scripts/build-release.sh", filepath.Join(d.folder, "snowface"))
	build.Stderr = os.Stderr
	must(t, build.Run())
	self, err := os.Executable()
	must(t, err)
	must(t, os.Symlink(self, d.path("rpicam-vid")))
	must(t, os.Mkdir(d.path("state"), 0o700))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	d.page = listener.Addr().String()
	listener.Close()
	return d
}

func (d *daemon) path(name string) string { return filepath.Join(d.folder, name) }

func (d *daemon) configure(yaml string) {
	must(d, os.WriteFile(d.path("snowface.yaml"), fmt.Appendf(nil, "id: soak\nweb: {listen: %q}\n%s", d.page, yaml), 0o600))
}

// start runs the daemon, through a wrapper that ends in exec if one is given.
func (d *daemon) start(wrapper ...string) {
	log, err := os.Create(d.path("log"))
	must(d, err)
	defer log.Close()
	wrapper = append(wrapper, d.path("snowface"), "run", "--json", "--config", d.path("snowface.yaml"))
	process := exec.Command(wrapper[0], wrapper[1:]...)
	process.Env = append(os.Environ(), "PATH="+d.folder+":"+os.Getenv("PATH"), "STATE_DIRECTORY="+d.path("state"))
	process.Stdout, process.Stderr = &d.events, log
	process.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	must(d, process.Start())
	d.process = process
	d.Cleanup(func() {
		_ = process.Process.Kill() // fails only if it has exited
		if log := d.log(); d.Failed() {
			d.Logf("the daemon's log ends:\n%s", log[max(0, len(log)-4000):])
		}
	})
}

func (d *daemon) signal(signal syscall.Signal) { must(d, d.process.Process.Signal(signal)) }

func (d *daemon) stop() {
	d.signal(syscall.SIGTERM)
	must(d, d.process.Wait())
}

func (d *daemon) log() string {
	text, err := os.ReadFile(d.path("log"))
	must(d, err)
	return string(text)
}

func (d *daemon) eventually(what string, every time.Duration, holds func() bool) {
	d.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(every) {
		if time.Now().After(deadline) {
			d.Fatal("gave up waiting for", what)
		}
	}
}

// metric returns -1 while the page does not answer.
func (d *daemon) metric(name string) int {
	response, err := http.Get("http://" + d.page + "/metrics")
	if err != nil {
		return -1
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(d, err)
	return d.numberAfter(string(text), name+" ")
}

// numberAfter reads the number on the line that starts with the label.
func (d *daemon) numberAfter(text, label string) (number int) {
	_, rest, _ := strings.Cut(text, "\n"+label)
	if _, err := fmt.Sscan(rest, &number); err != nil {
		d.Fatalf("no number after %q: %v", label, err)
	}
	return number
}

func (d *daemon) await(metric string, value int) {
	d.Helper()
	d.eventually(fmt.Sprint(metric, " to be ", value), 50*time.Millisecond, func() bool { return d.metric(metric) == value })
}

func (d *daemon) awaitMore(metric string, more int) {
	d.Helper()
	goal := max(d.metric(metric), 0) + more
	d.eventually(fmt.Sprint(metric, " to reach ", goal), 50*time.Millisecond, func() bool { return d.metric(metric) >= goal })
}

func (d *daemon) proc(name string) string {
	return fmt.Sprint("/proc/", d.process.Process.Pid, "/", name)
}

// kilobytes reads a line of /proc/PID/status.
func (d *daemon) kilobytes(name string) int {
	text, err := os.ReadFile(d.proc("status"))
	must(d, err)
	return d.numberAfter(string(text), name+":")
}

func (d *daemon) descriptors() int {
	entries, err := os.ReadDir(d.proc("fd"))
	must(d, err)
	return len(entries)
}

// children includes those that have ended and were not reaped.
func (d *daemon) children() (pids []int) {
	lists, err := filepath.Glob(d.proc("task/*/children"))
	must(d, err)
	for _, list := range lists {
		text, _ := os.ReadFile(list) // its thread may have ended
		for field := range strings.FieldsSeq(string(text)) {
			pid, err := strconv.Atoi(field)
			must(d, err)
			pids = append(pids, pid)
		}
	}
	return pids
}
