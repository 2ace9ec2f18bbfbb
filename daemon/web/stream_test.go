package web

import (
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"snowface/daemon/presence"
	"snowface/internal/testkit"
)

func (f *fixture) awaitStreams(count int) {
	f.t.Helper()
	testkit.Until(f.t, fmt.Sprint(count, " streams"), func() bool { return f.feed.snapshot().streams == count })
}

// stall asks for a path and never reads the answer.
func (f *fixture) stall(path string) net.Conn {
	f.t.Helper()
	conn, err := net.Dial("tcp", f.Address())
	if err != nil {
		f.t.Fatal(err)
	}
	f.t.Cleanup(func() { conn.Close() })
	fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: localhost\r\n\r\n", path)
	return conn
}

func TestStreamGivesEveryChangeInOrderUpToShutdown(t *testing.T) {
	f := start(t, "")
	var got []string
	ended := make(chan error)
	client := f.client()
	go func() {
		ended <- client.Follow(t.Context(), Follower{
			Visit: func(e presence.Event) { got = append(got, fmt.Sprint(e.Type, " ", e.Reason)) },
			Presence: func(p Presence) {
				if p.Present == nil {
					got = append(got, p.Zone+":unknown")
				} else {
					got = append(got, fmt.Sprint(p.Zone, ":", *p.Present, *p.Count))
				}
			},
		})
	}()
	f.awaitStreams(1)
	_, state := visitor()
	f.Publish(state, []presence.Event{{Type: presence.Arrived}})
	f.Publish(state, nil)
	state.Zones[0].Count = 0
	f.Publish(state, nil)
	state.Zones[0].Name = "desk"
	f.Publish(state, nil)
	f.Publish(&presence.State{}, []presence.Event{{Type: presence.Left, Reason: presence.Shutdown}})
	f.Close()
	err := <-ended
	want := []string{
		":unknown", "arrived ", ":true 1", "door:true 1", "door:true 0",
		":true 1", "desk:true 0", "door:unknown", "left shutdown", ":unknown", "desk:unknown",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q\nended by %v", got, want, err)
	}
}

func TestAStalledViewerHoldsNothingUpAndIsDropped(t *testing.T) {
	f := start(t, "")
	f.stall("/events?frames=1")
	f.stall("/picture.jpg")
	f.awaitStreams(1)
	picture, state := visitor()
	large := []presence.Event{{Type: presence.Arrived, Device: strings.Repeat("x", 16<<10)}}
	for range 20 * backlog { // far more than the socket holds
		state.Time = time.Now()
		f.Publish(state, large)
		f.Show(picture, state)
	}
	f.feed.mu.Lock()
	defer f.feed.mu.Unlock()
	if slices.ContainsFunc(f.feed.subscribers, func(s *subscriber) bool { return !s.overrun }) {
		t.Error("the stream goes on with a gap in it")
	}
}

func TestStreamsAreLimitedAndFreed(t *testing.T) {
	f := start(t, "")
	var conns []net.Conn
	for range maxStreams {
		conns = append(conns, f.stall("/events"))
	}
	f.awaitStreams(maxStreams)
	if got := f.get("/events"); got.status != http.StatusServiceUnavailable {
		t.Errorf("one stream too many: status %d", got.status)
	}
	for _, conn := range conns {
		conn.Close()
	}
	f.awaitStreams(0)
}

func TestTheFrameLoopAllocatesNothing(t *testing.T) {
	s := New(Options{})
	s.feed.subscribe(true)
	s.preview.requests = make(chan *capture, 1)
	lent := captures.Get().(*capture)
	picture, state := visitor()
	allocations := testing.AllocsPerRun(50, func() {
		state.Time, state.Present = time.Now(), !state.Present
		s.Publish(state, nil)
		s.Show(picture, state)
		s.preview.requests <- lent
		s.Show(picture, state)
		<-lent.filled
	})
	if allocations != 0 {
		t.Errorf("%v allocations a frame", allocations)
	}
}

func BenchmarkFrameWithNobodyLooking(b *testing.B) {
	s := New(Options{})
	picture, state := visitor()
	for b.Loop() {
		state.Time = state.Time.Add(time.Millisecond)
		s.Publish(state, nil)
		s.Show(picture, state)
	}
}

func FuzzFollowerDeliver(f *testing.F) {
	f.Add(presenceMessage, []byte(`{"seeing":true,"present":true,"count":1}`))
	f.Add(visitMessage, []byte(`{"event_type":"left","time":"2027-01-02T10:00:00.120Z","duration_s":null}`))
	f.Add(frameMessage, []byte(`{"seeing":true,"tracks":[{"track":1}]}`))
	f.Fuzz(func(t *testing.T, name string, data []byte) {
		calls := 0
		follower := Follower{func(Presence) { calls++ }, func(presence.Event) { calls++ }, func(Frame) { calls++ }}
		if err := follower.deliver(name, data); err != nil && calls > 0 {
			t.Errorf("delivered despite %v", err)
		}
	})
}
