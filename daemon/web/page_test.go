package web

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"snowface/daemon/config"
	"snowface/daemon/presence"
	"snowface/internal/testkit"
)

// TestPageInChromium shares one browser between its parts, since starting one is slow.
func TestPageInChromium(t *testing.T) {
	b := startBrowser(t)
	b.usePhone()
	for _, part := range []struct {
		name string
		test func(*testing.T, *browser)
	}{
		{"shows the room", showsTheRoom},
		{"edits the settings", editsTheSettings},
		{"is honest when blind", isHonestWhenBlind},
		{"gives other sites nothing", givesOtherSitesNothing},
	} {
		t.Run(part.name, func(t *testing.T) {
			b.t, b.errors = t, nil
			part.test(t, b)
		})
	}
}

func openPage(t *testing.T, b *browser) *fixture {
	f := start(t, "")
	f.film(visitor())
	b.open(f.url())
	b.until(`$(".face") !== null && $("#presence").textContent === "1 person"`)
	t.Cleanup(func() {
		if len(b.errors) > 0 {
			t.Errorf("the page raised %q", b.errors)
		}
	})
	return f
}

func showsTheRoom(t *testing.T, b *browser) {
	f := openPage(t, b)
	const markup = "<img src=x id=injected>"
	f.locked(func() {
		f.status.Broker = BrokerStatus{URL: "mqtt://broker.test:1883", Problem: "the broker refused the password"}
		f.status.Pins = []PinStatus{{Name: "GPIO17", Follows: "presence", Active: true}}
		f.status.Problems = []string{markup}
		f.status.Settings.Zones = []config.Zone{{Name: markup, Area: config.Area{W: 0.3, H: 0.5}}}
	})
	_, state := visitor()
	f.Publish(state, []presence.Event{{Type: presence.Left, Track: 6, Time: time.Now(), Duration: 4200 * time.Millisecond, Reason: presence.Static}})
	for selector, text := range map[string]string{
		"#parts": "refused the password.*GPIO17presenceActive", "#visits": "#6 left.*not moving4.2 s", "#problems": markup, ".tag": markup,
	} {
		b.until(fmt.Sprintf(`new RegExp(%q).test($(%q).textContent)`, text, selector))
	}
	for what, expression := range map[string]string{
		"text became markup":        `$("#injected") === null`,
		"the page scrolls sideways": `document.documentElement.scrollWidth <= 360`,
		"the picture is not drawn":  `Math.abs($("#picture").getContext("2d").getImageData(560, 400, 1, 1).data[0] - 96) < 4`,
		"the box is off the face": `const face = $(".face").getBoundingClientRect(), all = $("#picture").getBoundingClientRect();
			Math.hypot((face.x - all.x) / all.width - 280 / 640, (face.bottom - all.y) / all.height - 240 / 480) < 0.01`,
	} {
		if b.eval(expression) != "true" {
			t.Error(what)
		}
	}
	b.screenshot("phone")
}

func near(got, want config.Area) bool {
	return math.Abs(got.X-want.X)+math.Abs(got.Y-want.Y)+math.Abs(got.W-want.W)+math.Abs(got.H-want.H) < 0.03
}

func editsTheSettings(t *testing.T, b *browser) {
	f := openPage(t, b)
	save := func() Settings {
		b.click("#save", 0.5)
		b.until(`$("#unsaved").hidden`)
		return f.Status().Settings
	}
	b.click("#add-zone", 0.5)
	b.swipe(b.at("#stage", 0.5, 0.9), b.at("#stage", 0.1, 0.2))
	b.until(`!$("#stage").classList.contains("drawing")`)
	b.eval(`$("#area-list input").focus(); $("#area-list input").select()`)
	b.call("Input.insertText", params{"text": "desk"})

	f.locked(func() { f.refusal = errors.New("the disk is full") })
	b.click("#save", 0.5)
	b.until(`$("#refusal").textContent.includes("the disk is full") && !$("#unsaved").hidden`)
	f.locked(func() { f.refusal = nil })
	if got := save().Zones; len(got) != 1 || got[0].Name != "desk" || !near(got[0].Area, config.Area{X: 0.1, Y: 0.2, W: 0.4, H: 0.7}) {
		t.Fatalf("zones %+v", got)
	}
	f.locked(func() {
		if f.changes[0].Masks != nil {
			t.Error("masks that nobody edited were saved")
		}
	})

	b.click("#add-mask", 0.5)
	b.swipe(b.at("#stage", 0.6, 0.1), b.at("#stage", 0.9, 0.4))
	b.until(`!$("#stage").classList.contains("drawing")`)
	b.swipe(b.at(".mask .corner", 0.5, 0.5), b.at("#stage", 0.999, 0.383))
	if got := save().Masks; len(got) != 1 || !near(got[0], config.Area{X: 0.6, Y: 0.1, W: 0.4, H: 0.31}) {
		t.Fatalf("masks %+v", got)
	}
	b.screenshot("areas")

	b.click("#rotate", 0.5)
	testkit.Until(t, "the rotation", func() bool { return f.Status().Settings.Rotation == 90 })
	if got := f.Status().Settings.Zones[0].Area; !near(got, config.Area{X: 0.1, Y: 0.1, W: 0.7, H: 0.4}) {
		t.Errorf("the zone did not turn with the picture: %+v", got)
	}

	b.click("#sensitivity", 0.9)
	testkit.Until(t, "a lower threshold", func() bool { return f.Status().Settings.Threshold < 0.2 })

	b.click("#area-list .mask button", 0.5)
	b.click("#discard", 0.5)
	b.click("#area-list .zone button", 0.5)
	if got := save(); len(got.Zones) != 0 || len(got.Masks) != 1 {
		t.Errorf("after removing the zone: %+v", got)
	}
}

func isHonestWhenBlind(t *testing.T, b *browser) {
	f := openPage(t, b)
	f.locked(func() { f.status.Camera.Privacy = true })
	b.until(`$("#presence").textContent === "Privacy on" && $(".face") === null &&
		$("#picture").getContext("2d").getImageData(560, 400, 1, 1).data[3] === 0`)
	b.screenshot("privacy")
	f.locked(func() { f.status.Camera.Privacy = false })
	b.until(`$(".face") !== null`)
	f.Close()
	b.until(`$("#presence").textContent === "Not connected" && $(".face") === null`)
}

// reach is a script that tries each way to use an address, and lists those that worked.
const reach = `(async (at) => {
	const loads = (node) => new Promise((done) => { node.onload = () => done(true); node.onerror = () => done(false); document.body.append(node) });
	const fetches = (path, options) => fetch(at + path, {credentials: "include", ...options}).then((r) => r.ok || r.type === "opaque", () => false);
	const ways = {
		image: loads(Object.assign(new Image(), {src: at + "/picture.jpg"})),
		read: fetches("/status"),
		blind: fetches("/healthz", {mode: "no-cors"}),
		change: fetches("/settings", {method: "PATCH", body: '{"rotation": 180}'}),
		stream: new Promise((done) => { const s = new EventSource(at + "/events", {withCredentials: true}); s.onopen = s.onerror = (e) => { s.close(); done(e.type === "open") } }),
	};
	const worked = [];
	for (const [name, way] of Object.entries(ways)) if (await way) worked.push(name);
	return worked.join();
})(%q)`

func givesOtherSitesNothing(t *testing.T, b *browser) {
	otherSite := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<!doctype html><body>Another site")
	}))
	defer otherSite.Close()
	named := func(address, name string) string { return strings.Replace(address, "127.0.0.1", name, 1) }
	expect := func(situation, address, want string) {
		t.Helper()
		if got := b.eval(fmt.Sprintf(reach, address)); got != `"`+want+`"` {
			t.Errorf("%s: these worked: %s", situation, got)
		}
	}
	const everything = "image,read,blind,change,stream"
	open, locked := start(t, ""), start(t, "secret")
	open.film(visitor())
	locked.film(visitor())

	b.open(otherSite.URL)
	expect("another port", open.url(), "")
	b.open(named(open.url(), "rebound.test"))
	expect("a name pointed at this machine", "", "")
	if rotation := open.Status().Settings.Rotation; rotation != 0 {
		t.Errorf("another site set the rotation to %d", rotation)
	}
	b.open(open.url())
	expect("the page itself", "", everything)

	// As on a home network: plain HTTP by name, and the browser knows the password.
	pi := named(locked.url(), "pi.test")
	login, _ := url.Parse(pi)
	login.User = url.UserPassword("me", "secret")
	b.open(login.String())
	b.until(`$(".face") !== null`)
	expect("the page after logging in", pi, everything)
	b.open(named(otherSite.URL, "other.test"))
	expect("another site after logging in", pi, "")
}
