package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"slices"
	"strings"
	"time"

	"snowface/daemon/config"
	"snowface/daemon/scan"
	"snowface/internal/scene"
	"snowface/model"
	"snowface/sensor"
)

// pictureFixes says what to do about a camera that delivers frames but is blind.
var pictureFixes = map[string]string{
	sensor.Dark.String():      "the picture is black\nFix: uncover the lens, or light the room",
	sensor.WashedOut.String(): "the picture is white\nFix: point the camera away from the lamp or window",
	sensor.Frozen.String():    "the picture never changes\nFix: restart the camera, or the server that relays it",
}

func (d *doctor) listCameras(ctx context.Context) {
	cameras := d.cameras(ctx)
	for _, camera := range cameras {
		if camera.Err != nil {
			d.warn("%v", camera.Err)
		} else {
			d.note("%s: %s\n  %s", camera.Source, camera.Name, strings.Join(camera.Formats, "\n  "))
		}
	}
	if len(cameras) == 0 {
		d.note("no USB camera or Pi camera module is attached")
	}
}

func (d *doctor) checkCamera(ctx context.Context) {
	d.section("Cameras")
	d.listCameras(ctx)
	var live *footage
	if d.daemon != nil {
		d.relayCamera()
	} else if err := mayOpenCamera(d.file, d.settings); err != nil {
		d.warn("the camera was not tried: %v", err)
	} else {
		live = d.tryCamera(ctx)
	}
	d.section("Speed")
	d.checkSpeed(live)
}

func (d *doctor) relayCamera() {
	switch camera := d.daemon.Camera; {
	case camera.Privacy:
		d.warn("%v", errPrivacy)
	case !camera.Online && camera.Problem == "":
		d.warn("the daemon is still opening the camera\nFix: ask again in a few seconds")
	case !camera.Online:
		d.fail("the daemon says: %s", camera.Problem)
	case pictureFixes[camera.Picture] != "":
		d.fail("%s: %s", camera.Source, pictureFixes[camera.Picture])
	case camera.FPS == 0: // not measured yet
		d.ok("the daemon is watching %s", camera.Source)
	default:
		d.ok("the daemon is watching %s, and takes %.3g frames a second", camera.Source, camera.FPS)
	}
}

func (d *doctor) tryCamera(ctx context.Context) *footage {
	seen, err := film(ctx, d.settings)
	switch {
	case errors.Is(err, sensor.ErrBusy) && d.serviceRuns():
		d.warn("the camera is in use, probably by the service\nFix: to try it here, first sudo systemctl stop %s", d.unit)
	case err != nil:
		d.fail("%v", err)
	case seen.sight != sensor.OK:
		d.fail("%s: %s", seen.name, pictureFixes[seen.sight.String()])
	default:
		d.ok("%v", seen)
		if wanted := d.settings.Camera.FPS; seen.fps > 0 && seen.fps < wanted/2 {
			d.warn("it gives %.2g frames a second, not %.3g\nFix: add light, since cameras slow down in the dark, or ask for a smaller picture", seen.fps, wanted)
		}
		return &seen
	}
	return nil
}

var errPrivacy = errors.New("privacy is on, so the camera stays shut\nFix: press the privacy button, or turn on \"Camera enabled\" in Home Assistant")

// mayOpenCamera holds doctor and setup to the privacy switch too.
func mayOpenCamera(file string, settings config.Config) error {
	saved, err := checkConfigCommand{File: file}.savedState(settings.DeviceID(file))
	switch {
	case errors.Is(err, fs.ErrPermission):
		return errors.New("only root can tell whether privacy is on\nFix: run this with sudo")
	case saved.Privacy.Unknown && err != nil:
		return fmt.Errorf("%w\nFix: delete that file, which also resets the totals", err)
	case saved.Privacy.Shut():
		return errPrivacy
	case settings.Camera.Source == standardInput:
		return errors.New("it is standard input")
	}
	return nil
}

// footage is what a few frames showed.
type footage struct {
	name  string
	sight sensor.Sight
	faces int             // in the last frame
	fps   float64         // 0 if there were too few frames to tell
	costs []time.Duration // of decoding each frame and searching all of it
}

func (f footage) String() string {
	return fmt.Sprintf("%s works, and shows %s", f.name, counted(f.faces, "face"))
}

const (
	filmFrames = 8
	filmTime   = 3 * time.Second // also lets a webcam's exposure settle
)

// film takes a few frames from the configured camera and searches them.
func film(ctx context.Context, settings config.Config) (footage, error) {
	options := settings.Camera.Options()
	options.MinFace = settings.Detector.MinFace
	scanner, err := newFullScanner(settings.Detector)
	if err != nil {
		return footage{}, err
	}
	defer scanner.Close()
	camera, err := sensor.New(options, slog.New(slog.DiscardHandler))
	if err != nil {
		return footage{}, err
	}
	camera.Start()
	defer camera.Stop()

	var seen footage
	var first time.Time
	for len(seen.costs) == 0 || time.Since(first) < filmTime && (len(seen.costs) < filmFrames || seen.sight != sensor.OK) {
		select {
		case <-camera.Ready():
		case <-time.After(50 * time.Millisecond): // failures show only in the status
		case <-ctx.Done():
			return seen, ctx.Err()
		}
		began := time.Now()
		frame, err := camera.Take()
		status := camera.Status()
		switch {
		case errors.Is(err, io.EOF) && len(seen.costs) > 0:
			return seen, nil
		case err != nil:
			return seen, err
		case frame == nil && status.Err != nil:
			return seen, status.Err
		case frame == nil:
			continue
		case first.IsZero():
			first = began
		default:
			seen.fps = float64(status.Frames+status.Dropped-1) / began.Sub(first).Seconds()
		}
		seen.name, seen.sight = status.Name, frame.Sight
		if err := seen.search(scanner, frame, began); err != nil {
			return seen, err
		}
	}
	return seen, nil
}

func (f *footage) search(scanner *scan.Scanner, frame *sensor.Frame, began time.Time) error {
	faces, err := scanner.Scan(frame, nil)
	f.faces, f.costs = len(faces), append(f.costs, time.Since(began))
	return err
}

func newFullScanner(settings config.Detector) (*scan.Scanner, error) {
	network, err := model.Load(settings.Model)
	if err != nil {
		return nil, err
	}
	settings.FullScanEvery = 0
	return scan.New(scan.Using(network), scan.Options{Detector: settings}), nil
}

// filmBuiltInScene stands in for a camera that cannot be had.
func filmBuiltInScene(settings config.Config) (footage, error) {
	scanner, err := newFullScanner(settings.Detector)
	if err != nil {
		return footage{}, err
	}
	defer scanner.Close()
	width, height := settings.Camera.Width, settings.Camera.Height
	frame := sensor.Frame{Image: scene.Room(width, height), Scale: 1}
	scene.Person(frame.Image, scene.Astronaut(), float64(width)/2, float64(height)/2, float64(height)/5)
	var seen footage
	for ; len(seen.costs) < filmFrames && err == nil; frame.Time = time.Now() {
		err = seen.search(scanner, &frame, time.Now())
	}
	return seen, err
}

func (d *doctor) checkSpeed(live *footage) {
	work := "decoding a frame and searching all of it"
	if live == nil {
		seen, err := filmBuiltInScene(d.settings)
		if err != nil {
			d.warn("not measured: %v", err)
			return
		}
		live, work = &seen, fmt.Sprintf("searching all of a built-in %d×%d scene", d.settings.Camera.Width, d.settings.Camera.Height)
	}
	d.judgeSpeed(work, slices.Sorted(slices.Values(live.costs))[(len(live.costs)-1)/2])
}

func (d *doctor) judgeSpeed(work string, cost time.Duration) {
	fps := d.settings.Camera.FPS
	share := cost.Seconds() * fps
	finding := fmt.Sprintf("%s takes %.1f ms: %.1f%% of a core at %.3g frames a second", work, 1000*cost.Seconds(), 100*share, fps)
	if share <= 0.8 {
		d.ok("%s", finding)
		return
	}
	d.warn("%s\nFix: set camera.fps to %.2g, raise detector.min_face, or ask for a smaller picture", finding, max(0.5, 0.5/cost.Seconds()))
}
