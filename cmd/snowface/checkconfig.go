package main

import (
	"os"

	"snowface/daemon/config"
)

type checkConfigCommand struct {
	File string `arg:"" optional:"" help:"The file to check (default: /etc/snowface/snowface.yaml)."`
}

func (c checkConfigCommand) Run() error {
	settings, err := config.Load(c.File)
	if err != nil {
		return err
	}
	settings.ID = settings.DeviceID(c.File)
	_, err = os.Stdout.Write(config.Marshal(settings))
	return err
}
