package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"

	"snowface/daemon/config"
)

const setupHeader = "# Written by `snowface setup`. `snowface check-config` on this file lists every setting.\n"

// checkWritable spares the user the questions if their answers cannot be saved.
func checkWritable(file string) error {
	folder := filepath.Dir(resolvePath(file))
	err := unix.Access(folder, unix.W_OK)
	for errors.Is(err, fs.ErrNotExist) {
		folder = filepath.Dir(folder)
		err = unix.Access(folder, unix.W_OK)
	}
	if err != nil {
		return fmt.Errorf("cannot write in %s (%w): run `sudo snowface setup`, or name another file with --config", folder, err)
	}
	return nil
}

// save puts passwords in files of their own, so that the configuration can be
// shown to others. The configuration is replaced last, and in one step.
func (s *setup) save() error {
	path, settings := resolvePath(s.file), s.answers.Config
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	s.say("")
	if err := s.keepOldFile(path); err != nil {
		return err
	}
	for _, secret := range []struct {
		name  string
		value *config.Secret
		file  *string
	}{
		{"camera", &s.answers.cameraPassword, &settings.Camera.PasswordFile},
		{"mqtt", &settings.MQTT.Password, &settings.MQTT.PasswordFile},
		{"web", &settings.Web.Password, &settings.Web.PasswordFile},
	} {
		own := strings.TrimSuffix(path, filepath.Ext(path)) + "." + secret.name + "-password"
		if *secret.value != "" {
			if err := s.write(own, []byte(string(*secret.value)+"\n"), true); err != nil {
				return err
			}
			*secret.value, *secret.file = "", own
		}
	}
	return s.write(path, setupText(settings), holdsPassword(settings))
}

func setupText(settings config.Config) []byte {
	return append([]byte(setupHeader), config.Reveal(settings)...)
}

// keepOldFile saves a file that setup did not write, for the sake of its comments.
func (s *setup) keepOldFile(path string) error {
	old, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if settings, err := config.Load(path); err == nil && bytes.Equal(old, setupText(settings)) {
		return nil
	}
	return s.write(path+".old", old, true)
}

// write lets only the owner and the service read a secret.
func (s *setup) write(path string, content []byte, secret bool) error {
	mode := fs.FileMode(0o644)
	switch {
	case secret && s.account != nil:
		mode = 0o640
	case secret:
		mode = 0o600
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithStaticPermissions(mode))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	if secret && s.account != nil {
		if err := file.Chown(-1, int(s.account.gid)); err != nil {
			return err
		}
	}
	if _, err := file.Write(content); err != nil {
		return err
	}
	if err := file.CloseAtomicallyReplace(); err != nil {
		return err
	}
	s.say("Wrote %s", path)
	return nil
}
