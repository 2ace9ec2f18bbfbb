package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"snowface/internal/rtsptest"
)

const frameTime = time.Second / footageRate

// liveCamera plays footage in real time until ctx ends.
type liveCamera struct {
	name  string
	start func(ctx context.Context, w *workshop, clip *footage) (feed, error)
}

// feed is how the daemon reaches a camera.
type feed struct {
	source   string
	stdin    *os.File
	hasChild bool // whose time is part of the cost
}

var liveCameras = []liveCamera{
	{"YUV4MPEG2 pipe", pipeCamera},
	{"rpicam-vid stand-in", rpicamCamera},
	{"HTTP MJPEG", streamCamera},
	{"HTTP snapshots", snapshotCamera},
	{"RTSP H.264", rtspCamera},
}

// play returns when ctx ends or the viewer has gone.
func play(ctx context.Context, frames [][]byte, send func(frame []byte) error) {
	ticker := time.NewTicker(frameTime)
	defer ticker.Stop()
	for n := 0; ctx.Err() == nil && send(looped(frames, n)) == nil; n++ {
		<-ticker.C
	}
}

// playRaw closes the pipe when ctx ends.
func playRaw(ctx context.Context, pipe *os.File, clip *footage, frameHeader string) {
	context.AfterFunc(ctx, func() { pipe.Close() })
	go play(ctx, clip.raw, func(frame []byte) error {
		_, headerErr := pipe.WriteString(frameHeader)
		_, err := pipe.Write(frame)
		return errors.Join(headerErr, err)
	})
}

func pipeCamera(ctx context.Context, _ *workshop, clip *footage) (feed, error) {
	out, in, err := os.Pipe()
	if err != nil {
		return feed{}, err
	}
	context.AfterFunc(ctx, func() { out.Close() })
	_, err = in.Write(y4mHeader(clip.size, "420jpeg"))
	playRaw(ctx, in, clip, "FRAME\n")
	return feed{source: "-", stdin: out}, err
}

// rpicamCamera puts a script in the daemon's PATH that copies from a named pipe.
func rpicamCamera(ctx context.Context, w *workshop, clip *footage) (feed, error) {
	const script = "#!/bin/sh\n[ \"$1\" = -t ] && exec cat \"$0.fifo\"\n"
	program := w.path("rpicam-vid")
	os.Remove(program + ".fifo")
	if err := errors.Join(os.WriteFile(program, []byte(script), 0o755), syscall.Mkfifo(program+".fifo", 0o600)); err != nil {
		return feed{}, err
	}
	fifo, err := os.OpenFile(program+".fifo", os.O_RDWR, 0) // which does not wait for a reader
	if err == nil {
		playRaw(ctx, fifo, clip, "")
	}
	return feed{source: "rpicam:"}, err
}

func serve(ctx context.Context, handler http.HandlerFunc) feed {
	server := httptest.NewServer(handler)
	context.AfterFunc(ctx, server.Close)
	return feed{source: server.URL}
}

func streamCamera(ctx context.Context, _ *workshop, clip *footage) (feed, error) {
	return serve(ctx, func(out http.ResponseWriter, _ *http.Request) {
		out.Header().Set("Content-Type", "multipart/x-mixed-replace; boundary=frame")
		play(ctx, clip.jpeg, func(frame []byte) error {
			fmt.Fprintf(out, "--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n", len(frame), frame)
			return http.NewResponseController(out).Flush()
		})
	}), nil
}

func snapshotCamera(ctx context.Context, _ *workshop, clip *footage) (feed, error) {
	var served atomic.Int32
	return serve(ctx, func(out http.ResponseWriter, _ *http.Request) {
		frame := looped(clip.jpeg, int(served.Add(1)))
		out.Header().Set("Content-Length", fmt.Sprint(len(frame)))
		_, _ = out.Write(frame) // the daemon has gone
	}), nil
}

func rtspCamera(ctx context.Context, _ *workshop, clip *footage) (feed, error) {
	camera, err := rtsptest.Start(rtsptest.Options{
		Address: "127.0.0.1:0", Interval: frameTime, Frame: func(n int) []byte { return looped(clip.h264, n) },
	})
	if err != nil {
		return feed{}, err
	}
	context.AfterFunc(ctx, camera.Stop)
	return feed{source: camera.URL(rtsptest.StreamPath), hasChild: true}, nil
}
