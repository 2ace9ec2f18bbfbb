package config

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

var notInName = regexp.MustCompile(`[^A-Za-z0-9_-]`)

// DeviceID returns the configured id, or else one made from the board and the
// path of the configuration file ("" for the default). The host name plays no
// part: it repeats across Pis, and renaming one should not orphan its entities.
func (c Config) DeviceID(file string) string {
	if c.ID != "" {
		return c.ID
	}
	if absolute, err := filepath.Abs(cmp.Or(file, DefaultPath)); err == nil {
		file = absolute
	}
	return deriveID(os.DirFS("/"), file)
}

func deriveID(root fs.FS, file string) string {
	sum := sha256.Sum256([]byte(boardIdentity(root) + "\x00" + file))
	instance := notInName.ReplaceAllString(strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), "_")
	if instance == "snowface" {
		instance = "cam"
	}
	return fmt.Sprintf("%.32s-%x", instance, sum[:4])
}

// boardIdentity prefers what a cloned SD card does not carry with it.
func boardIdentity(root fs.FS) string {
	read := func(name string) string {
		data, _ := fs.ReadFile(root, name) // a missing file is one clue fewer
		return strings.Trim(string(data), "\x00\n")
	}
	if serial := read("sys/firmware/devicetree/base/serial-number"); strings.Trim(serial, "0") != "" {
		return serial
	}
	machine := read("etc/machine-id")
	cards, _ := fs.Glob(root, "sys/class/net/*/device")
	for _, card := range cards {
		const permanent = "0"
		if folder := path.Dir(card); read(folder+"/addr_assign_type") == permanent {
			return machine + read(folder+"/address")
		}
	}
	return cmp.Or(machine, read("proc/sys/kernel/hostname"))
}
