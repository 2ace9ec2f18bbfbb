//go:build board

package board

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"snowface/internal/scene"
)

const (
	configPath = "/etc/snowface/snowface.yaml"
	status     = "systemctl show --value --property StatusText snowface"
	mainPID    = "systemctl show --value --property MainPID snowface"
	clipPath   = "/srv/face.mp4"

	led, relay = 5, 6 // GPIO lines; the relay is active low
)

var faceConfig = fmt.Appendf(nil, `id: hall
camera: {source: %s, loop: true}
presence: {static_after: 0}
mqtt: {broker: localhost, username: hall}
pins:
  - {pin: %d, chip: gpiochip0}
  - {pin: %d, chip: gpiochip0, active_low: true}
`, clipPath, led, relay)

func TestBoard(t *testing.T) {
	b := newBoard(t)
	t.Cleanup(func() { // of the made-up versions
		made, _ := filepath.Glob("../../dist/snowface_99.*")
		for _, file := range made {
			os.Remove(file)
		}
	})
	b.step("a first deploy comes up without a camera", b.firstDeploy)
	b.step("the hardened unit reads a camera plugged in later", b.readsV4L2)
	b.step("libcamera and a stand-in for rpicam-vid run in the sandbox", b.runsRpicam)
	b.step("a face clip drives the pins and reaches Mosquitto", b.faceDrivesOutputs)
	b.step("a jump of the clock disturbs nothing", b.clockJumps)
	b.step("the watchdog restarts a frozen daemon", b.watchdogRestarts)
	b.step("after a kill, only the clean-up step turns the pins off", b.killTurnsPinsOff)
	b.step("a second instance serves a second camera", b.secondInstance)
	b.step("broken upgrades roll back", b.brokenUpgrades)
	b.step("a rollback outlives its connection", b.connectionLost)
	b.step("an upgrade keeps configuration and state", b.upgrade)
	b.step("a power cut during a write leaves a state that opens", b.powerCuts)
	b.step("the armhf build runs in the sandbox on arm64", b.armhfBuild)
	b.step("remove keeps the user's files and purge does not", b.removeAndPurge)
	b.step("the install guide leads from a .deb to discovery", b.followsInstallGuide)
}

func (b *board) firstDeploy() {
	_, err := b.deploy()
	b.must(err)
	b.expect(status, "Cannot see")
	b.expect("systemctl is-enabled snowface", "enabled")
	b.expect("ps -o user=,supgrp= $("+mainPID+") | xargs", "snowface video,")
	b.expect("stat -c %G:%a /dev/gpiochip0", "gpio:660")
	b.Log(b.run("systemd-analyze security --threshold=20 snowface >/tmp/rating; tail -n 1 /tmp/rating"))
}

func (b *board) readsV4L2() {
	pid := b.run(mainPID)
	b.run("modprobe vivid")
	b.await(status, "Watching /dev/")
	b.expect(mainPID, pid)
	b.expect("journalctl --unit snowface --output cat", "/dev/video0")
}

func (b *board) configure(config []byte) {
	b.Helper()
	b.write(configPath, config)
	b.run("systemctl reload snowface")
}

// The stand-in sends frames only if it may do what the real program needs first.
func (b *board) runsRpicam() {
	b.write("/usr/local/bin/rpicam-vid", []byte(`#!/bin/bash -e
[[ $1 != --list-cameras ]] || exit 0
cam --list | grep -q 'Available cameras'
exec 3<>/dev/media0 4<>/dev/video0
while head -c 460800 /dev/urandom; do sleep 1; done
`))
	b.run("chmod +x /usr/local/bin/rpicam-vid")
	b.configure([]byte(`camera: {source: "rpicam:"}`))
	b.await(status, "Watching rpicam:")
	b.run("rm /usr/local/bin/rpicam-vid")
}

// faceClip is ten minutes of H.264, at a size and rate that emulation keeps up with.
func (b *board) faceClip() []byte {
	frame := scene.Room(320, 240)
	scene.Person(frame, scene.Astronaut(), 160, 110, 80)
	path := b.path("face.mp4")
	ffmpeg := exec.Command("ffmpeg", "-v", "error", "-f", "rawvideo", "-pix_fmt", "gray", "-s", "320x240", "-r", "3", "-i", "-",
		"-vf", "loop=1800:1", "-pix_fmt", "yuv420p", "-preset", "ultrafast", path)
	ffmpeg.Stdin, ffmpeg.Stderr = bytes.NewReader(frame.Pix), os.Stderr
	b.must(ffmpeg.Run())
	clip, err := os.ReadFile(path)
	b.must(err)
	return clip
}

// topic is a script that prints the hall's next or retained message.
func topic(name string) string {
	return "mosquitto_sub -u hall -P 'pass word' -C 1 -W 20 -t snowface/hall/" + name
}

func (b *board) pinsAre(active bool) bool {
	if active {
		return b.line(led) == high && b.line(relay) == low
	}
	return b.line(led) == low && b.line(relay) == high
}

func (b *board) awaitPresence() {
	b.Helper()
	b.eventually("both pins are active", func() bool { return b.pinsAre(true) })
	b.await(topic("status"), "online")
	b.await(topic("presence"), "ON")
}

func (b *board) faceDrivesOutputs() {
	if level := b.line(led); level != undriven {
		b.Fatalf("the line is %s before any pin is configured", level)
	}
	b.run(`mosquitto_passwd -c -b /etc/mosquitto/passwords hall 'pass word'
		echo 'password_file /etc/mosquitto/passwords' >/etc/mosquitto/mosquitto.conf
		echo 'allow_anonymous false' >>/etc/mosquitto/mosquitto.conf
		systemctl restart mosquitto
		install -D -m 600 <(echo 'pass word') /etc/credstore/mqtt-password`)
	b.write(clipPath, b.faceClip())
	b.write(configPath, faceConfig)
	b.run("systemctl restart snowface")
	b.awaitPresence()
	b.expect(topic("faces"), `"score"`)
	b.expect("systemctl status snowface", "ffmpeg")
	b.expect("mosquitto_sub -u hall -P 'pass word' -C 1 -W 20 -t 'homeassistant/device/+/config'", "snowface/hall/presence")
	b.Log("memory of the unit, ffmpeg included:", b.run("systemctl show --value --property MemoryCurrent snowface"))
}

func (b *board) secondInstance() {
	b.write("/etc/snowface/garden.yaml", []byte("camera: {source: /dev/video0, fps: 1}\nweb: {listen: 127.0.0.1:8781}\n"))
	b.run("systemctl enable --now snowface@garden")
	b.await(status+"@garden", "Watching /dev/video0")
	b.run("test -d /var/lib/snowface@garden")
	b.expect(status, "Watching "+clipPath)
}

func (b *board) clockJumps() {
	pid := b.run(mainPID)
	const logged = "journalctl --unit snowface --output cat | sort"
	before := b.run(logged)
	// Each jump gets longer than the hold time and the camera's stall limit to do harm.
	b.run("date -s '+400 days'; sleep 12; date -s '-400 days'; sleep 12")
	b.expect(mainPID, pid)
	if said := b.run(logged); said != before || !b.pinsAre(true) {
		b.Fatalf("the visit did not go on in silence:\n%s", said)
	}
}

func (b *board) watchdogRestarts() {
	b.run("kill -STOP $(" + mainPID + ")")
	b.await("journalctl --unit snowface --output cat", "Failed with result 'watchdog'")
	b.await("systemctl show --property NRestarts snowface", "NRestarts=1")
	b.await(status, "Watching")
	b.awaitPresence()
}

// The PL061 keeps driving a released line, as a Raspberry Pi kernel does.
func (b *board) killTurnsPinsOff() {
	const dropIn = "/run/systemd/system/snowface.service.d/test.conf"
	kill := func(settings string) {
		b.write(dropIn, []byte("[Service]\nRestart=no\n"+settings))
		b.run("systemctl daemon-reload; systemctl start snowface")
		b.awaitPresence()
		b.run("kill -KILL $(" + mainPID + ")")
		b.await("systemctl show --property ActiveState snowface", "=failed")
		b.await(topic("status"), "offline")
	}
	if kill("ExecStopPost=\n"); !b.pinsAre(true) {
		b.Fatal("the pins went inactive without the clean-up step, so this test cannot tell whether it works")
	}
	if kill(""); !b.pinsAre(false) {
		b.Fatalf("after a kill the LED's line is %s and the relay's %s", b.line(led), b.line(relay))
	}
	b.run("rm " + dropIn + "; systemctl daemon-reload; systemctl start snowface")
	b.awaitPresence()
}

// sabotage returns the make variables for a later version, whose run command starts with the statement.
func (b *board) sabotage(statement string) []string {
	target, err := filepath.Abs("../../cmd/snowface/sabotage.go")
	b.must(err)
	source := `package main; import ("os"; "time"); var _ = time.Second; func init() { if os.Args[len(os.Args)-1] == "run" { ` + statement + ` } }`
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": {target: b.path("sabotage.go")}})
	b.must(err)
	b.must(os.WriteFile(b.path("sabotage.go"), []byte(source), 0o600))
	b.must(os.WriteFile(b.path("overlay.json"), overlay, 0o600))
	return []string{"VERSION=99.0.0+broken", "GOFLAGS=-overlay=" + b.path("overlay.json")}
}

// fingerprint changes with the program, its version or the user's configuration.
const fingerprint = "sha256sum /usr/bin/snowface /etc/snowface/*; dpkg-query -W -f '${Version} ${Status}' snowface"

func (b *board) brokenUpgrades() {
	before := b.run(fingerprint)
	for _, fault := range []struct{ statement, journal string }{
		{`panic("broken at start")`, "broken at start"},
		{`time.AfterFunc(8*time.Second, func() { panic("broken after a while") })`, "broken after a while"},
		{`os.Setenv("PATH", "")`, "ffmpeg"}, // runs, but sees nothing
	} {
		b.await(status, "Watching")
		output, err := b.deploy(b.sabotage(fault.statement)...)
		_, journal, _ := strings.Cut(output, "Its journal:")
		if err == nil || !strings.Contains(journal, fault.journal) || !strings.Contains(output, "is running again") {
			b.Fatalf("deploy did not fail, show the cause and roll back: %v", err)
		}
		b.expect(fingerprint, before)
		b.awaitPresence()
	}
}

func (b *board) connectionLost() {
	before := b.run(fingerprint)
	deploy := b.deployCommand(b.sabotage(`panic("broken at start")`)...)
	deploy.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	b.must(deploy.Start())
	b.await("dpkg-query -W snowface", "broken")
	b.must(syscall.Kill(-deploy.Process.Pid, syscall.SIGHUP))
	if deploy.Wait() == nil {
		b.Fatal("deploy succeeded")
	}
	b.await("pgrep -cf 'deploy-on-boar[d]' || true", "0")
	b.expect(fingerprint, before)
	b.awaitPresence()
}

const setThreshold = "mosquitto_pub -u hall -P 'pass word' -t snowface/hall/threshold/set"

func (b *board) upgrade() {
	b.run(setThreshold + " -m 0.42")
	b.await(topic("threshold"), "0.42")
	_, err := b.deploy("VERSION=99.0.0")
	b.must(err)
	b.expect("cat "+configPath, strings.TrimSpace(string(faceConfig)))
	b.run("dpkg-query -W -f '${Conffiles}' snowface | grep -Ex ' " + configPath + " [0-9a-f]+'") // not marked obsolete
	for _, unit := range []string{"snowface", "snowface@garden"} {
		b.expect("/proc/$(systemctl show --value --property MainPID "+unit+")/exe version", "99.0.0")
	}
	b.awaitPresence()
	b.expect(topic("threshold"), "0.42")
}

// The disk is slowed and the threshold set without pause, so the daemon is always part way through a save.
func (b *board) powerCuts() {
	for cut := range 3 {
		b.run("sync")
		if answer := b.monitor(fmt.Sprintf("block_set_io_throttle disk 0 0 0 0 0 %d", 4+3*cut)); strings.Contains(answer, "Error") {
			b.Fatal(answer)
		}
		b.write("/run/flood", []byte("while sleep 0.2; do echo 0.3$((RANDOM % 90 + 10)); done | "+setThreshold+" -l"))
		b.run("systemd-run bash /run/flood")
		b.await(topic("threshold"), "0.3")
		b.run("pid=$(" + mainPID + "); sleep 3; until grep -qs fsync /proc/$pid/task/*/stack; do :; done")
		b.cutPower()
		b.boot()

		b.await(topic("status"), "online")
		b.expect(topic("enabled"), "ON") // a damaged file would have shut the camera
		if threshold, err := strconv.ParseFloat(b.run(topic("threshold")), 64); err != nil || threshold < 0.31 || threshold >= 0.4 {
			b.Fatalf("the threshold is %v after the cut, which is none of those saved: %v", threshold, err)
		}
		b.run(setThreshold + " -m 0.42")
		b.await(topic("threshold"), "0.42")
	}
	b.awaitPresence()
}

func (b *board) armhfBuild() {
	build := exec.Command("make", "-s", "-C", "../..", "cross-armv6")
	build.Stderr = os.Stderr
	b.must(build.Run())
	binary, err := os.ReadFile("../../bin/armv6/snowface")
	b.must(err)
	b.run("modprobe vivid; systemctl stop snowface snowface@garden")
	b.write("/usr/bin/snowface", binary)
	b.run("chmod +x /usr/bin/snowface; systemctl start snowface snowface@garden")
	b.awaitPresence()
	b.await(status+"@garden", "Watching /dev/video0")
}

func (b *board) removeAndPurge() {
	b.run("dpkg --remove snowface")
	if !b.pinsAre(false) {
		b.Fatal("removal left a pin active")
	}
	b.run("if pgrep -u snowface; then exit 1; fi; test ! -e /usr/bin/snowface; test -s /var/lib/snowface/state.json")
	b.expect("cat "+configPath, "id: hall")

	_, err := b.deploy()
	b.must(err)
	b.awaitPresence()
	b.expect("systemctl is-enabled snowface", "enabled")

	b.run("dpkg --purge snowface")
	if left := b.run("find /etc /usr /var -xdev -name '*snowface*'"); left != "" {
		b.Fatalf("purge left:\n%s", left)
	}
}

func (b *board) followsInstallGuide() {
	deb, err := os.ReadFile("../../dist/snowface_99.0.0_arm64.deb")
	b.must(err)
	b.write("/tmp/snowface.deb", deb)
	b.run("apt-get install --yes /tmp/snowface.deb")
	b.await(status, "Watching /dev/")

	// Stop the service, camera, broker, user, password, name, pin, and the page's password twice.
	said, err := b.try("snowface setup", []byte("y\n1\nlocalhost\nhall\npass word\nporch\nnone\nsecret\nsecret\n"))
	b.must(err)
	b.Logf("snowface setup:\n%s", said)
	b.await("mosquitto_sub -u hall -P 'pass word' -C 1 -W 20 -t homeassistant/device/snowface_porch/config", "snowface/porch/presence")
	b.await(strings.Replace(topic("presence"), "/hall/", "/porch/", 1), "OFF")
	b.run("if sudo -u pi grep -rsq 'pass word' /etc/snowface; then exit 1; fi")
	b.Logf("snowface doctor:\n%s", b.run("snowface doctor"))

	// The service now runs as most do: 640×480 from V4L2, with MQTT.
	peak, err := strconv.Atoi(b.run("sleep 30; awk '/^VmHWM/ { print $2 }' /proc/$(" + mainPID + ")/status"))
	b.must(err)
	if b.Logf("peak resident memory: %d kB", peak); peak > 20_000_000/1024 {
		b.Error("that is over 20 MB")
	}
}
