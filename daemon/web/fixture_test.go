package web

import (
	"context"
	"image"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"snowface/daemon/config"
	"snowface/daemon/presence"
	"snowface/internal/scene"
	"snowface/internal/testkit"
)

// fixture is a listening Server, and the Daemon behind it.
type fixture struct {
	*Server
	t      *testing.T
	logged testkit.Transcript

	lock    sync.Mutex
	status  Status
	changes []Change
	refusal error
}

func start(t *testing.T, password config.Secret) *fixture {
	t.Helper()
	f := &fixture{t: t, status: Status{
		Camera:   CameraStatus{Source: "/dev/video0", Online: true, Picture: "ok", FPS: 15},
		Settings: Settings{Threshold: 0.5},
	}}
	f.Server = New(Options{Device: "hall", Version: "1.2.3", Daemon: f, Log: slog.New(slog.NewTextHandler(&f.logged, nil))})
	if err := f.Listen(config.Web{Listen: "127.0.0.1:0", Password: password}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.Close)
	return f
}

func (f *fixture) locked(do func()) {
	f.lock.Lock()
	defer f.lock.Unlock()
	do()
}

func (f *fixture) Status() (status Status) {
	f.locked(func() { status = f.status })
	return status
}

func (f *fixture) Apply(change Change) error {
	f.lock.Lock()
	defer f.lock.Unlock()
	if f.refusal != nil {
		return f.refusal
	}
	f.changes = append(f.changes, change)
	settings := &f.status.Settings
	if change.Threshold != nil {
		settings.Threshold = *change.Threshold
	}
	if change.Rotation != nil {
		settings.Rotation = *change.Rotation
	}
	if change.Zones != nil {
		settings.Zones = *change.Zones
	}
	if change.Masks != nil {
		settings.Masks = *change.Masks
	}
	return nil
}

func (f *fixture) url() string { return "http://" + f.Address() }

type answer struct {
	status int
	header http.Header
	body   string
}

// ask sends a request with headers given as name, value, name, value.
func (f *fixture) ask(method, path, body string, headers ...string) answer {
	f.t.Helper()
	request, err := http.NewRequestWithContext(f.t.Context(), method, f.url()+path, strings.NewReader(body))
	if err != nil {
		f.t.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host, request.Close = request.Header.Get("Host"), true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		f.t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		f.t.Fatal(err)
	}
	return answer{response.StatusCode, response.Header, string(text)}
}

func (f *fixture) get(path string, headers ...string) answer {
	f.t.Helper()
	return f.ask(http.MethodGet, path, "", headers...)
}

func (f *fixture) client() Client { return Client{URL: &url.URL{Scheme: "http", Host: f.Address()}} }

// film shows a picture again and again until the test ends.
func (f *fixture) film(picture *image.Gray, state *presence.State) {
	ctx, cancel := context.WithCancel(context.Background())
	var filming sync.WaitGroup
	filming.Go(func() {
		for ticker := time.Tick(10 * time.Millisecond); ctx.Err() == nil; <-ticker {
			state.Time = time.Now()
			f.Publish(state, nil)
			if !f.Status().Camera.Privacy {
				f.Show(picture, state)
			}
		}
	})
	f.t.Cleanup(func() { cancel(); filming.Wait() })
}

// visitor returns a picture with one person in it, and its state.
func visitor() (*image.Gray, *presence.State) {
	picture := scene.Room(640, 480)
	scene.Person(picture, scene.Astronaut(), 320, 200, 80)
	here := presence.Occupancy{Present: true, Count: 1}
	return picture, &presence.State{
		Seeing: true, Time: time.Now(), Frame: picture.Rect.Size(), Occupancy: here,
		Zones:  []presence.ZoneState{{Name: "door", Occupancy: here}},
		Tracks: []presence.Track{{ID: 7, Face: presence.Face{X: 280, Y: 160, W: 80, H: 80, Score: 0.9}, Visible: true}},
		Totals: presence.Totals{Visits: 3, DwellSeconds: 12.5},
	}
}
