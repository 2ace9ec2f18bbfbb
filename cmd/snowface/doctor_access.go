package main

import (
	"cmp"
	"context"
	"io/fs"
	"os/user"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"snowface/daemon/config"
	"snowface/sensor"
)

// account is the identity that the systemd units run under.
type account struct {
	uid, gid      uint32
	groups        []uint32 // the supplementary ones
	missingGroups []string
}

// serviceAccount returns nil if the service is not installed.
func serviceAccount() *account {
	number := func(id string) uint32 {
		n, _ := strconv.ParseUint(id, 10, 32) // always decimal on Linux
		return uint32(n)
	}
	found, err := user.Lookup("snowface")
	if err != nil {
		return nil
	}
	a := &account{uid: number(found.Uid), gid: number(found.Gid)}
	for _, name := range []string{"video", "gpio"} {
		if group, err := user.LookupGroup(name); err == nil {
			a.groups = append(a.groups, number(group.Gid))
		} else {
			a.missingGroups = append(a.missingGroups, name)
		}
	}
	return a
}

// Permission bits, as they stand for "others".
const (
	mayRead   fs.FileMode = 4
	mayWrite  fs.FileMode = 2
	maySearch fs.FileMode = 1
)

// obstacle returns the file, or the folder above it, whose mode shuts the account out.
func (a *account) obstacle(root fs.FS, file string, wanted fs.FileMode) string {
	for name := path.Clean(file)[1:]; name != "." && name != ""; name, wanted = path.Dir(name), maySearch {
		info, err := fs.Stat(root, name)
		if err != nil {
			continue // other checks report a missing file
		}
		mode := info.Mode().Perm()
		if owner, ok := info.Sys().(*syscall.Stat_t); ok && owner.Uid == a.uid {
			mode >>= 6
		} else if ok && (owner.Gid == a.gid || slices.Contains(a.groups, owner.Gid)) {
			mode >>= 3
		}
		if mode&wanted != wanted {
			return "/" + name
		}
	}
	return ""
}

// hiddenFromService follows ProtectHome= and PrivateTmp= in the units.
func hiddenFromService(file string) bool {
	return slices.ContainsFunc([]string{"/home/", "/root/", "/run/user/", "/tmp/", "/var/tmp/"},
		func(folder string) bool { return strings.HasPrefix(path.Clean(file), folder) })
}

// namedFile is a file that the daemon reads.
type namedFile struct {
	key, path string
	secret    bool
}

func namedFiles(file string, c config.Config) []namedFile {
	files := []namedFile{
		{"the configuration", resolvePath(cmp.Or(file, config.DefaultPath)), holdsPassword(c)},
		{"camera.password_file", c.Camera.PasswordFile, true}, {"detector.model", c.Detector.Model, false},
		{"mqtt.password_file", c.MQTT.PasswordFile, true}, {"mqtt.ca_file", c.MQTT.CAFile, false},
		{"mqtt.cert_file", c.MQTT.CertFile, false}, {"mqtt.key_file", c.MQTT.KeyFile, true},
		{"web.password_file", c.Web.PasswordFile, true},
	}
	if source := c.Camera.Source; path.IsAbs(source) && !strings.HasPrefix(source, "/dev/") {
		files = append(files, namedFile{"camera.source", source, false})
	}
	return slices.DeleteFunc(files, func(f namedFile) bool { return f.path == "" })
}

func holdsPassword(c config.Config) bool {
	return c.MQTT.Password != "" || c.Web.Password != "" ||
		sensor.Redact(c.Camera.Source) != c.Camera.Source || sensor.Redact(c.MQTT.Broker) != c.MQTT.Broker
}

// checkPermissions matters most under sudo: root can open what the service cannot.
func (d *doctor) checkPermissions(context.Context) {
	d.section("Permissions")
	before := d.failures + d.warnings
	for _, file := range namedFiles(d.file, d.settings) {
		if d.account != nil {
			d.checkServiceReads(file)
		}
		if file.secret && path.IsAbs(file.path) && (&account{uid: ^uint32(0), gid: ^uint32(0)}).obstacle(d.root, file.path, mayRead) == "" {
			if _, err := fs.Stat(d.root, path.Clean(file.path)[1:]); err == nil {
				d.warn("every user can read the secret in %s\nFix: %s", file.path, d.protect(file.path))
			}
		}
	}
	if d.account != nil {
		d.checkServiceDevices()
	}
	switch {
	case d.failures+d.warnings > before:
	case d.account != nil:
		d.ok("the service's user may open its devices and files")
	default:
		d.ok("no secret is open to other users; no service uses this file, so the checks above ran as you")
	}
}

// protect returns the commands that let only the daemon read a file.
func (d *doctor) protect(file string) string {
	if d.account == nil {
		return "chmod 600 " + shellWord(file)
	}
	return "sudo chown root:snowface " + shellWord(file) + " && sudo chmod 640 " + shellWord(file)
}

// shellWord makes a path safe to paste into a shell.
func shellWord(text string) string {
	if strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz0123456789/._-") == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func (d *doctor) checkServiceReads(file namedFile) {
	if !path.IsAbs(file.path) || hiddenFromService(file.path) {
		d.fail("%s: the service cannot see %s\nFix: move it to /etc/snowface, and give its full path", file.key, file.path)
		return
	}
	switch obstacle := d.account.obstacle(d.root, file.path, mayRead); obstacle {
	case "":
	case path.Clean(file.path):
		d.fail("%s: the service may not read %s\nFix: %s", file.key, file.path, d.protect(file.path))
	default:
		d.fail("%s: the service may not enter %s\nFix: move %s to /etc/snowface", file.key, obstacle, file.path)
	}
}

func (d *doctor) checkServiceDevices() {
	for _, group := range d.account.missingGroups {
		d.fail("the service cannot start without the group %s\nFix: sudo groupadd --system %[1]s", group)
	}
	patterns := []string{"dev/video*", "dev/media*", "dev/dma_heap/*"}
	if len(d.settings.Pins) > 0 || d.settings.Button.Pin != "" {
		patterns = append(patterns, "dev/gpiochip*")
	}
	var closed []string
	for _, pattern := range patterns {
		devices, _ := fs.Glob(d.root, pattern) // fails only on a bad pattern
		for _, device := range devices {
			if d.account.obstacle(d.root, "/"+device, mayRead|mayWrite) != "" {
				closed = append(closed, "/"+device)
			}
		}
	}
	if len(closed) > 0 {
		d.fail("the service may not open %s\nFix: apply the package's udev rules: sudo udevadm control --reload && sudo udevadm trigger", strings.Join(closed, ", "))
	}
}
