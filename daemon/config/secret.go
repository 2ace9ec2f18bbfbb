package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Secret is a password. It prints and encodes as stars; convert it to a
// string to use it.
type Secret string

func (s Secret) String() string {
	if s == "" {
		return ""
	}
	return "***"
}

// MarshalText hides the password from encoders.
func (s Secret) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// ReadPassword returns the broker's password, from the configuration, its
// password file or the systemd credential mqtt-password, in that order.
func (m MQTT) ReadPassword() (Secret, error) {
	return readSecret(m.Password, m.PasswordFile, "mqtt-password")
}

// ReadPassword returns the page's password, from the configuration, its
// password file or the systemd credential web-password, in that order.
func (w Web) ReadPassword() (Secret, error) {
	return readSecret(w.Password, w.PasswordFile, "web-password")
}

const cameraCredential = "camera-password"

// credentialPath, outside the service, lets root's check-config and doctor look where systemd would.
func credentialPath(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("CREDENTIALS_DIRECTORY"), "/etc/credstore"), name)
}

func readSecret(given Secret, path, credential string) (Secret, error) {
	if given != "" {
		return given, nil
	}
	optional := path == ""
	if optional {
		path = credentialPath(credential)
	}
	text, err := readText(path)
	if optional && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)) {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("password file: %w", err)
	}
	return Secret(strings.TrimRight(text, "\r\n")), nil
}
