// Package qemutest runs programs on a real arm64 Linux kernel under QEMU, to
// test against its GPIO and V4L2 drivers or to count instructions. It needs
// Debian's qemu-system-arm, cpio and kmod, and downloads the kernel once.
package qemutest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"snowface/internal/qemutest/plan"
)

// Machine is an emulated computer. Both run arm64 and 32-bit ARM programs.
type Machine int

const (
	// Pi3 is a Raspberry Pi 3 B. Its header is /dev/gpiochip0, and debugfs is
	// mounted at /sys/kernel/debug.
	Pi3 Machine = iota
	// Counter is a Cortex-A53 whose clock advances one nanosecond for each
	// instruction, so that timers inside it count instructions.
	Counter
)

// Guest describes one boot.
type Guest struct {
	Machine Machine
	// Camera loads the vivid driver, as one webcam at /dev/video0.
	Camera bool
	// Files maps absolute paths in the guest to files or folders of the host.
	Files map[string]string
	// Commands run one after another, as root, in /. Each starts with the
	// absolute path of a static program. There is no shell.
	Commands [][]string
}

// Result is the outcome of one command.
type Result struct {
	Output   string // standard output and error
	ExitCode int    // -1 if it did not start or was killed
}

// Run boots the guest and returns a Result for each command. A command's
// failure is not an error.
func (g Guest) Run(ctx context.Context) ([]Result, error) {
	kernel, err := cachedKernel(ctx)
	if err != nil {
		return nil, fmt.Errorf("fetching the guest's kernel: %w", err)
	}
	work, err := os.MkdirTemp("", "qemutest")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)
	initrd, err := g.packInitrd(ctx, kernel, work)
	if err != nil {
		return nil, fmt.Errorf("packing the guest's files: %w", err)
	}

	args := []string{"-M", "raspi3b", "-dtb", filepath.Join(kernel, deviceTreeFile)}
	if g.Machine == Counter {
		args = strings.Fields("-M virt -cpu cortex-a53 -m 1024 -nic none -icount shift=0")
	}
	args = append(args, "-kernel", filepath.Join(kernel, kernelFile), "-initrd", initrd,
		"-append", "console=ttyAMA0 loglevel=1 panic=-1 cryptomgr.notests",
		"-display", "none", "-monitor", "none", "-serial", "stdio", "-no-reboot")
	console, err := exec.CommandContext(ctx, "qemu-system-aarch64", args...).CombinedOutput()
	results := parseConsole(string(console))
	if err != nil || len(results) != len(g.Commands) {
		return results, fmt.Errorf("the guest finished %d of %d commands (QEMU: %v):\n%s", len(results), len(g.Commands), err, console) //nolint:errorlint // err may be nil
	}
	return results, nil
}

func (g Guest) packInitrd(ctx context.Context, kernel, work string) (string, error) {
	root := filepath.Join(work, "root")
	if err := Build(ctx, ARM64, "snowface/internal/qemutest/guestinit", filepath.Join(root, "init")); err != nil {
		return "", err
	}
	steps := plan.Plan{Commands: g.Commands}
	links := map[string]string{"/modules": filepath.Join(kernel, "modules")}
	maps.Copy(links, g.Files)
	for guest, host := range links {
		if err := link(host, filepath.Join(root, guest)); err != nil {
			return "", err
		}
	}
	var err error
	if steps.Modules, err = g.modules(kernel); err != nil {
		return "", err
	}
	text, err := json.Marshal(steps)
	if err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(root, plan.Path), text, 0o644); err != nil {
		return "", err
	}
	_, err = run(ctx, root, "sh", "-c", "find -L . | cpio --quiet -o -L -H newc -O ../initrd.cpio")
	return filepath.Join(work, "initrd.cpio"), err
}

// modules returns the drivers to load, in order.
func (g Guest) modules(kernel string) ([]plan.Module, error) {
	var modules []plan.Module
	if g.Machine == Pi3 {
		modules = append(modules, plan.Module{Path: "/modules/" + watchdogDriver + ".ko"})
	}
	if !g.Camera {
		return modules, nil
	}
	order, err := os.ReadFile(filepath.Join(kernel, cameraDriver+orderSuffix))
	if err != nil {
		return nil, err
	}
	for name := range strings.FieldsSeq(string(order)) {
		modules = append(modules, plan.Module{Path: "/modules/" + name})
	}
	modules[len(modules)-1].Parameters = "n_devs=1 node_types=0x1 num_inputs=1 input_types=0"
	return modules, nil
}

func link(host, staged string) error {
	host, err := filepath.Abs(host)
	if err != nil {
		return err
	}
	if _, err := os.Stat(host); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(staged), 0o755); err != nil {
		return err
	}
	return os.Symlink(host, staged)
}

// parseConsole goes by the lines that init prints, because QEMU's exit status
// says nothing about what ran inside.
func parseConsole(console string) []Result {
	var results []Result
	for _, part := range strings.Split(strings.ReplaceAll(console, "\r", ""), plan.Begin)[1:] {
		output, rest, _ := strings.Cut(part, plan.End)
		status, _, _ := strings.Cut(rest, "\n")
		code, err := strconv.Atoi(status)
		if err != nil {
			break
		}
		results = append(results, Result{Output: output, ExitCode: code})
	}
	return results
}

// run returns a program's standard output.
func run(ctx context.Context, dir string, command ...string) (string, error) {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, &stderr)
	}
	return string(output), nil
}
