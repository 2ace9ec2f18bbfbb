package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"snowface/daemon/config"
	"snowface/internal/mqtttest"
	"snowface/sensor"
)

// setup pipes the answers in, and checks that they were all needed.
func (pi *testPi) setup(answers ...string) (string, error) {
	pi.t.Helper()
	var out strings.Builder
	p := newPrompter(pi.t.Context(), strings.NewReader(strings.Join(answers, "\r\n")+"\r\n"), &out)
	err := setupCommand{Config: pi.file}.interview(pi.machine, p)
	if err == nil && p.lines.Scan() {
		pi.t.Errorf("the answer %q was left over:\n%s", p.lines.Text(), &out)
	}
	return out.String(), err
}

// mustSetup also returns the settings that were written.
func (pi *testPi) mustSetup(answers ...string) (string, config.Config) {
	pi.t.Helper()
	output, err := pi.setup(answers...)
	settings, loadErr := config.Load(pi.file)
	if err = errors.Join(err, loadErr); err != nil {
		pi.t.Fatalf("%v:\n%s", err, output)
	}
	return output, settings
}

func (pi *testPi) wantMode(name string, want os.FileMode) {
	pi.t.Helper()
	if info, err := os.Stat(filepath.Join(pi.folder, name)); err != nil || info.Mode() != want {
		pi.t.Errorf("%s: %v, %v; want the mode %v", name, info, err, want)
	}
}

func (pi *testPi) text(name string) string {
	text, _ := os.ReadFile(filepath.Join(pi.folder, name)) // empty if absent
	return string(text)
}

func TestSetupTriesEachAnswerAndWritesWhatWorks(t *testing.T) {
	const password = ` p@ss: "#1" `
	pi, broker := newTestPi(t), mqtttest.StartWith(t, mqtttest.Options{Username: "ann", Password: password})
	face := pi.source("face", portraitScene())
	pi.cameras = func(context.Context) []sensor.Attached { return []sensor.Attached{{Source: face, Name: "Webcam"}} }
	original := "# my notes\ndetector:\n  min_face: 50\nweb:\n  listen: " + occupyPort(t).Addr().String() + "\n"
	pi.put("snowface.yaml", original)
	output, settings := pi.mustSetup(
		"2", filepath.Join(pi.folder, "absent.mjpeg"), "", "1",
		broker.URL, "ann", "hunter2", "my hall", "hall", "maybe", "YES", "", "", password, "",
		"P1_11", "bcm17", "y", "y", "y",
		"page secret", "page secert", "page secret", "page secret", "0",
	)
	wantPrinted(t, output, "1  Webcam", "no camera 2", "absent.mjpeg", "shows 1 face", "letters, digits", "refused the login", "answer y or n",
		"snowface/hall/", "not a pin", "gpio=17=op,dh,pu", "passwords differ", "address already in use")
	brokerPassword, _ := settings.MQTT.ReadPassword()
	pagePassword, _ := settings.Web.ReadPassword()
	if settings.Camera.Source != face || settings.ID != "hall" || string(brokerPassword) != password || pagePassword != "page secret" ||
		settings.Web.Listen != ":0" || settings.Pins[0] != testPin("bcm17", true) || settings.Detector.MinFace != 50 {
		t.Errorf("wrote:\n%s", pi.text("snowface.yaml"))
	}
	if history := pi.simulator.History(17); len(history) != 2 || pi.simulator.Active(17) {
		t.Errorf("the pin did %v", history)
	}
	if public := output + pi.text("snowface.yaml"); strings.Contains(public, "p@ss") || strings.Contains(public, "hunter2") || strings.Contains(public, "secret") {
		t.Errorf("a password is shown:\n%s", public)
	}
	pi.wantMode("snowface.yaml", 0o644)
	pi.wantMode("snowface.mqtt-password", 0o600)
	pi.wantMode("snowface.web-password", 0o600)

	// Enter at every question changes nothing, and switches no relay.
	_, again := pi.mustSetup(make([]string, 9)...)
	if !reflect.DeepEqual(again, settings) || pi.text("snowface.yaml.old") != original || len(pi.simulator.History(17)) != 2 {
		t.Errorf("a second run wrote:\n%s", pi.text("snowface.yaml"))
	}

	_, bare := pi.mustSetup("", "none", "None", "none")
	if bare.MQTT.Broker != "" || len(bare.Pins) != 0 || bare.Web != (config.Web{Listen: "127.0.0.1:0"}) {
		t.Errorf("after none to all:\n%s", pi.text("snowface.yaml"))
	}
}

func TestSetupKeepsWhatIsOnlySwitchedOff(t *testing.T) {
	pi, broker := newTestPi(t), mqtttest.Start(t)
	broker.Kill()
	pi.configure(func(c *config.Config) { c.ID, c.Pins = "", []config.Pin{testPin("17", false), testPin("18", false)} })
	output, settings := pi.mustSetup("", broker.URL, "", "", "n", "18", "none", "")
	wantPrinted(t, output, "connection refused", "already used")
	if settings.MQTT.Broker != broker.URL || settings.ID != "" || len(settings.Pins) != 1 || settings.Pins[0].Pin != "18" {
		t.Errorf("wrote:\n%s", pi.text("snowface.yaml"))
	}
}

func TestSetupAsksForAPrivateAuthority(t *testing.T) {
	files := mqtttest.NewCertificates(t, time.Now().Add(-time.Hour))
	pi, broker := newTestPi(t), mqtttest.StartWith(t, mqtttest.Options{Lines: files.Lines()})
	pi.configure(func(*config.Config) {})
	if _, settings := pi.mustSetup("", strings.Replace(broker.URL, "mqtt:", "mqtts:", 1), "", "", files.CA, "", ""); settings.MQTT.CAFile != files.CA {
		t.Errorf("wrote:\n%s", pi.text("snowface.yaml"))
	}
}

func TestSetupGuardsACamerasPassword(t *testing.T) {
	pi, picture := newTestPi(t), jpegOf(t, portraitScene())
	camera := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "a/b@c" {
			w.Header().Set("WWW-Authenticate", `Basic realm="camera"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "image/jpeg")
		_, _ = io.WriteString(w, picture)
	}))
	defer camera.Close()
	pi.configure(func(c *config.Config) { c.Camera.FPS = 100 })
	_, settings := pi.mustSetup(strings.Replace(camera.URL, "//", "//admin@", 1), "a/b@c", "", "", "")
	if seen, err := film(t.Context(), settings); err != nil || seen.faces != 1 || strings.Contains(pi.text("snowface.yaml"), "a/b") {
		t.Errorf("%v, %v from:\n%s", seen, err, pi.text("snowface.yaml"))
	}

	pi.mustSetup(strings.Replace(camera.URL, "//", "//admin:a%2Fb%40c@", 1), "", "", "")
	pi.wantMode("snowface.yaml", 0o600)
	if output, _ := pi.mustSetup("", "", "", ""); strings.Contains(output, "a%2Fb") {
		t.Errorf("the password is shown:\n%s", output)
	}
}

func TestSetupKeepsToPrivacy(t *testing.T) {
	pi := newTestPi(t)
	pi.configure(func(*config.Config) {})
	shutForPrivacy(t)
	if output, _ := pi.mustSetup("", "", "", ""); !strings.Contains(output, "privacy is on") || strings.Contains(output, "1 face") {
		t.Errorf("the camera was opened:\n%s", output)
	}
}

func TestSetupReplacesABrokenFileOnlyIfTold(t *testing.T) {
	pi := newTestPi(t)
	pi.put("snowface.yaml", "camra: {}\n")
	if _, err := pi.setup(""); !errors.As(err, new(*config.Error)) || pi.text("snowface.yaml") != "camra: {}\n" {
		t.Errorf("got %v", err)
	}
	// It stops short of the page, whose default port is not ours to try.
	if output, err := pi.setup("y"); !errors.Is(err, errInputEnded) || !strings.Contains(output, "[auto]") {
		t.Errorf("got %v:\n%s", err, output)
	}
}

func TestSetupAlwaysStartsTheServiceThatItStopped(t *testing.T) {
	pi := newTestPi(t)
	var calls []string
	pi.unit, pi.account = "snowface", &account{gid: uint32(os.Getgid())}
	pi.systemctl = func(args ...string) error {
		if args[0] != "is-active" {
			calls = append(calls, strings.Join(args, " "))
		}
		return nil
	}
	pi.configure(func(c *config.Config) { c.Web.Listen = "127.0.0.1:0" })
	shutForPrivacy(t) // the service could not see a camera in a temporary folder
	before := pi.text("snowface.yaml")
	if _, err := pi.setup("y", "", "none"); !errors.Is(err, errInputEnded) || pi.text("snowface.yaml") != before {
		t.Errorf("got %v, and:\n%s", err, pi.text("snowface.yaml"))
	}
	output, _ := pi.mustSetup("n", "", "", "", "secret", "secret")
	wantPrinted(t, output, "sudo systemctl reload snowface")
	if got := strings.Join(calls, "; "); got != "stop snowface; start snowface" {
		t.Errorf("ran systemctl %s", got)
	}
	pi.wantMode("snowface.web-password", 0o640)
}

func TestSetupLeavesThePinOffWhenInterrupted(t *testing.T) {
	pi := newTestPi(t)
	pi.configure(func(*config.Config) {})
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		for len(pi.simulator.History(17)) == 0 && ctx.Err() == nil {
			time.Sleep(time.Millisecond)
		}
		interrupt()
	}()
	never, _ := net.Pipe()
	defer never.Close()
	in := io.MultiReader(strings.NewReader("\n\n17\nn\ny\n"), never)
	err := setupCommand{Config: pi.file}.interview(pi.machine, newPrompter(ctx, in, io.Discard))
	if !errors.Is(err, errInterrupted) || pi.simulator.Active(17) || strings.Contains(pi.text("snowface.yaml"), "pins") {
		t.Errorf("got %v, and the pin did %v", err, pi.simulator.History(17))
	}
}

func TestSetupHidesAPasswordOnATerminalAndRestoresTheEcho(t *testing.T) {
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer keyboard.Close()
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	unlockErr := unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0)
	terminal, openErr := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	if err := errors.Join(err, unlockErr, openErr); err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	fd := int(terminal.Fd())
	echoes := func() bool {
		settings, err := unix.IoctlGetTermios(fd, unix.TCGETS)
		return err == nil && settings.Lflag&unix.ECHO != 0
	}
	onceHidden := func(act func()) {
		for echoes() {
			time.Sleep(time.Millisecond)
		}
		act()
	}
	ctx, interrupt := context.WithTimeout(t.Context(), time.Minute)
	defer interrupt()
	p := newPrompter(ctx, terminal, io.Discard)
	go onceHidden(func() { fmt.Fprintln(keyboard, "hunter2") })
	if got := p.askSecret("Password", ""); got != "hunter2" {
		t.Fatalf("read %q: %v", got, p.err)
	}
	go onceHidden(interrupt)
	if p.askSecret("Password", ""); !errors.Is(p.err, errInterrupted) || !echoes() {
		t.Errorf("got %v, and the echo is on: %v", p.err, echoes())
	}
}
