package main

import (
	"fmt"
	"os"

	"snowface/daemon/config"
	"snowface/daemon/state"
	"snowface/daemon/web"
	"snowface/model"
)

type checkConfigCommand struct {
	File string `arg:"" optional:"" help:"The file to check (default: /etc/snowface/snowface.yaml)."`
}

func (c checkConfigCommand) Run() error {
	settings, err := config.Load(c.File)
	if err != nil {
		return err
	}
	if err := checkNamedFiles(settings); err != nil {
		return err
	}
	settings.ID = settings.DeviceID(c.File)
	saved, err := c.savedState(settings.ID)
	if err != nil {
		fmt.Fprintln(os.Stderr, "snowface: values set at run time are not shown:", err)
	}
	settings, overrides := saved.Overrides.Apply(settings)
	for _, key := range overrides.Keys() {
		fmt.Printf("# %s was set at run time, and wins until it changes in the file.\n", key)
	}
	_, err = os.Stdout.Write(config.Marshal(settings))
	return err
}

// checkNamedFiles reads the files without which the daemon does not start.
func checkNamedFiles(settings config.Config) error {
	if settings.Detector.Model != "" {
		if _, err := model.Load(settings.Detector.Model); err != nil {
			return &config.Error{Key: "detector.model", Err: err}
		}
	}
	if err := web.Check(settings.Web); err != nil {
		return &config.Error{Err: err}
	}
	return nil
}

// savedState looks where the service keeps its state, if the file is one of the service's.
func (c checkConfigCommand) savedState(id string) (state.Saved, error) {
	if unit := serviceUnit(c.File); unit != "" && os.Getenv("STATE_DIRECTORY") == "" {
		return state.File{Folder: "/var/lib/" + unit}.Load()
	}
	folder, err := state.Folder(id)
	if err != nil {
		return state.Saved{}, err
	}
	return state.File{Folder: folder}.Load()
}
