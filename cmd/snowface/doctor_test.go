package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"snowface/daemon"
	"snowface/daemon/config"
	"snowface/daemon/state"
	"snowface/hw"
	"snowface/internal/mqtttest"
	"snowface/internal/scene"
	"snowface/internal/testkit"
	"snowface/sensor"
	"snowface/sensor/sensortest"
)

// testPi is a machine with simulated pins, no camera and no service.
type testPi struct {
	machine
	t         *testing.T
	files     fstest.MapFS
	simulator *hw.Simulator
	folder    string
	file      string // the configuration
}

func newTestPi(t *testing.T) *testPi {
	pi := &testPi{t: t, files: fstest.MapFS{"boot/firmware/config.txt": {}}, simulator: hw.NewSimulator(), folder: t.TempDir()}
	pi.file = filepath.Join(pi.folder, "snowface.yaml")
	pi.machine = machine{
		root: pi.files, pins: pi.simulator,
		cameras:  func(context.Context) []sensor.Attached { return nil },
		checkPin: func(w hw.Wire) error { return hw.SwitchOff(pi.simulator, w) },
	}
	t.Setenv("STATE_DIRECTORY", t.TempDir())
	t.Setenv("CREDENTIALS_DIRECTORY", t.TempDir())
	return pi
}

func (pi *testPi) put(name, text string) string {
	path := filepath.Join(pi.folder, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		pi.t.Fatal(err)
	}
	return path
}

func jpegOf(t *testing.T, picture *image.Gray) string {
	var encoded bytes.Buffer
	if err := jpeg.Encode(&encoded, picture, nil); err != nil {
		t.Fatal(err)
	}
	return encoded.String()
}

func portraitScene() *image.Gray {
	room := scene.Room(320, 240)
	scene.Person(room, scene.Astronaut(), 160, 100, 70)
	return room
}

// source returns a folder that plays one picture.
func (pi *testPi) source(name string, picture *image.Gray) string {
	return filepath.Dir(pi.put(name+"/1.jpg", jpegOf(pi.t, picture)))
}

// configure writes a file whose camera shows a face, and whose page is off.
func (pi *testPi) configure(change func(*config.Config)) config.Config {
	settings := config.Default()
	settings.ID, settings.Web.Listen, settings.Camera.Source = "hall", "", pi.source("face", portraitScene())
	change(&settings)
	pi.put("snowface.yaml", string(config.Reveal(settings)))
	return settings
}

func testPin(name string, activeLow bool) config.Pin {
	pin := config.DefaultPin()
	pin.Pin, pin.ActiveLow = name, activeLow
	return pin
}

// doctor checks that exactly this many checks fail, and that each text is printed.
func (pi *testPi) doctor(failures int, texts ...string) string {
	pi.t.Helper()
	var out strings.Builder
	err := doctorCommand{Config: pi.file}.examine(pi.t.Context(), pi.machine, &out)
	if got := strings.Count(out.String(), "  FAIL "); got != failures || (err == nil) != (failures == 0) {
		pi.t.Errorf("%d failures and %v, want %d:\n%s", got, err, failures, &out)
	}
	wantPrinted(pi.t, out.String(), texts...)
	return out.String()
}

func wantPrinted(t *testing.T, output string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(output, text) {
			t.Errorf("no %q in:\n%s", text, output)
		}
	}
}

func occupyPort(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			conn.Close()
		}
	}()
	return listener
}

func TestDoctorPassesAHealthyMachine(t *testing.T) {
	pi, broker := newTestPi(t), mqtttest.Start(t)
	pi.files["boot/firmware/config.txt"].Data = []byte("gpio=27=op,dh\r\n")
	pi.cameras = func(context.Context) []sensor.Attached {
		return []sensor.Attached{{Source: "/dev/video0", Name: "Webcam", Formats: []string{"YUYV 640×480@30"}}}
	}
	pi.configure(func(c *config.Config) {
		c.MQTT.Broker, c.Pins, c.Button.Pin = broker.URL, []config.Pin{testPin("17", false), testPin("27", true)}, "22"
	})
	output := pi.doctor(0, "Webcam", "YUYV 640×480@30", "shows 1 face", "% of a core", "GPIO27 (follows presence) is free", "privacy button", "came back")
	if strings.Contains(output, "gpio=") || len(broker.Retained("#")) > 0 {
		t.Errorf("needless advice, or a trace on the broker:\n%s", output)
	}
}

func TestDoctorGivesAFixForEachFault(t *testing.T) {
	pi, broker := newTestPi(t), mqtttest.StartWith(t, mqtttest.Options{Username: "ann", Password: "right"})
	if _, err := pi.simulator.Output(hw.Wire{Pin: 23}); err != nil {
		t.Fatal(err)
	}
	pi.configure(func(c *config.Config) {
		c.Camera.Source = pi.source("black", sensortest.Flat(64, 48, 0))
		c.MQTT.Broker = strings.Replace(broker.URL, "//", "//ann:hunter2@", 1)
		c.Pins = []config.Pin{testPin("17", true), testPin("4", false), testPin("23", false)}
		c.Web.Listen = occupyPort(t).Addr().String()
	})
	output := pi.doctor(6, "uncover the lens", "built-in 640×480 scene", "gpio=17=op,dh,pu", "gpio=4=op,dl,pd", "/boot/firmware/config.txt",
		`in use by "simulation"`, "check the user name and the password", "another address or port")
	if strings.Contains(output, "hunter2") {
		t.Errorf("the password is shown:\n%s", output)
	}

	pi.configure(func(c *config.Config) { c.Camera.Source = filepath.Join(pi.folder, "absent.mjpeg") })
	pi.doctor(1, "absent.mjpeg")
}

func TestDoctorNamesTheLineOfABadFile(t *testing.T) {
	pi := newTestPi(t)
	pi.put("snowface.yaml", "camera:\n  sorce: auto\n")
	pi.doctor(1, "line 2", "source", "Cameras")
	if err := (doctorCommand{Config: pi.file}).examine(t.Context(), pi.machine, new(strings.Builder)); !errors.As(err, new(*config.Error)) {
		t.Errorf("%v would not give exit status 2", err)
	}
}

func TestDoctorJudgesTheBootLine(t *testing.T) {
	for _, c := range []struct {
		wire         hw.Wire
		boot, advice string
		serious      bool
	}{
		{hw.Wire{Pin: 17}, "", "", false},
		{hw.Wire{Pin: 17}, "gpio=17=op,dh", "switched on by", true},
		{hw.Wire{Pin: 17, ActiveLow: true}, "[pi5]\ngpio=17=op,dh", "only on boards that match [pi5]", false},
		{hw.Wire{Pin: 5, ActiveLow: true}, "", "weak resistor", false},
		{hw.Wire{Chip: hw.Simulated, Pin: 17, ActiveLow: true}, "", "", false},
	} {
		advice, serious := bootAdvice(fstest.MapFS{"boot/config.txt": {Data: []byte(c.boot)}}, c.wire)
		if serious != c.serious || (advice == "") != (c.advice == "") || !strings.Contains(advice, c.advice) {
			t.Errorf("%+v gave %q, %v", c, advice, serious)
		}
	}
}

func TestDoctorWarnsOfAFrameThatTakesTooLong(t *testing.T) {
	var out strings.Builder
	d := doctor{checklist: checklist{out: &out}, settings: config.Default()}
	d.judgeSpeed("it", 10*time.Millisecond)
	d.judgeSpeed("it", 100*time.Millisecond)
	wantPrinted(t, out.String(), "ok    it takes 10.0 ms: 15.0% of a core", "warn  it takes 100.0 ms", "camera.fps to 5")
}

func TestDoctorAsksARunningDaemonAndLeavesItsCameraAlone(t *testing.T) {
	pi, camera := newTestPi(t), sensortest.NewCamera()
	if _, err := pi.simulator.Output(hw.Wire{Pin: 23}); err != nil {
		t.Fatal(err)
	}
	settings := pi.configure(func(c *config.Config) {
		c.Camera.Source, c.Pins = filepath.Join(pi.folder, "absent.mjpeg"), []config.Pin{testPin("17", false), testPin("23", false)}
		c.Web = config.Web{Listen: "127.0.0.1:0", Password: "secret"}
	})
	camera.Show(portraitScene(), 50*time.Millisecond)
	d, err := daemon.New(settings, daemon.Options{Version: "1.2.3", Source: camera.Open, Pins: pi.simulator, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	inBackground(t, d.Run)
	testkit.Until(t, "the camera", func() bool { return d.Status().Camera.Online })
	settings.Web.Listen = d.PageAddress()
	pi.put("snowface.yaml", string(config.Reveal(settings)))
	pi.doctor(1, "version 1.2.3 is running", "the daemon is watching", "GPIO17 (follows presence) is driven", "GPIO23 (follows presence): the daemon says")
}

func shutForPrivacy(t *testing.T) {
	if err := (state.File{Folder: os.Getenv("STATE_DIRECTORY")}).Save(state.Saved{Privacy: state.Privacy{Button: true}}); err != nil {
		t.Fatal(err)
	}
}

func TestDoctorKeepsToPrivacy(t *testing.T) {
	pi := newTestPi(t)
	pi.configure(func(*config.Config) {})
	shutForPrivacy(t)
	if output := pi.doctor(0, "privacy is on"); strings.Contains(output, "1 face") {
		t.Errorf("the camera was opened:\n%s", output)
	}
	if err := os.WriteFile(state.File{Folder: os.Getenv("STATE_DIRECTORY")}.Path(), []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	pi.doctor(0, "not tried", "damaged")
}

func TestDoctorChecksAccessAsTheServiceNotAsRoot(t *testing.T) {
	const service, video, gpio = 900, 44, 901
	owned := func(mode fs.FileMode, group uint32) *fstest.MapFile {
		return &fstest.MapFile{Mode: mode, Sys: &syscall.Stat_t{Gid: group}}
	}
	var out strings.Builder
	d := doctor{checklist: checklist{out: &out}, settings: config.Default()}
	d.account = &account{uid: service, gid: service, groups: []uint32{video, gpio}}
	d.root = fstest.MapFS{
		"etc/snowface/snowface.yaml": owned(0o644, 0), "etc/snowface/fine": owned(0o640, service),
		"etc/snowface/root's": owned(0o600, 0), "etc/snowface/open": owned(0o644, 0),
		"etc/ssl/private": owned(fs.ModeDir|0o700, 0), "etc/ssl/private/key": owned(0o644, 0),
		"dev/video0": owned(0o660, video), "dev/gpiochip0": owned(0o600, 0),
	}
	d.settings.Camera.PasswordFile = "/etc/snowface/fine"
	if d.checkPermissions(t.Context()); d.failures+d.warnings > 0 {
		t.Errorf("a false alarm:\n%s", &out)
	}

	d.account.missingGroups, d.settings.Pins = []string{"gpio"}, []config.Pin{testPin("17", false)}
	d.settings.MQTT = config.MQTT{PasswordFile: "/etc/snowface/root's", KeyFile: "/etc/ssl/private/key", CAFile: "/home/pi/ca.pem"}
	d.settings.Web.PasswordFile = "/etc/snowface/open"
	d.checkPermissions(t.Context())
	wantPrinted(t, out.String(), `chmod 640 '/etc/snowface/root'\''s'`, "may not enter /etc/ssl/private\n", "cannot see /home/pi/ca.pem",
		"every user can read the secret in /etc/snowface/open", "may not open /dev/gpiochip0\n", "groupadd --system gpio")
	if d.failures != 5 || d.warnings != 1 {
		t.Errorf("%d failures and %d warnings:\n%s", d.failures, d.warnings, &out)
	}
}

func TestServiceUnitMatchesTheUnitFiles(t *testing.T) {
	for file, want := range map[string]string{
		"": "snowface", config.DefaultPath: "snowface", "/etc/snowface/door.yaml": "snowface@door", "door.yaml": "", "/etc/snowface/door.yml": "",
	} {
		if got := serviceUnit(file); got != want {
			t.Errorf("serviceUnit(%q) = %q", file, got)
		}
	}
	unit, err := os.ReadFile("../../systemd/snowface@.service")
	if err != nil {
		t.Fatal(err)
	}
	wantPrinted(t, string(unit), "--config /etc/snowface/%i.yaml", "User=snowface", "SupplementaryGroups=video gpio", "ProtectHome=yes", "PrivateTmp=yes")
}

// leaveOn is what a killed daemon does to an output.
func (pi *testPi) leaveOn(pins ...hw.Pin) {
	for _, pin := range pins {
		line, err := pi.simulator.Output(hw.Wire{Pin: pin})
		if err != nil || line.Set(true) != nil {
			pi.t.Fatal(err)
		}
		line.Close()
	}
}

func TestPinsOffGoesOnPastAFailure(t *testing.T) {
	pi := newTestPi(t)
	t.Setenv("RUNTIME_DIRECTORY", "")
	pi.configure(func(c *config.Config) {
		c.Pins = []config.Pin{testPin("5", false), testPin("17", false), testPin("27", true)}
	})
	pi.leaveOn(17, 27, 22)
	if _, err := pi.simulator.Output(hw.Wire{Pin: 5}); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	err := pinsOffCommand{Config: pi.file}.switchOff(pi.simulator, &out)
	wantPrinted(t, fmt.Sprint(err), "GPIO5")
	wantPrinted(t, out.String(), "GPIO17 is off\nGPIO27 is off\n")
	if got := []bool{pi.simulator.Active(17), pi.simulator.Active(27), pi.simulator.Active(22)}; !slices.Equal(got, []bool{false, false, true}) {
		t.Errorf("the two outputs and another program's pin are %v", got)
	}
}

func TestPinsOffNeedsNoConfigurationAfterACrashOfTheService(t *testing.T) {
	pi := newTestPi(t)
	t.Setenv("RUNTIME_DIRECTORY", t.TempDir())
	settings := pi.configure(func(c *config.Config) { c.Pins = []config.Pin{testPin("17", true)} })
	hw.Open(settings.Hardware(), hw.Options{Driver: pi.simulator, Record: hw.RecordPath()}).Close()
	pi.leaveOn(17)
	pi.put("snowface.yaml", "pins: [")
	if err := (pinsOffCommand{Config: pi.file}).switchOff(pi.simulator, new(strings.Builder)); err != nil || pi.simulator.Active(17) {
		t.Errorf("%v, and the pin is on: %v", err, pi.simulator.Active(17))
	}
}
