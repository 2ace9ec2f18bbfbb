// Command guestinit is the first process of a qemutest guest.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"

	"golang.org/x/sys/unix"

	"snowface/internal/qemutest/plan"
)

func main() {
	if os.Getpid() != 1 {
		fmt.Fprintln(os.Stderr, "guestinit restarts the machine, and so runs only as a guest's first process")
		os.Exit(2)
	}
	if err := follow(); err != nil {
		fmt.Println("init:", err)
	}
	// Let the console drain. Under -no-reboot, a restart ends QEMU.
	_ = unix.IoctlSetInt(1, unix.TCSBRK, 1)
	fmt.Println("init:", unix.Reboot(unix.LINUX_REBOOT_CMD_RESTART))
}

func follow() error {
	text, err := os.ReadFile(plan.Path)
	if err != nil {
		return err
	}
	var steps plan.Plan
	if err := json.Unmarshal(text, &steps); err != nil {
		return err
	}
	if err := mount(); err != nil {
		return err
	}
	for _, module := range steps.Modules {
		if err := load(module); err != nil {
			return fmt.Errorf("%s: %w", module.Path, err)
		}
	}
	for _, command := range steps.Commands {
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		fmt.Print(plan.Begin)
		if err := cmd.Run(); err != nil {
			fmt.Println(err)
		}
		fmt.Printf("%s%d\n", plan.End, cmd.ProcessState.ExitCode())
	}
	return nil
}

func mount() error {
	for _, m := range []struct{ kind, dir string }{
		{"devtmpfs", "/dev"}, {"proc", "/proc"}, {"sysfs", "/sys"}, {"debugfs", "/sys/kernel/debug"},
	} {
		if err := os.MkdirAll(m.dir, 0o755); err != nil {
			return err
		}
		if err := unix.Mount(m.kind, m.dir, m.kind, 0, ""); err != nil {
			return fmt.Errorf("mounting %s: %w", m.dir, err)
		}
	}
	return os.MkdirAll("/tmp", 0o777)
}

func load(module plan.Module) error {
	file, err := os.Open(module.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	return unix.FinitModule(int(file.Fd()), module.Parameters, 0)
}
