package config

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"snowface/model"
)

const sample = `# The hall.
id: hall
camera:
  source: rtsp://admin:camera-secret@10.0.0.5/sub # the substream
  fps: 7.5
  mirror: yes
detector:
  preset: Thorough
presence:
  hold: 90
  glance: 1.5 s
zones:
  - {name: desk, x: 0, y: 0.2, w: 0.5, h: 0.8}
mqtt:
  broker: mqtt://pi:broker-secret@nas
  password: 0123
pins:
  - pin: 17
  - pin: GPIO27
    follow: arrival
    zone: desk
`

func sampleConfig() Config {
	c := Default()
	c.ID = "hall"
	c.Camera.Source, c.Camera.FPS, c.Camera.Mirror = "rtsp://admin:camera-secret@10.0.0.5/sub", 7.5, true
	c.Detector.Preset = model.Thorough
	c.Presence.Hold, c.Presence.Glance = 90*time.Second, 1500*time.Millisecond
	c.Zones = []Zone{{"desk", Area{0, 0.2, 0.5, 0.8}}}
	c.MQTT.Broker, c.MQTT.Password = "mqtt://pi:broker-secret@nas", "0123"
	c.Pins = []Pin{DefaultPin(), DefaultPin()}
	c.Pins[0].Pin = "17"
	c.Pins[1].Pin, c.Pins[1].Follow, c.Pins[1].Zone = "GPIO27", FollowArrival, "desk"
	return c
}

func writeFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "hall.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLoadReadsFilesAsPeopleSaveThem(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	for name, text := range map[string]string{
		"clean":       sample,
		"crlf":        strings.ReplaceAll(sample, "\n", "\r\n"),
		"bom":         "\ufeff" + sample,
		"utf-16":      utf16,
		"blank lines": strings.ReplaceAll(sample, "\n", "  \n\n"),
		"upper case":  strings.NewReplacer("camera:", "Camera:", "fps", "FPS", "arrival", "ARRIVAL").Replace(sample),
		"markers":     "%YAML 1.2\n---\n" + sample + "...\n",
	} {
		got, err := Load(writeFile(t, text))
		if err != nil || !reflect.DeepEqual(got, sampleConfig()) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestMistakesGiveTheLineAndTheNearestValidThing(t *testing.T) {
	for text, want := range map[string]string{
		"# a\r\n# b\r\ncamera:\r\n  sorce: auto":     `line 4: camera: unknown key "sorce": did you mean "source"?`,
		"presence:\n  hold_time: 3":                  `line 2: presence: unknown key "hold_time": did you mean "hold"?`,
		"mqtt:\nbroker: nas":                         `line 2: unknown key "broker": it belongs indented under mqtt`,
		"camera:\n  mqtt:":                           `line 2: camera: unknown key "mqtt": it belongs at the top level`,
		"detector:\n  preset: thorugh":               `line 2: detector.preset: "thorugh" is not one of [fast thorough]: did you mean "thorough"?`,
		"detector:\n\n  threshold: 50":               `line 3: detector.threshold: 50 is not from 0 to 1: the nearest valid value is 1`,
		"detector:\n  threshold: 0,5":                `line 2: detector.threshold: "0,5" is not a number`,
		"detector:\n  threshold: nan":                `line 2: detector.threshold: "nan" is not a number`,
		"detector:\n  min_face: 80\n  max_face: 60":  `line 3: detector.max_face: 60 is not from 80`,
		"camera:\n  rotation: -80":                   `line 2: camera.rotation: -80 is not 0, 90, 180 or 270: the nearest valid value is 270`,
		"camera:\n  mirror: ture":                    `did you mean "true"?`,
		"camera:\n  fps: 5\n  FPS: 6":                `line 3: camera.fps: already set on line 2`,
		"camera:\n\tfps: 5":                          `line 2: not valid YAML`,
		"camera: auto":                               `line 1: camera: expected "key: value" lines, with keys from source,`,
		"presence:\n  hold: 5 minutes":               `line 2: presence.hold: "5 minutes" is not a time`,
		"pins:\n  pin: 17":                           `line 1: pins: expected a list`,
		"pins:\n  - follow: health":                  `line 2: pins[0].pin: "" is not a pin`,
		"pins:\n  - pin: 4\n    follow: arrive":      `line 3: pins[0].follow: "arrive" is not one of [presence count arrival health]: did you mean "arrival"?`,
		"pins:\n  - pin: 4\nbutton:\n  pin: BCM4":    `line 4: button.pin: GPIO4 is already used by pins[0]`,
		sample + "  - {pin: 5, zone: dsk}":           `line 22: pins[2].zone: there is no zone named "dsk": did you mean "desk"?`,
		"masks:\n  - {x: 100, y: 20, w: 64, h: 64}":  `line 2: masks[0]: x, y, w and h are fractions`,
		"masks:\n  - {x: 0.6, y: 0, w: 0.6, h: 1}":   `masks[0].w: 0.6 reaches past the right edge: the nearest valid value is 0.4`,
		"mqtt:\n  broker: nas\n  ca_file: ca.pem":    `line 2: mqtt.broker: certificates are set but the connection would be plain text`,
		"web:\n  listen: 0.0.0.0:8780":               `line 2: web.listen: 0.0.0.0:8780 shows the camera to the network`,
		"web:\n  listen: 8780":                       `line 2: web.listen: "8780" is not an address and port`,
		"id: a/b":                                    `line 1: id: device id "a/b"`,
		"version: 2\nfuture: 1":                      `line 1: version: format 2 is newer`,
		"id: a\n---\nid: b":                          `line 3: a second YAML document`,
		"id: " + strings.Repeat("[", 30_000):         `line 1: nested more than 16 deep`,
		strings.Repeat("- ", 30_000):                 `line 1: nested more than 16 deep`,
		strings.Repeat("# a long comment\n", 10_000): `is larger than 64 kB`,
	} {
		t.Setenv("CREDENTIALS_DIRECTORY", t.TempDir())
		_, err := Load(writeFile(t, text))
		if !errors.As(err, new(*Error)) || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "hall.yaml") {
			t.Errorf("%.60q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestMistakesNeverRepeatAPassword(t *testing.T) {
	for _, text := range []string{
		"mqtt:\n  password:hunter2", "mqtt:\n  password:hunter2\n  broker: x", "mqtt:\n  password: *hunter2",
		"mqtt:\n  password: !hunter2", "mqtt:\n  password: &hunter2", "mqtt:\n  password: @hunter2", "mqtt:\n  password: 'hunter2",
		"mqtt:\n  password: >hunter2", "mqtt:\n  password: |hunter2", "mqtt:\n  password: [hunter2]", "mqtt:\n  password: %hunter2: x",
		"mqtt:\n  password: hunter2\n   broker: x", "mqtt:\n  broker: ftp://pi:hunter2@nas", "mqtt:\n  pasword: hunter2",
	} {
		if c, err := Parse(text); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got password %q, %v", text, string(c.MQTT.Password), err)
		}
	}
}

func TestANamedFileMustExist(t *testing.T) {
	if _, err := Load(filepath.Join(t.TempDir(), "absent.yaml")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestReferenceFileEqualsTheDefaults(t *testing.T) {
	shipped, err := readText("../../configs/snowface.yaml")
	if err != nil {
		t.Fatal(err)
	}
	uncommented := regexp.MustCompile(`(?m)^( *)#([a-z])`).ReplaceAllString(shipped, "$1$2")
	for _, text := range []string{"", shipped, uncommented} {
		if got, err := Parse(text); err != nil || !reflect.DeepEqual(got, Default()) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
	pinExample := regexp.MustCompile(`(?m)^# pins:\n(#  .*\n)+`).FindString(shipped)
	pinExample = regexp.MustCompile(`(?m)^# `).ReplaceAllString(pinExample, "")
	want := Default()
	want.Pins = []Pin{DefaultPin()}
	want.Pins[0].Pin = "17"
	if got, err := Parse(pinExample); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the example pin is %+v, %v", got.Pins, err)
	}

	key := regexp.MustCompile(`(?m)^[ -]*[a-z_]+:`)
	shown := strings.Join(key.FindAllString(uncommented+pinExample, -1), "")
	if all := strings.Join(key.FindAllString(string(Marshal(Default()))+strings.Join(listLines("pins", reflect.ValueOf(want.Pins), false), "\n"), -1), ""); shown != all {
		t.Errorf("the file shows the keys\n%s\nof\n%s", shown, all)
	}
}

func TestMarshalHidesPasswordsAndRevealKeepsThem(t *testing.T) {
	c := sampleConfig()
	c.Web.Password = `a "b" #c\ é: *`
	shown := string(Marshal(c))
	if regexp.MustCompile(`secret|0123|#c`).MatchString(shown) || !strings.Contains(shown, "hold: 1m30s") {
		t.Errorf("shown as\n%s", shown)
	}
	if got, err := Parse(string(Reveal(c))); err != nil || !reflect.DeepEqual(got, c) {
		t.Errorf("read back as %+v, %v", got, err)
	}
	if got := string(Reveal(Default())); got != "version: 1\n" {
		t.Errorf("the defaults are written as %q", got)
	}
}

func TestPasswordsComeFromFilesAndCredentials(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("CREDENTIALS_DIRECTORY", folder)
	check := func(m MQTT, want Secret) {
		t.Helper()
		if got, err := m.ReadPassword(); got != want || err != nil {
			t.Errorf("got %q, %v; want %q", string(got), err, string(want))
		}
	}
	check(MQTT{}, "")
	if err := os.WriteFile(filepath.Join(folder, "mqtt-password"), []byte("credential\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	check(MQTT{}, "credential")
	check(MQTT{Password: "given"}, "given")
	check(MQTT{PasswordFile: writeFile(t, "\ufeff a b \r\n")}, " a b ")
	if _, err := (MQTT{PasswordFile: filepath.Join(folder, "absent")}).ReadPassword(); err == nil {
		t.Error("a missing password file is no error")
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add("? a\n: |\n b\nzones: [&x {}, *x, !!str 1]")
	f.Fuzz(func(t *testing.T, text string) {
		c, err := Parse(text)
		if err != nil {
			if !errors.As(err, new(*Error)) {
				t.Fatalf("%v is not a configuration error", err)
			}
			return
		}
		if again, err := Parse(string(Reveal(c))); err != nil || !reflect.DeepEqual(again, c) {
			t.Fatalf("%+v read back as %+v, %v", c, again, err)
		}
	})
}
