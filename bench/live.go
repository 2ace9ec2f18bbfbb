package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"snowface/bench/contest"
	"snowface/internal/mqtttest"
)

const (
	warmFrames = 8
	liveWindow = footageFrames * frameTime // one whole loop of the footage
)

func timeLive(w *workshop) error {
	broker := mqtttest.Start(brokerHost{w})
	printHeader(fmt.Sprintf("`snowface run` on signing-book.mkv at %d frames a second in real time, with a person in view, a broker and a "+
		"simulated pin: CPU ms a frame for the whole process, the kernel's share included. Caches cool between frames, so this is more than "+
		"in a replay.", footageRate),
		"Source", "Size", "Full scans", "Default scans", "ffmpeg, besides", "Resident MB")
	for _, size := range []image.Point{vga, fullHD} {
		clip, err := w.footage(size)
		if err != nil {
			return err
		}
		for _, camera := range liveCameras {
			full, fullErr := watchLive(w, camera, clip, daemonSettings{size: size, broker: broker.URL, fullScans: true})
			usual, usualErr := watchLive(w, camera, clip, daemonSettings{size: size, broker: broker.URL})
			if err := errors.Join(fullErr, usualErr); err != nil {
				return fmt.Errorf("%s: %w", camera.name, err)
			}
			child := ""
			if usual.child > 0 {
				child = milliseconds(usual.child)
			}
			printRow(camera.name, dimensions(size), milliseconds(full.own), milliseconds(usual.own), child, figure(usual.residentMB))
		}
	}
	return nil
}

// brokerHost stands in for the test that package mqtttest expects.
type brokerHost struct{ w *workshop }

func (brokerHost) Helper()               {}
func (h brokerHost) Cleanup(undo func()) { h.w.cleanups = append(h.w.cleanups, undo) }
func (h brokerHost) TempDir() string     { return h.w.scratch }
func (h brokerHost) Fatalf(format string, args ...any) {
	h.w.close()
	log.Fatalf(format, args...)
}

// liveCost is for one frame.
type liveCost struct {
	own, child time.Duration
	residentMB float64
}

func watchLive(w *workshop, camera liveCamera, clip *footage, settings daemonSettings) (liveCost, error) {
	ctx, stop := context.WithTimeout(w.ctx, time.Minute)
	defer stop()
	source, err := camera.start(ctx, w, clip)
	if err != nil {
		return liveCost{}, err
	}
	if settings.page, err = freeAddress(); err != nil {
		return liveCost{}, err
	}
	cmd, err := w.daemon(settings, source.source)
	if err != nil {
		return liveCost{}, err
	}
	var logs bytes.Buffer
	if cmd.Stderr = &logs; source.stdin != nil {
		cmd.Stdin = source.stdin
	}
	if err := cmd.Start(); err != nil {
		return liveCost{}, err
	}
	cost, err := measureLive(ctx, cmd.Process.Pid, settings.page, source.hasChild)
	if err := errors.Join(err, cmd.Process.Signal(syscall.SIGTERM), cmd.Wait()); err != nil {
		return liveCost{}, fmt.Errorf("%w\n%s", err, &logs)
	}
	return cost, nil
}

// measureLive reads the clocks inside the two requests for the frame count, so
// that answering those is no part of the cost.
func measureLive(ctx context.Context, pid int, page string, hasChild bool) (liveCost, error) {
	first := 0
	for first < warmFrames {
		time.Sleep(2 * frameTime)
		if first, _ = framesSeen(ctx, page); ctx.Err() != nil { // the page may not be up yet
			return liveCost{}, errors.New("no frames arrived")
		}
	}
	child := pid
	if hasChild {
		var err error
		if child, err = childOf(pid); err != nil {
			return liveCost{}, err
		}
	}
	ownBefore, childBefore := contest.ProcessClock(pid), contest.ProcessClock(child)
	time.Sleep(liveWindow)
	own, childTime := contest.ProcessClock(pid)-ownBefore, contest.ProcessClock(child)-childBefore
	last, err := framesSeen(ctx, page)
	if err != nil || last <= first {
		return liveCost{}, errors.Join(errors.New("the frames stopped"), err)
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return liveCost{}, err
	}
	kilobytes, err := numberAfter(status, "VmRSS:")
	cost := liveCost{own: own / time.Duration(last-first), residentMB: float64(kilobytes) * 1024 / 1e6}
	if hasChild {
		cost.child = childTime / time.Duration(last-first)
	}
	return cost, err
}

func framesSeen(ctx context.Context, page string) (int, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+page+"/metrics", nil)
	if err != nil {
		return 0, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	metrics, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err
	}
	return numberAfter(metrics, "snowface_frames_total")
}

func numberAfter(text []byte, label string) (int, error) {
	match := regexp.MustCompile(`(?m)^` + label + `\s+(\d+)`).FindSubmatch(text)
	if match == nil {
		return 0, fmt.Errorf("no line starts with %s", label)
	}
	return strconv.Atoi(string(match[1]))
}

func childOf(pid int) (int, error) {
	processes, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, path := range processes {
		status, _ := os.ReadFile(path) // it may have ended
		if strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", pid)) {
			return numberAfter(status, "Pid:")
		}
	}
	return 0, errors.New("the daemon has no child process")
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}
