package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"snowface/internal/testkit"
)

const actAsMain = "SNOWFACE_TEST_MAIN"

// TestMain lets tests start this binary as snowface, for its signals and exit statuses.
func TestMain(m *testing.M) {
	if os.Getenv(actAsMain) != "" {
		main()
	}
	os.Exit(m.Run())
}

// process is a running snowface.
type process struct {
	*exec.Cmd
	t              testing.TB
	stdout, stderr testkit.Transcript
	status         func() int // waits for the exit
}

// launch starts a program with its state in the given folder.
func launch(t testing.TB, program, stateFolder string, args ...string) *process {
	t.Helper()
	p := &process{Cmd: exec.Command(program, args...), t: t}
	p.Env = append(os.Environ(), actAsMain+"=1", "STATE_DIRECTORY="+stateFolder)
	p.Stdout, p.Stderr = &p.stdout, &p.stderr
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	p.status = sync.OnceValue(func() int {
		overdue := time.AfterFunc(3*time.Minute, func() { _ = p.Process.Kill() })
		defer overdue.Stop()
		_ = p.Wait() // the status says it all
		return p.ProcessState.ExitCode()
	})
	t.Cleanup(func() {
		_ = p.Process.Kill() // it may have ended
		p.status()
	})
	return p
}

func (p *process) signal(s os.Signal) {
	p.t.Helper()
	if err := p.Process.Signal(s); err != nil {
		p.t.Fatalf("%v after logging\n%s", err, p.stderr.String())
	}
}

func (p *process) expectStatus(want int) {
	p.t.Helper()
	if got := p.status(); got != want {
		p.t.Fatalf("%v exited with %d, want %d, after logging\n%s", p.Args[1:], got, want, p.stderr.String())
	}
}

func saveAs(t testing.TB, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestExitStatuses(t *testing.T) {
	folder := t.TempDir()
	file := func(name, text string) string { return saveAs(t, filepath.Join(folder, name), text) }
	good := file("good.yaml", "web: {listen: ''}\nmqtt: {password: hunter2}")
	bad := file("bad.yaml", "camera:\n  sorce: auto")
	for _, c := range []struct {
		status int
		says   string
		args   []string
	}{
		{0, "Usage: snowface", nil},
		{0, "snowface ", []string{"version"}},
		{0, `password: "***"`, []string{"check-config", good}},
		{1, "absent.mp4", []string{"run", "--config", good, "--source", filepath.Join(folder, "absent.mp4")}},
		{2, "unknown flag --sorce", []string{"run", "--sorce", "x"}},
		{2, `bad.yaml: line 2: camera: unknown key "sorce": did you mean "source"?`, []string{"check-config", bad}},
		{2, "line 2", []string{"run", "--config", bad}},
		{2, "absent.yaml", []string{"run", "--config", filepath.Join(folder, "absent.yaml")}},
		{2, `device id "a/b"`, []string{"run", "--config", good, "--id", "a/b"}},
		{2, "mqtts://", []string{"run", "--config", good, "--broker", "ftp://pi:hunter2@127.0.0.1"}},
		{2, "empty.snow", []string{"run", "--config", good, "--model", file("empty.snow", "")}},
		{2, "cannot replay the camera", []string{"run", "--config", good, "--replay", "--source", "rtsp://pi:hunter2@127.0.0.1/"}},
	} {
		p := launch(t, os.Args[0], folder, c.args...)
		p.expectStatus(c.status)
		if said := p.stdout.String() + p.stderr.String(); !strings.Contains(said, c.says) || strings.Contains(said, "hunter2") {
			t.Errorf("%v said\n%s", c.args, said)
		}
	}
}
