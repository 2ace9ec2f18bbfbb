package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"snowface/daemon/config"
	"snowface/daemon/presence"
	"snowface/daemon/web"
	"snowface/internal/testkit"
)

// startWatch runs watch until the test ends.
func startWatch(t *testing.T, c watchCommand) (stdout, stderr *testkit.Transcript) {
	stdout, stderr = new(testkit.Transcript), new(testkit.Transcript)
	if c.Timeout == 0 {
		c.Timeout = time.Minute
	}
	inBackground(t, func(ctx context.Context) error { return c.watch(ctx, stdout, stderr) })
	return stdout, stderr
}

func inBackground(t *testing.T, run func(context.Context) error) {
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- run(ctx) }()
	t.Cleanup(func() {
		cancel()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
}

// scriptedRoom is a real page server whose presence the test decides. It has a zone, door.
type scriptedRoom struct{ *web.Server }

func (scriptedRoom) Apply(web.Change) error { return errors.ErrUnsupported }

func (scriptedRoom) Status() web.Status {
	return web.Status{Settings: web.Settings{Zones: []config.Zone{{Name: "door"}}}}
}

func newScriptedRoom(t *testing.T, password config.Secret) scriptedRoom {
	room := scriptedRoom{web.New(web.Options{Daemon: scriptedRoom{}, Log: slog.New(slog.DiscardHandler)})}
	room.set(false, false)
	if err := room.Listen(config.Web{Listen: "127.0.0.1:0", Password: password}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(room.Close)
	return room
}

func (r scriptedRoom) set(present, atDoor bool) {
	r.Publish(&presence.State{
		Seeing: true, Time: time.Now(), Occupancy: presence.Occupancy{Present: present},
		Zones: []presence.ZoneState{{Name: "door", Occupancy: presence.Occupancy{Present: atDoor}}},
	}, nil)
}

func TestWatchRunsCommandsInOrderAndOnceAtStart(t *testing.T) {
	room := newScriptedRoom(t, "")
	_, output := startWatch(t, watchCommand{URL: room.Address(), On: `sh -c 'sleep 0.05; echo on'`, Off: "printenv SNOWFACE_PRESENCE"})
	output.Await(t, "off\n")
	room.set(true, false)
	room.set(true, true)
	room.set(false, false)
	room.Publish(&presence.State{}, nil) // --off has run already
	room.set(true, false)
	room.Publish(&presence.State{}, nil)
	output.Await(t, "unknown\n")
	if got, want := output.String(), "off\non\noff\non\nunknown\n"; got != want {
		t.Errorf("ran %q, want %q", got, want)
	}
}

func TestWatchUsesNoShell(t *testing.T) {
	room := newScriptedRoom(t, "")
	_, output := startWatch(t, watchCommand{URL: room.Address(), Off: `printf [%s] $HOME * "two words" ; $(id)`})
	output.Await(t, "[$HOME][*][two words][;][$(id)]")
}

func TestWatchKillsASlowCommandWithItsChildrenAndGoesOn(t *testing.T) {
	room := newScriptedRoom(t, "")
	held, output := startWatch(t, watchCommand{URL: room.Address(), Timeout: 200 * time.Millisecond, Off: `sh -c 'sleep 600; :'`, On: "false"})
	held.Await(t, "off\n")
	room.set(true, false)
	// The command is over only when sleep has let go of the output.
	output.Await(t, "killed after the --timeout of 200ms")
	output.Await(t, "flag=--on program=false")
}

func TestWatchFollowsAZoneThroughARestart(t *testing.T) {
	room := newScriptedRoom(t, "")
	address := room.Address()
	room.set(true, false)
	held, output := startWatch(t, watchCommand{URL: address, Zone: "door", Unknown: "echo blind"})
	held.Await(t, "off\n")
	room.Close()
	output.Await(t, "blind\n")
	room.set(true, true)
	if err := room.Listen(config.Web{Listen: address}); err != nil {
		t.Fatal(err)
	}
	held.Await(t, "off\nunknown\non\n")
}

func TestWatchTakesAddressAndPasswordFromFiles(t *testing.T) {
	room := newScriptedRoom(t, "pa ss")
	folder := t.TempDir()
	write := func(name, text string) string {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(folder, name)
	}
	listen := strings.Replace(room.Address(), "127.0.0.1", "0.0.0.0", 1)
	for _, c := range []watchCommand{
		{Config: write("snowface.yaml", fmt.Sprintf("web: {listen: %q, password: pa ss}", listen))},
		{URL: "http://" + room.Address() + "/", PasswordFile: write("password", "\ufeffpa ss\r\n")},
	} {
		held, _ := startWatch(t, c)
		held.Await(t, "off\n")
	}
}

func TestWatchNamesMistakes(t *testing.T) {
	open, locked := newScriptedRoom(t, "").Address(), newScriptedRoom(t, "secret").Address()
	for _, c := range []struct {
		command watchCommand
		cause   string
		usage   bool
	}{
		{watchCommand{URL: open, On: `echo "open`}, "--on: Unterminated", true},
		{watchCommand{URL: open, Off: "no-such-program x"}, `--off: exec: "no-such-program"`, true},
		{watchCommand{URL: open, Zone: "dor"}, `no zone "dor", only ["door"]`, true},
		{watchCommand{URL: "ftp://" + open}, "want an address", true},
		{watchCommand{URL: "http://me:secret@" + locked}, "--password-file", true},
		{watchCommand{Config: filepath.Join(t.TempDir(), "absent.yaml")}, "absent.yaml", true},
		{watchCommand{URL: locked}, "needs its password", false},
	} {
		c.command.Timeout = time.Second
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		err := c.command.watch(ctx, new(testkit.Transcript), new(testkit.Transcript))
		cancel()
		if text := fmt.Sprint(err); !strings.Contains(text, c.cause) || strings.Contains(text, "secret") || errors.As(err, new(usageError)) != c.usage {
			t.Errorf("%+v: %v", c.command, err)
		}
	}
}

func TestWatchJSONSticksToItsTarget(t *testing.T) {
	room := newScriptedRoom(t, "")
	lines, _ := startWatch(t, watchCommand{URL: room.Address(), JSON: true})
	lines.Await(t, `"lost":true,"reason":"nobody"}`)
	small, large := presence.Track{ID: 1, CentreY: 0.5, Size: 0.1, Visible: true}, presence.Track{ID: 2, CentreX: 0.7, Size: 0.3, Visible: true}
	moved, hidden, middling := small, small, presence.Track{ID: 3, Size: 0.2, Visible: true}
	moved.CentreX, hidden.Visible = 0.2, false
	for _, step := range []struct {
		tracks []presence.Track
		want   string
	}{
		{[]presence.Track{small}, `"lost":false,"track":1,"cx":0,"cy":0.5,"size":0.1}`},
		{[]presence.Track{large, moved}, `"lost":false,"track":1,"cx":0.2,`},
		{[]presence.Track{hidden, large}, `"lost":true,"reason":"hidden","track":1}`},
		{[]presence.Track{middling, large}, `"lost":false,"track":2,"cx":0.7,`},
	} {
		room.Publish(&presence.State{Seeing: true, Time: time.Now().Add(-time.Hour), Tracks: step.tracks}, nil)
		lines.Await(t, step.want)
	}
	if age := lastTarget(t, lines).Age; age < 3_600_000 || age > 3_700_000 {
		t.Errorf("a frame from an hour ago is %v ms old", age)
	}
	room.Publish(&presence.State{}, nil)
	lines.Await(t, `{"lost":true,"reason":"camera"}`)
	room.Close()
	lines.Await(t, `{"lost":true,"reason":"daemon"}`)
}

// lastTarget returns the newest line of watch --json. There must be one.
func lastTarget(t *testing.T, lines *testkit.Transcript) (last target) {
	t.Helper()
	text := strings.TrimSpace(lines.String())
	if err := json.Unmarshal([]byte(text[strings.LastIndexByte(text, '\n')+1:]), &last); err != nil {
		t.Fatal(err)
	}
	return last
}

func TestABacklogKeepsItsNewestValuesInOrder(t *testing.T) {
	queue := make(chan heldPresence, 2)
	for _, held := range []heldPresence{presenceOn, presenceUnknown, presenceOff} {
		sendDroppingOldest(queue, held)
	}
	if first, second := <-queue, <-queue; first != presenceUnknown || second != presenceOff {
		t.Errorf("kept %s and %s", first, second)
	}
}
