package web

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"snowface/daemon/config"
	"snowface/daemon/presence"
)

func TestOnlyLoopbackNeedsNoPassword(t *testing.T) {
	for listen, open := range map[string]bool{
		"": true, "127.0.0.1:1": true, "[::1]:1": true, "LocalHost:1": true,
		":1": false, "0.0.0.0:1": false, "[::]:1": false, "192.0.2.1:1": false, "pi.example:1": false,
	} {
		if err := Check(config.Web{Listen: listen}); (err == nil) != open {
			t.Errorf("%q without a password: %v", listen, err)
		}
		if err := Check(config.Web{Listen: listen, Password: "secret"}); err != nil {
			t.Errorf("%q with a password: %v", listen, err)
		}
	}
}

func TestBadSettingsLeaveTheServerRunning(t *testing.T) {
	f := start(t, "")
	for _, bad := range []config.Web{{Listen: "0.0.0.0:0"}, {Listen: "no port"}, {Listen: "127.0.0.1:0", PasswordFile: t.TempDir() + "/absent"}} {
		if f.Listen(bad) == nil {
			t.Errorf("%+v was accepted", bad)
		}
	}
	if got := f.get("/"); got.status != http.StatusOK {
		t.Errorf("status %d", got.status)
	}
}

func TestATakenPortIsLoggedAndTakenOnceFree(t *testing.T) {
	other, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer other.Close()
	f := start(t, "")
	if err := f.Listen(config.Web{Listen: other.Addr().String()}); err != nil {
		t.Fatal(err)
	}
	f.logged.Await(t, "address already in use")
	other.Close()
	f.logged.Await(t, "url=http://"+other.Addr().String())
}

func TestHealthTellsWhetherTheCameraSees(t *testing.T) {
	f := start(t, "")
	for _, c := range []struct {
		seeing bool
		camera CameraStatus
		status int
		blind  string
	}{
		{true, CameraStatus{Online: true, Picture: "ok"}, 200, ""},
		{false, CameraStatus{Privacy: true}, 200, "privacy"},
		{false, CameraStatus{Picture: "dark"}, 503, "offline"},
		{false, CameraStatus{Online: true, Picture: "dark"}, 503, "dark"},
	} {
		f.locked(func() { f.status.Camera = c.camera })
		f.Publish(&presence.State{Seeing: c.seeing}, nil)
		report, err := f.client().Report(t.Context())
		if got := f.get("/healthz"); err != nil || got.status != c.status || report.Blind != c.blind {
			t.Errorf("%+v: status %d, blind %q, error %v", c, got.status, report.Blind, err)
		}
	}
}

func TestMetrics(t *testing.T) {
	f := start(t, "")
	f.locked(func() {
		f.status.Camera.Frames = 5_000_000_000
		f.status.Pins = []PinStatus{{Name: "a\"b\\c\n", Active: true}}
	})
	_, state := visitor()
	f.Publish(state, []presence.Event{{Type: presence.Arrived}})
	text := f.get("/metrics").body
	for _, want := range []string{
		"snowface_presence 1", `snowface_zone_people{zone="door"} 1`, "snowface_frames_total 5000000000",
		"# TYPE snowface_visits_total counter", "snowface_dwell_seconds_total 12.5", "snowface_events_total 1",
		`snowface_pin_active{pin="a\"b\\c\n"} 1`,
	} {
		if !strings.Contains(text, "\n"+want+"\n") {
			t.Errorf("no line %s in:\n%s", want, text)
		}
	}
	wellFormed := regexp.MustCompile(`^(# HELP \w+ .+|# TYPE \w+ (gauge|counter)|\w+(\{\w+=".*"\})? [0-9.]+)\n$`)
	for line := range strings.Lines(text) {
		if !wellFormed.MatchString(line) {
			t.Errorf("malformed line %q", line)
		}
	}

	f.Publish(&presence.State{Zones: []presence.ZoneState{{Name: "door"}}}, nil)
	if text := f.get("/metrics").body; regexp.MustCompile(`presence|people`).MatchString(text) {
		t.Errorf("a blind camera reports on the room:\n%s", text)
	}
}

func TestRecentVisitsAreBoundedAndNewestFirst(t *testing.T) {
	f := start(t, "")
	event := func(kind presence.EventType, track int) []presence.Event {
		return []presence.Event{{Type: kind, Visit: fmt.Sprint(track), Track: track}}
	}
	for track := 1; track <= 50; track++ {
		f.Publish(&presence.State{}, event(presence.Arrived, track))
	}
	f.Publish(&presence.State{}, event(presence.Left, 49))
	report, err := f.client().Report(t.Context())
	if err != nil || len(report.Visits) != recentVisits {
		t.Fatalf("%d visits, error %v", len(report.Visits), err)
	}
	for i, visit := range report.Visits {
		if visit.Track != 50-i || (visit.Type == presence.Left) != (visit.Track == 49) {
			t.Errorf("visit %d: %+v", i, visit)
		}
	}
}

func TestBadChangesAreRefusedWithTheirCause(t *testing.T) {
	f := start(t, "")
	for _, c := range []struct {
		body    string
		refusal error
		status  int
		cause   string
	}{
		{`{"treshold": 0.4}`, nil, 400, "treshold"},
		{`{"threshold": "high"}`, nil, 400, "threshold"},
		{`{"rotation": 90} {}`, nil, 400, "text follows"},
		{``, nil, 400, "cannot read"},
		{`{"zones": [{"name": "` + strings.Repeat("x", maxChangeBytes) + `"}]}`, nil, 413, "64 kB"},
		{`{"rotation": 45}`, errors.New("not a quarter turn"), 400, "not a quarter turn"},
		{`{"rotation": 90}`, fmt.Errorf("%w: disk full", ErrNotSaved), 500, "disk full"},
	} {
		f.locked(func() { f.refusal = c.refusal })
		if got := f.ask(http.MethodPatch, "/settings", c.body); got.status != c.status || !strings.Contains(got.body, c.cause) {
			t.Errorf("%.30s: %d %s", c.body, got.status, got.body)
		}
	}
	f.locked(func() {
		if len(f.changes) > 0 {
			t.Errorf("applied %+v", f.changes)
		}
	})
}
