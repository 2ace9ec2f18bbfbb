package sensor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
)

// resolve returns the way to connect to o.Source, and whether that is a file or
// a folder.
func (o Options) resolve() (open Opener, recording bool, err error) {
	source := strings.TrimSpace(o.Source)
	if source == "-" || source == "/dev/stdin" {
		return func(ctx context.Context) (Source, error) { return openStdin(ctx, o) }, false, nil
	}
	open, err = o.resolveCamera(source)
	switch {
	case err != nil:
		return nil, false, err
	case open == nil:
		path := strings.TrimPrefix(o.Source, "file://")
		return func(ctx context.Context) (Source, error) { return openRecording(ctx, path, o) }, true, nil
	case o.Replay:
		return nil, false, fmt.Errorf("cannot replay the camera %q: name a file, a folder or -", Redact(source))
	}
	return open, false, nil
}

// resolveCamera returns nil for a source that is no camera.
func (o Options) resolveCamera(source string) (Opener, error) {
	scheme, rest, hasColon := strings.Cut(source, ":")
	switch scheme = strings.ToLower(scheme); {
	case source == "":
		return nil, errors.New("the source is empty: use auto for the first camera that works")
	case scheme == "auto" && !hasColon:
		return (&chooser{scan: (&scanner{options: o}).scan}).open, nil
	case scheme == "rpicam":
		index, err := strconv.ParseUint(rest, 10, 8)
		if err != nil && rest != "" {
			return nil, fmt.Errorf("source %q: write rpicam: for the first Pi camera, or rpicam:1 for the second", Redact(source))
		}
		return func(ctx context.Context) (Source, error) { return openRpicam(ctx, int(index), o) }, nil
	case strings.HasPrefix(rest, "//") && scheme != "file":
		return o.resolveURL(scheme, source)
	case isDevice(source):
		return func(ctx context.Context) (Source, error) { return openDevice(ctx, source, o) }, nil
	}
	return nil, nil
}

func (o Options) resolveURL(scheme, source string) (Opener, error) {
	var connect func(context.Context, address, Options) (Source, error)
	switch scheme {
	case "http", "https":
		connect = openHTTP
	case "rtsp", "rtsps":
		connect = openRTSP
	default:
		return nil, fmt.Errorf("source %q: a URL must start with http, https, rtsp or rtsps", Redact(source))
	}
	a, err := parseAddress(source, o.PasswordFile)
	return func(ctx context.Context) (Source, error) { return connect(ctx, a, o) }, err
}

// isDevice goes by the name for a device that is not plugged in yet.
func isDevice(path string) bool {
	if stat, err := os.Stat(path); err == nil {
		return stat.Mode()&fs.ModeCharDevice != 0
	}
	return strings.HasPrefix(path, "/dev/") && !strings.HasPrefix(path, "/dev/shm/")
}
