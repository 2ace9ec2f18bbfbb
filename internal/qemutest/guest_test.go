package qemutest

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestCounterReportsEachCommand(t *testing.T) {
	// Anywhere but as the first process, init refuses to run.
	program := filepath.Join(t.TempDir(), "program")
	if err := Build(t.Context(), ARM64, "./guestinit", program); err != nil {
		t.Fatal(err)
	}
	results, err := Guest{
		Machine:  Counter,
		Files:    map[string]string{"/bin/program": program},
		Commands: [][]string{{"/bin/program"}, {"/absent"}},
	}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if r := results[0]; r.ExitCode != 2 || !strings.HasPrefix(r.Output, "guestinit restarts") {
		t.Errorf("the program gave %+v", r)
	}
	if r := results[1]; r.ExitCode != -1 || !strings.Contains(r.Output, "no such file") {
		t.Errorf("a missing program gave %+v", r)
	}
}

func TestUnfinishedCommandHasNoResult(t *testing.T) {
	console := "boot\r\n--- guest command begins\r\nok\r\n--- guest command exits 0\r\n--- guest command begins\r\nKernel panic\r\n"
	if got := parseConsole(console); len(got) != 1 || got[0] != (Result{Output: "ok\n"}) {
		t.Errorf("got %+v", got)
	}
}
