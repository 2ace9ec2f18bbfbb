package web

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"snowface/daemon/config"
	"snowface/daemon/presence"
)

const maxMessageBytes = 1 << 20

// ErrRefused means that asking again will not help: the password or address is wrong.
var ErrRefused = errors.New("refused")

var errSilent = errors.New("the daemon has gone silent")

// Client talks to a running daemon.
type Client struct {
	URL      *url.URL // of the page, without a login
	Password config.Secret
}

// Follower receives the event stream. A nil function is not called.
type Follower struct {
	Presence func(Presence)
	Visit    func(presence.Event)
	Frame    func(Frame)
}

// Report fetches /status.
func (c Client) Report(ctx context.Context) (Report, error) {
	ctx, cancel := context.WithTimeout(ctx, clientTimeout)
	defer cancel()
	var report Report
	body, err := c.get(ctx, c.URL.JoinPath("status"))
	if err != nil {
		return report, err
	}
	defer body.Close()
	if err := json.NewDecoder(io.LimitReader(body, maxMessageBytes)).Decode(&report); err != nil {
		return report, fmt.Errorf("%s gave no Snowface status: %w", c.URL, err)
	}
	return report, nil
}

// Follow reads the event stream until it breaks, and returns the cause.
func (c Client) Follow(ctx context.Context, follower Follower) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	const patience = 3 * keepAlive
	silence := time.AfterFunc(patience, func() { cancel(errSilent) })
	defer silence.Stop()

	events := c.URL.JoinPath("events")
	if follower.Frame != nil {
		events.RawQuery = "frames=1"
	}
	body, err := c.get(ctx, events)
	if err != nil {
		return err
	}
	defer body.Close()
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxMessageBytes)
	var name string
	for lines.Scan() {
		silence.Reset(patience)
		switch field, value, _ := bytes.Cut(lines.Bytes(), []byte(": ")); string(field) {
		case "event":
			name = string(value)
		case "data":
			if err := follower.deliver(name, value); err != nil {
				return fmt.Errorf("bad %s message: %w", name, err)
			}
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	return errors.New("the daemon ended the stream")
}

// deliver passes over messages that it does not know: a later release may add some.
func (f Follower) deliver(name string, data []byte) error {
	switch name {
	case presenceMessage:
		return decodeTo(f.Presence, data)
	case visitMessage:
		return decodeTo(f.Visit, data)
	case frameMessage:
		return decodeTo(f.Frame, data)
	}
	return nil
}

func decodeTo[T message](receive func(T), data []byte) error {
	if receive == nil {
		return nil
	}
	var decoded T
	if err := json.Unmarshal(data, &decoded); err != nil {
		return err
	}
	receive(decoded)
	return nil
}

func (c Client) get(ctx context.Context, address *url.URL) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	if c.Password != "" {
		request.SetBasicAuth("snowface", string(c.Password))
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer response.Body.Close()
	reason, _ := io.ReadAll(io.LimitReader(response.Body, 200))
	err = fmt.Errorf("%s: %s: %q", address, response.Status, bytes.TrimSpace(reason))
	if response.StatusCode < http.StatusInternalServerError && response.StatusCode != http.StatusTooManyRequests {
		err = fmt.Errorf("%w by %w", ErrRefused, err)
	}
	return nil, err
}
