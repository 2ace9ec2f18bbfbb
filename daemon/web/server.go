// Package web serves the aiming page, /healthz, /metrics and the event stream,
// and has a client for that stream. The frame loop hands it values and never
// waits for it; all encoding is done on the goroutine of whoever asks.
package web

import (
	"context"
	"fmt"
	"image"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/net/netutil"

	"snowface/daemon/config"
	"snowface/daemon/presence"
)

const (
	maxConnections = 64
	maxHeaderBytes = 16 << 10
	clientTimeout  = 10 * time.Second // to send a request, or to take one write
	idleTimeout    = 30 * time.Second
	bindRetry      = 2 * time.Second
	closeGrace     = time.Second // for streams to send their last events
)

// Options are what stays the same for the life of a Server.
type Options struct {
	Device  string
	Version string
	Daemon  Daemon
	Log     *slog.Logger
}

// Server outlives its listeners, so recent visits survive a reload.
type Server struct {
	options Options
	feed    feed
	preview preview

	mu       sync.Mutex
	endpoint endpoint
	stop     func() // ends the listener on endpoint, and waits for that
	address  string
}

// endpoint is a config.Web with its password read.
type endpoint struct {
	listen   string
	password config.Secret
}

// New returns a Server that does not listen yet.
func New(options Options) *Server {
	return &Server{options: options, preview: preview{requests: make(chan *capture)}, stop: func() {}}
}

// Publish takes the state after each frame, and whenever it changes without
// one, with the events that came of it. It does not allocate or keep state.
func (s *Server) Publish(state *presence.State, events []presence.Event) {
	s.feed.publish(state, events)
}

// Show offers the upright picture, at any scale, that state was found in. It
// returns at once unless a viewer is waiting, who then gets a copy.
func (s *Server) Show(picture *image.Gray, state *presence.State) {
	s.preview.offer(picture, state)
}

// Listen starts, moves or stops the server; the same settings again change
// nothing. An error is a mistake in them, and leaves the server as it was. An
// address that is taken is no error: it is logged, and tried until it is free.
func (s *Server) Listen(settings config.Web) error {
	wanted, err := resolve(settings)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if wanted == s.endpoint {
		return nil
	}
	s.stop()
	s.endpoint, s.stop, s.address = wanted, func() {}, ""
	if wanted.listen == "" {
		return nil
	}
	listener, err := net.Listen("tcp", wanted.listen)
	if err != nil {
		s.options.Log.Warn("running without the page until its address is free; web.listen sets another", "error", err)
	} else {
		s.address = listener.Addr().String()
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { s.serve(ctx, wanted, listener) })
	s.stop = func() { cancel(); running.Wait() }
	return nil
}

// Address returns the host and port that the last Listen got, or "" if it got none.
func (s *Server) Address() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.address
}

// Close sends open streams what has been published, and ends them.
func (s *Server) Close() {
	_ = s.Listen(config.Web{}) // there is no mistake in empty settings
}

// Check returns the error that [Server.Listen] would give for the settings.
func Check(settings config.Web) error {
	_, err := resolve(settings)
	return err
}

func resolve(settings config.Web) (endpoint, error) {
	if settings.Listen == "" {
		return endpoint{}, nil
	}
	host, _, err := net.SplitHostPort(settings.Listen)
	if err != nil {
		return endpoint{}, fmt.Errorf("web.listen: %w", err)
	}
	password, err := settings.ReadPassword()
	if err != nil {
		return endpoint{}, fmt.Errorf("web: %w", err)
	}
	if password == "" && !isLocalhost(host) && !net.ParseIP(host).IsLoopback() {
		return endpoint{}, fmt.Errorf("web.listen: %s would show the camera to the network: set web.password or web.password_file", settings.Listen)
	}
	return endpoint{settings.Listen, password}, nil
}

// serve runs until ctx ends. A nil listener means that the address was taken.
func (s *Server) serve(ctx context.Context, at endpoint, listener net.Listener) {
	for listener == nil {
		select {
		case <-ctx.Done():
			return
		case <-time.After(bindRetry):
			listener, _ = net.Listen("tcp", at.listen) // Listen has logged the cause
		}
	}
	s.options.Log.Info("serving the page", "url", "http://"+listener.Addr().String()+"/")
	server := &http.Server{
		Handler:        newGuard(at.password, s.routes()),
		BaseContext:    func(net.Listener) context.Context { return ctx },
		ReadTimeout:    clientTimeout,
		WriteTimeout:   clientTimeout,
		IdleTimeout:    idleTimeout,
		MaxHeaderBytes: maxHeaderBytes,
		ErrorLog:       slog.NewLogLogger(s.options.Log.Handler(), slog.LevelDebug),
	}
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := server.Serve(netutil.LimitListener(listener, maxConnections)); ctx.Err() == nil {
			s.options.Log.Error("the page has stopped", "error", err)
		}
	})
	<-ctx.Done()
	grace, cancel := context.WithTimeout(context.Background(), closeGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		server.Close()
	}
	serving.Wait()
}
