package daemon

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"snowface/daemon/presence"
	"snowface/internal/mqtttest"
	"snowface/sensor"
)

func TestTheWatchdogIsFedByTheFrameLoop(t *testing.T) {
	path := filepath.Join(t.TempDir(), "notify")
	socket, err := net.ListenPacket("unixgram", path)
	must(t, err)
	defer socket.Close()
	t.Setenv("NOTIFY_SOCKET", path)
	t.Setenv("WATCHDOG_USEC", "200000")
	next := func(patience time.Duration) (string, error) {
		must(t, socket.SetReadDeadline(time.Now().Add(patience)))
		message := make([]byte, 4096)
		n, _, err := socket.ReadFrom(message)
		return string(message[:n]), err
	}
	await := func(prefix string) {
		t.Helper()
		for deadline := time.Now().Add(mqtttest.Patience); ; {
			if message, err := next(time.Until(deadline)); err != nil {
				t.Fatalf("no %s: %v", prefix, err)
			} else if strings.HasPrefix(message, prefix) {
				return
			}
		}
	}

	r := newRig(t)
	freeze, thaw := make(chan struct{}), make(chan struct{})
	r.options.OnFrame = func(*sensor.Frame, *presence.State, []presence.Event) {
		select {
		case <-freeze:
			<-thaw
		default:
		}
	}
	r.camera.Unplug()
	r.start()
	for _, prefix := range []string{"READY=1", "STATUS=Cannot see: ", "WATCHDOG=1", "WATCHDOG=1"} {
		await(prefix)
	}
	r.camera.Plug()
	r.show(emptyRoom())
	await("STATUS=Watching")

	freeze <- struct{}{}
	// The socket holds a few messages, and after those there must be silence.
	for queued := 0; ; queued++ {
		if _, err := next(300 * time.Millisecond); errors.Is(err, os.ErrDeadlineExceeded) {
			break
		} else if queued > 600 {
			t.Error("a stuck loop still feeds the watchdog")
			break
		}
	}
	close(thaw)
	await("WATCHDOG=1")
	go r.stop()
	await("STOPPING=1")
}
