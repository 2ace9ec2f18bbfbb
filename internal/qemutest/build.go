package qemutest

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// Target is a kind of Pi to compile for.
type Target string

// The targets.
const (
	ARM64 Target = "arm64"
	ARMv7 Target = "armv7"
	ARMv6 Target = "armv6"
)

// Build compiles a main package into a static program.
func Build(ctx context.Context, target Target, pkg, output string) error {
	return target.goTool(ctx, "build", "-buildvcs=false", "-o", output, pkg)
}

// BuildTests compiles a package's tests, those with the build tag "guest"
// included, into a static program.
func BuildTests(ctx context.Context, target Target, pkg, output string) error {
	return target.goTool(ctx, "test", "-c", "-vet=off", "-ldflags=-w", "-tags=guest", "-o", output, pkg)
}

func (t Target) goTool(ctx context.Context, args ...string) error {
	arch := []string{"GOARCH=" + string(t)}
	if version, ok := strings.CutPrefix(string(t), "armv"); ok {
		arch = []string{"GOARCH=arm", "GOARM=" + version}
	}
	_, err := run(ctx, "", slices.Concat([]string{"env", "CGO_ENABLED=0", "GOOS=linux"}, arch, []string{"go"}, args)...)
	return err
}

// RunTests boots the guest once, and in it runs the calling package's tests
// whose names start with TestGuest, from the arm64 and then the ARMv6 binary.
// Keep those tests in files with the build tag "guest".
func (g Guest) RunTests(t *testing.T) {
	t.Helper()
	targets := []Target{ARM64, ARMv6}
	files := map[string]string{}
	maps.Copy(files, g.Files)
	g.Files, g.Commands = files, nil
	for _, target := range targets {
		program := "/" + string(target) + ".test"
		files[program] = filepath.Join(t.TempDir(), program)
		if err := BuildTests(t.Context(), target, ".", files[program]); err != nil {
			t.Fatal(err)
		}
		g.Commands = append(g.Commands, []string{program, "-test.v", "-test.run=^TestGuest", "-test.timeout=3m"})
	}
	ctx, cancel := context.WithTimeout(t.Context(), 8*time.Minute)
	defer cancel()
	results, err := g.Run(ctx)
	if err != nil {
		t.Fatal(err)
	}
	for i, result := range results {
		t.Run(string(targets[i]), func(t *testing.T) {
			t.Log("\n" + result.Output)
			if result.ExitCode != 0 || !strings.Contains(result.Output, "--- PASS: TestGuest") {
				t.Errorf("exit code %d, or no test ran", result.ExitCode)
			}
		})
	}
}
