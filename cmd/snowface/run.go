package main

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"snowface/daemon"
	"snowface/daemon/config"
	"snowface/daemon/state"
)

type runCommand struct {
	Config string `placeholder:"FILE" help:"Configuration file (default: /etc/snowface/snowface.yaml, if it exists)."`
	Source string `placeholder:"SRC" help:"Camera: auto, a device, rpicam:, a URL, a video file, a folder, or - for standard input."`
	Broker string `placeholder:"URL" help:"MQTT broker, such as mqtt://host:1883."`
	ID     string `name:"id" placeholder:"NAME" help:"The device's name in topics and events."`
	Model  string `placeholder:"FILE" help:"Model file (default: the built-in model)."`
	JSON   bool   `name:"json" help:"Print each event as a line of JSON."`
	Replay bool   `help:"Take every frame of a file as fast as possible, on its own clock, and touch no saved state."`
}

func (c runCommand) Run(ctx context.Context) error {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	// By default a closed pipe would kill the process with its pins still on.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	// Frames make no garbage, so collecting early costs little and keeps megabytes off the heap.
	debug.SetGCPercent(10)

	settings, err := c.load()
	if err != nil {
		return err
	}
	options := daemon.Options{Version: releaseName(), Replay: c.Replay}
	if c.JSON {
		options.Events = os.Stdout
	}
	if !c.Replay {
		if options.StateFolder, err = state.Folder(settings.ID); err != nil {
			return err
		}
	}
	d, err := daemon.New(settings, options)
	if err != nil {
		return err
	}
	go func() {
		for range hangups {
			_ = d.Reload(c.load) // the daemon reports a refusal
		}
	}()
	return d.Run(ctx)
}

// load reads the file, and lets the flags win over it.
func (c runCommand) load() (config.Config, error) {
	settings, err := config.Load(c.Config)
	if err != nil {
		return config.Config{}, err
	}
	settings.ID = cmp.Or(c.ID, settings.DeviceID(c.Config))
	settings.MQTT.Broker = cmp.Or(c.Broker, settings.MQTT.Broker)
	settings.Detector.Model = cmp.Or(c.Model, settings.Detector.Model)
	settings.Camera.Source = cmp.Or(c.Source, settings.Camera.Source)
	return settings, settings.Validate()
}
