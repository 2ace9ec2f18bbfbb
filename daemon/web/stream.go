package web

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"snowface/daemon/presence"
)

// keepAlive is how often a quiet stream sends a comment, so that each end
// notices when the other has vanished.
const keepAlive = 5 * time.Second

// serveEvents sends server-sent events: every visit and change of presence in
// order, and with ?frames=1 the newest frame.
func (s *Server) serveEvents(w http.ResponseWriter, r *http.Request) {
	frames, _ := strconv.ParseBool(r.URL.Query().Get("frames"))
	sub := s.feed.subscribe(frames)
	if sub == nil {
		http.Error(w, fmt.Sprintf("%d event streams are open already", maxStreams), http.StatusServiceUnavailable)
		return
	}
	defer s.feed.unsubscribe(sub)
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	if r.Method == http.MethodHead {
		return
	}
	out := http.NewResponseController(w)
	ticker := time.NewTicker(keepAlive)
	defer ticker.Stop()
	var state presence.State
	for {
		// The deadline covers the longest wait below and then one write.
		err := out.SetWriteDeadline(time.Now().Add(keepAlive + clientTimeout))
		if err != nil {
			return
		}
		select {
		case u, open := <-sub.updates:
			if !open {
				return
			}
			err = writeUpdate(w, u)
		case <-sub.frame:
			s.feed.copyState(&state)
			err = writeMessage(w, frameMessage, newFrame(&state))
		case <-ticker.C:
			_, err = io.WriteString(w, ":\n\n")
		case <-r.Context().Done():
			for len(sub.updates) > 0 && err == nil { // the visits that the shutdown ended
				err = writeUpdate(w, <-sub.updates)
			}
			return
		}
		if err != nil || out.Flush() != nil {
			return
		}
	}
}

func writeUpdate(w io.Writer, u update) error {
	if u.event.Type != "" {
		return writeMessage(w, visitMessage, u.event)
	}
	return writeMessage(w, presenceMessage, newPresence(u.zone, u.seeing, u.occupancy))
}

func writeMessage[T message](w io.Writer, name string, content T) error {
	data, err := json.Marshal(content)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "event: %s\ndata: %s\n\n", name, data)
	return err
}
