package web

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"snowface/internal/testkit"
)

// browser drives a tab of headless Chromium over its DevTools pipe. The
// libraries for this take longer to compile than all these tests take to run.
type browser struct {
	t        *testing.T
	commands *os.File
	answers  *os.File
	reader   *bufio.Reader
	session  string
	lastID   int
	errors   []string // uncaught exceptions and breaches of the content policy
}

// params is a DevTools command's JSON object.
type params map[string]any

func startBrowser(t *testing.T) *browser {
	t.Helper()
	profile := t.TempDir()
	command := exec.Command("chromium", "--headless", "--remote-debugging-pipe", "--user-data-dir="+profile,
		"--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--no-proxy-server",
		// Test names lead to this machine, and no other name leads anywhere.
		"--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	if os.Geteuid() == 0 {
		command.Args = append(command.Args, "--no-sandbox")
	}
	theirCommands, commands, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	answers, theirAnswers, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	command.ExtraFiles = []*os.File{theirCommands, theirAnswers}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := command.Start(); err != nil {
		t.Fatalf("these tests need Debian's chromium package: %v", err)
	}
	theirCommands.Close()
	theirAnswers.Close()
	t.Cleanup(func() {
		_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL)
		_ = command.Wait()
		commands.Close()
		answers.Close()
		testkit.Until(t, "Chromium to leave its profile", func() bool { return os.RemoveAll(profile) == nil })
	})

	b := &browser{t: t, commands: commands, answers: answers, reader: bufio.NewReader(answers)}
	target := b.call("Target.createTarget", params{"url": "about:blank"}).TargetID
	b.session = b.call("Target.attachToTarget", params{"targetId": target, "flatten": true}).SessionID
	b.call("Runtime.enable", nil)
	b.call("Log.enable", nil)
	return b
}

// devToolsResult has the fields of all the results that the tests read.
type devToolsResult struct {
	TargetID, SessionID string
	Data                []byte
	Result              struct{ Value json.RawMessage }
	ExceptionDetails    json.RawMessage
}

func (b *browser) call(method string, arguments params) devToolsResult {
	b.t.Helper()
	result, err := b.try(method, arguments)
	if err != nil {
		b.t.Fatalf("%s: %v", method, err)
	}
	return result
}

func (b *browser) try(method string, arguments params) (devToolsResult, error) {
	b.t.Helper()
	b.lastID++
	request, _ := json.Marshal(struct {
		ID      int    `json:"id"`
		Method  string `json:"method"`
		Params  params `json:"params,omitempty"`
		Session string `json:"sessionId,omitempty"`
	}{b.lastID, method, arguments, b.session})
	_, _ = b.commands.Write(append(request, 0)) // a failure shows in the read
	_ = b.answers.SetReadDeadline(time.Now().Add(3 * testkit.Patience))
	for {
		text, err := b.reader.ReadBytes(0)
		if err != nil {
			b.t.Fatalf("%s: %v", method, err)
		}
		var reply struct {
			ID            int
			Method        string
			Params, Error json.RawMessage
			Result        devToolsResult
		}
		switch err := json.Unmarshal(text[:len(text)-1], &reply); {
		case err != nil:
			return devToolsResult{}, err
		case reply.Method == "Runtime.exceptionThrown", strings.Contains(string(reply.Params), `"source":"security"`):
			b.errors = append(b.errors, string(reply.Params))
		case reply.ID != b.lastID:
		case reply.Error != nil || reply.Result.ExceptionDetails != nil:
			return devToolsResult{}, fmt.Errorf("%s%s", reply.Error, reply.Result.ExceptionDetails)
		default:
			return reply.Result, nil
		}
	}
}

func script(expression string) params {
	return params{
		"expression":    "{ const $ = (selector) => document.querySelector(selector); " + expression + " }",
		"returnByValue": true, "awaitPromise": true,
	}
}

// eval returns the value of a JavaScript expression, as JSON.
func (b *browser) eval(expression string) string {
	b.t.Helper()
	return string(b.call("Runtime.evaluate", script(expression)).Result.Value)
}

// until waits for a JavaScript expression to be true. It may throw meanwhile.
func (b *browser) until(expression string) {
	b.t.Helper()
	testkit.Until(b.t, expression, func() bool {
		result, err := b.try("Runtime.evaluate", script(expression))
		return err == nil && string(result.Result.Value) == "true"
	})
}

func (b *browser) open(url string) {
	b.t.Helper()
	b.eval("window.stale = true")
	b.call("Page.navigate", params{"url": url})
	b.until(`!window.stale && document.readyState === "complete"`)
}

// usePhone gives the tab a small touch screen.
func (b *browser) usePhone() {
	b.call("Emulation.setDeviceMetricsOverride", params{"width": 360, "height": 780, "deviceScaleFactor": 1, "mobile": true})
	b.call("Emulation.setTouchEmulationEnabled", params{"enabled": true})
}

// at returns a point of an element, given in fractions of it.
func (b *browser) at(selector string, x, y float64) (point struct{ X, Y float64 }) {
	b.t.Helper()
	found := b.eval(fmt.Sprintf(`const node = $(%q); node.scrollIntoView({block: "nearest"});
		const box = node.getBoundingClientRect(); ({x: box.x + %v * box.width, y: box.y + %v * box.height})`, selector, x, y))
	if err := json.Unmarshal([]byte(found), &point); err != nil {
		b.t.Fatal(err)
	}
	return point
}

// swipe puts a finger on the first point, and lifts it at the second.
func (b *browser) swipe(from, to struct{ X, Y float64 }) {
	b.t.Helper()
	touch := func(kind string, points ...params) {
		b.call("Input.dispatchTouchEvent", params{"type": kind, "touchPoints": append([]params{}, points...)})
	}
	touch("touchStart", params{"x": from.X, "y": from.Y})
	touch("touchMove", params{"x": (from.X + to.X) / 2, "y": (from.Y + to.Y) / 2})
	touch("touchMove", params{"x": to.X, "y": to.Y})
	touch("touchEnd")
}

func (b *browser) click(selector string, x float64) {
	b.t.Helper()
	point := b.at(selector, x, 0.5)
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		b.call("Input.dispatchMouseEvent", params{"type": kind, "x": point.X, "y": point.Y, "button": "left", "clickCount": 1})
	}
}

// screenshot saves what the tab shows, for go test -artifacts.
func (b *browser) screenshot(name string) {
	b.t.Helper()
	picture := b.call("Page.captureScreenshot", params{"captureBeyondViewport": true}).Data
	if err := os.WriteFile(filepath.Join(b.t.ArtifactDir(), name+".png"), picture, 0o600); err != nil {
		b.t.Fatal(err)
	}
}
