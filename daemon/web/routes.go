package web

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"

	"snowface/daemon/presence"
)

const maxChangeBytes = 64 << 10

//go:embed page
var embedded embed.FS

func (s *Server) routes() http.Handler {
	page, _ := fs.Sub(embedded, "page") // fails only for a malformed name
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(page))
	mux.HandleFunc("GET /picture.jpg", s.preview.servePicture)
	mux.HandleFunc("GET /events", s.serveEvents)
	mux.HandleFunc("GET /status", s.serveStatus)
	mux.HandleFunc("GET /healthz", s.serveHealth)
	mux.HandleFunc("GET /metrics", s.serveMetrics)
	mux.HandleFunc("PATCH /settings", s.changeSettings)
	return mux
}

// Report is the answer to /status.
type Report struct {
	Device  string `json:"device"`
	Version string `json:"version"`
	Status
	Blind    string           `json:"blind,omitempty"` // why the camera cannot see
	Presence []Presence       `json:"presence"`        // the whole picture, then each zone
	Totals   presence.Totals  `json:"totals"`
	Visits   []presence.Event `json:"visits"` // each recent visit's last event, newest first
}

func (s *Server) serveStatus(w http.ResponseWriter, _ *http.Request) {
	now, status := s.feed.snapshot(), s.options.Daemon.Status()
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(Report{ // fails only if the client has gone
		Device: s.options.Device, Version: s.options.Version, Status: status,
		Blind: blindness(now.state.Seeing, status.Camera), Presence: presences(&now.state),
		Totals: now.state.Totals, Visits: now.visits,
	})
}

// blindness names the reason why the camera cannot see, or is "" if it can.
func blindness(seeing bool, camera CameraStatus) string {
	switch {
	case camera.Privacy:
		return "privacy"
	case seeing:
		return ""
	case camera.Online && camera.Picture != "" && camera.Picture != "ok":
		return camera.Picture
	}
	return "offline"
}

// serveHealth needs no password, so it tells nothing about who is in the room.
func (s *Server) serveHealth(w http.ResponseWriter, _ *http.Request) {
	switch blind := blindness(s.feed.snapshot().state.Seeing, s.options.Daemon.Status().Camera); blind {
	case "", "privacy":
		fmt.Fprintln(w, "ok")
	default:
		http.Error(w, "cannot see", http.StatusServiceUnavailable)
	}
}

func (s *Server) changeSettings(w http.ResponseWriter, r *http.Request) {
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxChangeBytes))
	decoder.DisallowUnknownFields()
	var change Change
	err := decoder.Decode(&change)
	if err == nil && decoder.More() {
		err = errors.New("text follows the JSON object")
	}
	if err != nil {
		err = fmt.Errorf("cannot read the settings: %w", err)
	} else {
		err = s.options.Daemon.Apply(change)
	}
	switch {
	case err == nil:
		s.serveStatus(w, r)
	case errors.Is(err, ErrNotSaved):
		http.Error(w, err.Error(), http.StatusInternalServerError)
	case errors.As(err, new(*http.MaxBytesError)):
		http.Error(w, fmt.Sprintf("the settings are over %d kB", maxChangeBytes>>10), http.StatusRequestEntityTooLarge)
	default:
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
}
