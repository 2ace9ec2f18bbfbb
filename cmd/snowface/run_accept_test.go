//go:build accept

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/cpu"

	"snowface/daemon/presence"
	"snowface/daemon/web"
	"snowface/internal/mqtttest"
	"snowface/internal/testkit"
)

func clipPath(t *testing.T, name string) string {
	t.Helper()
	if os.Getenv("DATA") == "" {
		t.Fatal("set DATA to the absolute path of the data folder")
	}
	return filepath.Join(os.Getenv("DATA"), "clips", name)
}

// buildRelease builds the program as it is shipped: the test binary's memory and start would mislead.
func buildRelease(t testing.TB) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "snowface")
	build := exec.Command("../../scripts/build-release.sh", program)
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return program
}

func TestAcceptAClipDrivesThePinAndReachesASubscriber(t *testing.T) {
	if !cpu.X86.HasAVX2 && !cpu.ARM64.HasASIMD && !cpu.ARM.HasNEON {
		t.Fatal("this processor cannot take the assembly path")
	}
	broker, folder := mqtttest.Start(t), t.TempDir()
	messages := broker.Subscribe("snowface/hall/#")
	file := saveAs(t, filepath.Join(folder, "hall.yaml"), "camera: {loop: true}\npins: [{pin: 17, chip: simulated}]\nweb: {listen: '127.0.0.1:0'}")
	p := launch(t, buildRelease(t), folder, "run", "--config", file, "--id", "hall", "--broker", broker.URL, "--source", clipPath(t, "signing-book.mkv"))

	messages.Await("snowface/hall/presence", "ON")
	var arrival presence.Event
	if err := json.Unmarshal([]byte(messages.Next("snowface/hall/event").Payload), &arrival); err != nil {
		t.Fatal(err)
	}
	const noseX, noseY = 304, 135
	if f := arrival.Face; arrival.Type != presence.Arrived || f.X > noseX || f.X+f.W < noseX || f.Y > noseY || f.Y+f.H < noseY || f.W > 100 {
		t.Errorf("the subscriber got %+v", arrival)
	}
	if faces := messages.Next("snowface/hall/faces").Payload; !strings.Contains(faces, `"track":1`) {
		t.Errorf("faces: %s", faces)
	}

	p.stderr.Await(t, "serving the page")
	page := regexp.MustCompile(`url=(\S+)`).FindStringSubmatch(p.stderr.String())[1]
	testkit.Until(t, "the pin", func() bool { return fetchStatus(t, page).Pins[0].Active })
	for range 1000 { // enough garbage for the heap to reach the size that it keeps for months
		fetchStatus(t, page)
	}
	if peak := peakMegabytes(t, p.Process.Pid); peak >= 20 {
		t.Errorf("resident memory reached %.1f MB", peak)
	} else {
		t.Logf("resident memory reached %.1f MB", peak)
	}
	p.signal(syscall.SIGTERM)
	p.expectStatus(0)
}

func fetchStatus(t *testing.T, page string) (status web.Status) {
	t.Helper()
	response, err := http.Get(page + "status")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(&status); err != nil {
		t.Fatal(err)
	}
	return status
}

func peakMegabytes(t *testing.T, pid int) float64 {
	t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		t.Fatal(err)
	}
	kibibytes, err := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	if err != nil {
		t.Fatal(err)
	}
	return kibibytes * 1024 / 1e6
}

func TestAcceptEachSigningClipIsOneVisitAndTheRoomNone(t *testing.T) {
	replay := func(clip string) *process {
		p := launch(t, os.Args[0], t.TempDir(), "run", "--config", os.DevNull, "--replay", "--json", "--source", clipPath(t, clip))
		p.expectStatus(0)
		return p
	}
	for _, clip := range []string{"signing-book.mkv", "signing-night.mkv", "signing-walk.mkv"} {
		replay(clip).oneVisit()
	}
	if printed := replay("room.mp4").stdout.String(); printed != "" {
		t.Errorf("room.mp4 gave\n%s", printed)
	}
}

// BenchmarkStartToFirstFrame times the program from its start to the log line
// that comes with its first frame.
func BenchmarkStartToFirstFrame(b *testing.B) {
	program, broker, folder := buildRelease(b), mqtttest.Start(b), b.TempDir()
	file := saveAs(b, filepath.Join(folder, "hall.yaml"), "camera: {loop: true}\nweb: {listen: '127.0.0.1:0'}")
	film := portraitFilm(b)
	for b.Loop() {
		p := launch(b, program, folder, "run", "--config", file, "--broker", broker.URL, "--source", film)
		p.stderr.Await(b, "msg=watching")
		b.StopTimer()
		p.signal(syscall.SIGTERM)
		p.expectStatus(0)
		b.StartTimer()
	}
}
