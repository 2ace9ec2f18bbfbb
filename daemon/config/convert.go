package config

import (
	"snowface/hw"
	"snowface/sensor"
)

// Options returns the camera's settings as package sensor takes them.
func (c Camera) Options() sensor.Options {
	if password, _ := readSecret("", "", cameraCredential); c.PasswordFile == "" && password != "" {
		c.PasswordFile = credentialPath(cameraCredential)
	}
	return sensor.Options{
		Source: c.Source, PasswordFile: c.PasswordFile, Width: c.Width, Height: c.Height, FPS: c.FPS,
		Rotate: c.Rotation, Mirror: c.Mirror, Mode: c.Mode, Loop: c.Loop,
	}
}

// Hardware returns the outputs and the button of a valid Config.
func (c Config) Hardware() hw.Config {
	wire := func(name, chip string, activeLow bool) hw.Wire {
		pin, _ := hw.ParsePin(name) // checked by Validate
		return hw.Wire{Chip: chip, Pin: pin, ActiveLow: activeLow}
	}
	var hardware hw.Config
	for _, p := range c.Pins {
		hardware.Outputs = append(hardware.Outputs, hw.Output{
			Wire: wire(p.Pin, p.Chip, p.ActiveLow), Follow: hw.Follow(p.Follow), Zone: p.Zone, MinCount: p.MinCount,
			Pulse: p.Pulse, Cooldown: p.Cooldown, LongestOn: p.LongestOn, ShortestOff: p.ShortestOff,
		})
	}
	if c.Button.Pin != "" {
		hardware.Button = new(wire(c.Button.Pin, c.Button.Chip, c.Button.ActiveLow))
	}
	return hardware
}
