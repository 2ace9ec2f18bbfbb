package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"snowface/daemon/config"
	"snowface/daemon/web"
)

const watchRetry = 500 * time.Millisecond

type watchCommand struct {
	On           string        `placeholder:"COMMAND" help:"Run this when presence comes on. No shell reads it; quotes group words."`
	Off          string        `placeholder:"COMMAND" help:"Run this when presence goes off."`
	Unknown      string        `placeholder:"COMMAND" help:"Run this, instead of --off, when the camera cannot see or the daemon is gone."`
	Timeout      time.Duration `default:"10s" help:"Kill a command after this long."`
	Zone         string        `placeholder:"NAME" help:"Follow this zone's presence, not the whole picture's."`
	JSON         bool          `help:"Print the target of every frame, for a pan-tilt head."`
	Config       string        `xor:"daemon" placeholder:"FILE" help:"Take the daemon's address and password from this file."`
	URL          string        `xor:"daemon" help:"The address of the daemon's page."`
	PasswordFile string        `placeholder:"FILE" help:"Read the page's password from this file."`
}

// heldPresence is what watch prints, and what selects a command.
type heldPresence string

const (
	presenceOn      heldPresence = "on"
	presenceOff     heldPresence = "off"
	presenceUnknown heldPresence = "unknown"
)

func (c *watchCommand) Run(ctx context.Context) error { return c.watch(ctx, os.Stdout, os.Stderr) }

func (c *watchCommand) watch(ctx context.Context, stdout, stderr io.Writer) error {
	log := slog.New(slog.NewTextHandler(stderr, nil))
	hooks, err := c.newHooks(stderr, log)
	if err != nil {
		return usageError{err}
	}
	client, err := c.newClient()
	if err != nil {
		return usageError{err}
	}
	w := watcher{client: client, zone: c.Zone, log: log, changed: hooks.enqueue}
	if c.JSON {
		w.targets = newTargetPrinter()
	} else {
		w.changed = func(now heldPresence) {
			hooks.enqueue(now)
			fmt.Fprintln(stdout, now)
		}
	}

	ctx, stop := context.WithCancelCause(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer stop(nil)
	running.Go(func() { hooks.run(ctx) })
	printFailed := make(chan error, 1)
	if c.JSON {
		go func() { // not waited for: it may be stuck on a full pipe
			printFailed <- w.targets.print(ctx, stdout)
			stop(nil)
		}()
	}
	err = w.follow(ctx)
	select {
	case printErr := <-printFailed:
		return cmp.Or(err, printErr)
	default:
		return err
	}
}

// newClient finds the daemon from the flags, or else from its configuration.
func (c *watchCommand) newClient() (web.Client, error) {
	settings := config.Default().Web
	address := c.URL
	if address == "" {
		loaded, err := config.Load(c.Config)
		switch {
		case err == nil:
			settings = loaded.Web
		case c.Config != "" || !errors.Is(err, fs.ErrPermission): // a desktop user may not read the system's file
			return web.Client{}, err
		}
		if settings.Listen == "" {
			return web.Client{}, errors.New("watch needs the daemon's page, but web.listen is empty")
		}
		address = dialAddress(settings.Listen)
	}
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	page, err := url.Parse(address)
	switch {
	case strings.Contains(address, "@"):
		return web.Client{}, errors.New("--url must hold no login, which other users could read: use --password-file")
	case err != nil || page.Host == "" || page.Scheme != "http" && page.Scheme != "https":
		return web.Client{}, fmt.Errorf("--url %q: want an address such as http://%s", c.URL, settings.Listen)
	}
	if c.PasswordFile != "" {
		settings = config.Web{PasswordFile: c.PasswordFile}
	}
	password, err := settings.ReadPassword()
	return web.Client{URL: page, Password: password}, err
}

// dialAddress turns "every interface" into loopback.
func dialAddress(listen string) string {
	if host, port, err := net.SplitHostPort(listen); err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		return net.JoinHostPort("127.0.0.1", port)
	}
	return listen
}

// watcher follows the daemon through its restarts.
type watcher struct {
	client  web.Client
	zone    string
	log     *slog.Logger
	changed func(heldPresence)
	targets *targetPrinter // nil without --json

	held    heldPresence // empty at first, so that the first value is a change
	failure string       // why the daemon is out of reach, as last logged
}

func (w *watcher) follow(ctx context.Context) error {
	for {
		err := w.followOnce(ctx)
		switch {
		case ctx.Err() != nil:
			return nil //nolint:nilerr // being told to stop is no failure
		case errors.Is(err, web.ErrRefused):
			return fmt.Errorf("%w (see --url and --password-file)", err)
		case errors.As(err, new(usageError)):
			return err
		case err.Error() != w.failure:
			w.failure = err.Error()
			w.log.Warn("waiting for the daemon", "error", err)
		}
		if w.targets != nil {
			w.targets.daemonGone()
		}
		w.set(presenceUnknown)
		select {
		case <-ctx.Done():
		case <-time.After(watchRetry):
		}
	}
}

func (w *watcher) followOnce(ctx context.Context) error {
	report, err := w.client.Report(ctx)
	if err != nil {
		return err
	}
	var zones []string
	for _, zone := range report.Settings.Zones {
		zones = append(zones, zone.Name)
	}
	if w.zone != "" && !slices.Contains(zones, w.zone) {
		return usageError{fmt.Errorf("--zone: the daemon has no zone %q, only %q", w.zone, zones)}
	}
	follower := web.Follower{Presence: func(p web.Presence) {
		if w.failure != "" {
			w.failure = ""
			w.log.Info("following the daemon", "device", report.Device)
		}
		switch {
		case p.Zone != w.zone:
		case p.Present == nil:
			w.set(presenceUnknown)
		case *p.Present:
			w.set(presenceOn)
		default:
			w.set(presenceOff)
		}
	}}
	if w.targets != nil {
		follower.Frame = w.targets.frame
	}
	return w.client.Follow(ctx, follower)
}

func (w *watcher) set(now heldPresence) {
	if now != w.held {
		w.held = now
		w.changed(now)
	}
}

// sendDroppingOldest never waits. It must be the channel's only sender.
func sendDroppingOldest[T heldPresence | receivedTarget](queue chan T, value T) {
	for {
		select {
		case queue <- value:
			return
		default:
		}
		select {
		case <-queue:
		default:
		}
	}
}
