package main

import (
	"fmt"
	"image"

	"snowface/internal/qemutest"
)

func countV4L2(w *workshop) error {
	const program = "/v4l2count"
	guest := qemutest.Guest{Machine: qemutest.Counter, Camera: true, Files: map[string]string{program: w.path(program)}}
	if err := qemutest.Build(w.ctx, qemutest.ARM64, "."+program, guest.Files[program]); err != nil {
		return err
	}
	shown := []image.Point{vga, fullHD}
	for _, size := range shown {
		command := []string{program, fmt.Sprint(size.X), fmt.Sprint(size.Y)}
		if w.Model != "" {
			guest.Files["/model"], command = w.Model, append(command, "/model")
		}
		guest.Commands = append(guest.Commands, command)
	}
	counts, err := runCounters(w, guest)
	if err != nil {
		return err
	}
	printHeader("The daemon on the kernel's vivid camera, with full scans of its test pattern: millions of arm64 instructions a frame, "+
		"system calls included, counted by QEMU. These are counts, not times. An MJPEG webcam adds the decoding.",
		"Size", "Detection alone", "Daemon", "Daemon against detection")
	for i, size := range shown {
		alone, whole := counts[i]["detection"], counts[i]["daemon"]
		printRow(dimensions(size), figure(alone/1e6), figure(whole/1e6), ratio(whole, alone))
	}
	return nil
}
