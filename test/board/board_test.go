//go:build board

package board

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// patience bounds every wait. An emulated board on a busy machine is slow.
const patience = 5 * time.Minute

// board is an arm64 Debian under QEMU. Its SSH port on loopback is its only link to any network.
type board struct {
	*testing.T // the step under way

	image   string // the folder that image.sh made
	folder  string // the disk, the console's log and the sockets
	sshPort string
	qemu    *exec.Cmd
}

func newBoard(t *testing.T) *board {
	b := &board{T: t, image: os.Getenv("BOARD_IMAGE"), folder: t.TempDir()}
	if b.image == "" {
		t.Fatal("BOARD_IMAGE is not set: run make test-board")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	b.must(err)
	_, b.sshPort, _ = net.SplitHostPort(listener.Addr().String())
	listener.Close()
	b.must(os.WriteFile(b.path("ssh_config"), fmt.Appendf(nil, `HostName 127.0.0.1
Port %s
IdentityFile %s/key
IdentitiesOnly yes
BatchMode yes
StrictHostKeyChecking accept-new
UserKnownHostsFile %[3]s/known_hosts
ControlPath %[3]s/ssh
LogLevel error
`, b.sshPort, b.image, b.folder), 0o600))
	b.must(exec.Command("cp", "--sparse=always", filepath.Join(b.image, "disk.img"), b.folder).Run())
	t.Cleanup(b.cutPower)
	b.boot()
	return b
}

func (b *board) path(name string) string { return filepath.Join(b.folder, name) }

func (b *board) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *board) boot() {
	b.Helper()
	b.qemu = exec.Command("qemu-system-aarch64", "-M", "virt", "-cpu", "cortex-a53", "-m", "1024",
		"-kernel", filepath.Join(b.image, "vmlinuz"), "-initrd", filepath.Join(b.image, "initrd.cpio"),
		"-append", "console=ttyAMA0 quiet panic=-1", "-no-reboot", "-display", "none",
		"-drive", "if=none,id=disk,format=raw,file="+b.path("disk.img"), "-device", "virtio-blk-device,drive=disk",
		"-netdev", "user,id=net,restrict=on,hostfwd=tcp:127.0.0.1:"+b.sshPort+"-:22", "-device", "virtio-net-device,netdev=net",
		"-monitor", "unix:"+b.path("monitor")+",server,nowait", "-serial", "file:"+b.path("console"))
	b.qemu.Stderr, b.qemu.SysProcAttr = os.Stderr, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	b.must(b.qemu.Start())
	b.eventually("SSH answers", func() bool {
		// Later commands share this connection, which ends with the board.
		return exec.Command("ssh", "-F", b.path("ssh_config"), "-o", "ConnectTimeout=20", "-fNM", "pi@board").Run() == nil
	})
	b.run("systemctl is-system-running --wait")
}

// cutPower stops the board at once. What its kernel had not written to the disk is lost.
func (b *board) cutPower() {
	_ = b.qemu.Process.Kill() // fails only if it has exited
	_ = b.qemu.Wait()
}

// try runs a shell script on the board as root, and returns what it printed.
func (b *board) try(script string, input []byte) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	quoted := "'" + strings.ReplaceAll(script, "'", `'\''`) + "'"
	ssh := exec.CommandContext(ctx, "ssh", "-F", b.path("ssh_config"), "pi@board", "sudo bash -ec "+quoted)
	ssh.Stdin, ssh.WaitDelay = strings.NewReader(string(input)), time.Second
	output, err := ssh.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", script, err, output)
	}
	return strings.TrimSpace(string(output)), err
}

func (b *board) run(script string) string {
	b.Helper()
	output, err := b.try(script, nil)
	b.must(err)
	return output
}

func (b *board) write(path string, content []byte) {
	b.Helper()
	_, err := b.try("install -D -m 644 <(cat) "+path, content)
	b.must(err)
}

// expect fails unless the script prints the text.
func (b *board) expect(script, text string) {
	b.Helper()
	if output := b.run(script); !strings.Contains(output, text) {
		b.Fatalf("%s printed %q, without %q", script, output, text)
	}
}

// await repeats a script until it prints the text.
func (b *board) await(script, text string) {
	b.Helper()
	b.eventually(fmt.Sprintf("%s prints %q", script, text), func() bool {
		output, err := b.try(script, nil)
		return err == nil && strings.Contains(output, text)
	})
}

func (b *board) eventually(what string, holds func() bool) {
	b.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(500 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatalf("gave up waiting until %s", what)
		}
	}
}

// monitor gives QEMU a command, and returns the last line of its answer.
func (b *board) monitor(command string) string {
	b.Helper()
	conn, err := net.Dial("unix", b.path("monitor"))
	b.must(err)
	defer conn.Close()
	b.must(conn.SetDeadline(time.Now().Add(patience)))
	fmt.Fprintln(conn, command)
	var answer string
	for reader := bufio.NewReader(conn); strings.Count(answer, "(qemu)") < 2; {
		more, err := reader.ReadString(')')
		b.must(err)
		answer += more
	}
	lines := strings.Split(answer, "\r\n")
	return lines[len(lines)-2]
}

// Levels of a GPIO line.
const (
	high, low = "high", "low"
	undriven  = "undriven"
)

// line reads a GPIO line from the registers of the board's PL061, past daemon and kernel alike.
func (b *board) line(number int) string {
	b.Helper()
	const data, direction = 0x090303fc, 0x09030400
	set := func(register int) bool {
		_, text, _ := strings.Cut(b.monitor(fmt.Sprintf("xp /1wx %#x", register)), ": ")
		value, err := strconv.ParseUint(text, 0, 32)
		b.must(err)
		return value>>number&1 == 1
	}
	switch {
	case !set(direction):
		return undriven
	case set(data):
		return high
	}
	return low
}

// deployCommand is make deploy, with more variables if given.
func (b *board) deployCommand(variables ...string) *exec.Cmd {
	command := exec.Command("make", "-s", "-C", "../..", "deploy", "HOST=pi@board", "SSH=ssh -F "+b.path("ssh_config"))
	command.Args = append(command.Args, variables...)
	return command
}

func (b *board) deploy(variables ...string) (string, error) {
	b.Helper()
	output, err := b.deployCommand(variables...).CombinedOutput()
	b.Logf("make deploy:\n%s", output)
	return string(output), err
}

// step runs one subtest. Each builds on the one before, so a failure ends the test.
func (b *board) step(name string, check func()) {
	parent := b.T
	passed := parent.Run(name, func(t *testing.T) {
		b.T = t
		check()
	})
	b.T = parent
	if !passed {
		journal, _ := b.try("journalctl --no-pager --lines 80 --unit 'snowface*'", nil)
		console, _ := os.ReadFile(b.path("console"))
		b.Fatalf("the board's journal, or else its console:\n%s", cmp.Or(journal, string(console)))
	}
}
