package state

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

const (
	fileName = "state.json"
	// Every file is padded to a multiple of this, so that a later state fits in its blocks.
	blockSize   = 8 << 10
	maxFileSize = 1 << 20
)

// Folder returns where a device keeps its state: in the folder that systemd
// gives, or else in the user's own.
func Folder(deviceID string) (string, error) {
	if folder := os.Getenv("STATE_DIRECTORY"); folder != "" {
		return folder, nil
	}
	root := os.Getenv("XDG_STATE_HOME")
	if root == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("nowhere to keep state: set STATE_DIRECTORY: %w", err)
		}
		root = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(root, "snowface", deviceID), nil
}

// File is the state file in a folder. The zero File keeps nothing.
//
// Beside it lies a spare file, which is overwritten and then changes places
// with it. So a power cut leaves one whole state, and a full disk cannot stop
// privacy from being saved.
type File struct {
	Folder string
}

// Path returns the file's name.
func (f File) Path() string { return filepath.Join(f.Folder, fileName) }

// Load returns an empty state if there is no file. If there is one that cannot
// be read, it returns the cause and a state in which the camera is shut.
func (f File) Load() (Saved, error) {
	s, err := f.read()
	if errors.Is(err, fs.ErrNotExist) {
		return Saved{}, nil
	} else if err != nil {
		return Saved{Privacy: Privacy{Unknown: true}}, fmt.Errorf("state file %s is damaged or unreadable: %w", f.Path(), err)
	}
	return s, nil
}

func (f File) read() (Saved, error) {
	if f.Folder == "" {
		return Saved{}, fs.ErrNotExist
	}
	file, err := os.Open(f.Path())
	if err != nil {
		return Saved{}, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize))
	if err != nil {
		return Saved{}, err
	}
	return decode(data)
}

// Reserve takes the room for the next Save, unless that is done.
func (f File) Reserve() error {
	if f.Folder == "" {
		return nil
	}
	if info, err := os.Stat(f.spare()); err == nil && info.Size() >= blockSize {
		return nil
	}
	if err := os.MkdirAll(f.Folder, 0o700); err != nil {
		return err
	}
	return f.fillSpare(nil)
}

// Save returns once s is on the disk. A file that could not be read is kept
// as state.json.damaged.
func (f File) Save(s Saved) error {
	if f.Folder == "" {
		return nil
	}
	data, err := encode(s)
	if err = cmp.Or(err, os.MkdirAll(f.Folder, 0o700)); err != nil {
		return err
	}
	folder, err := os.Open(f.Folder)
	if err != nil {
		return err
	}
	defer folder.Close()
	// Two daemons started by hand may share a folder.
	if err := unix.Flock(int(folder.Fd()), unix.LOCK_EX); err != nil {
		return fmt.Errorf("locking %s: %w", f.Folder, err)
	}
	if err := f.fillSpare(data); err != nil {
		return err
	}

	// A second name keeps the old file's blocks. Without it, Save still works while there is room.
	old := f.Path() + ".old"
	_, damage := f.Load()
	if damage != nil {
		old = f.Path() + ".damaged"
	}
	_ = os.Remove(old)
	_ = os.Link(f.Path(), old)
	if err := cmp.Or(os.Rename(f.spare(), f.Path()), folder.Sync()); err != nil {
		return err
	}
	if damage == nil {
		_ = os.Rename(old, f.spare())
	}
	_ = f.Reserve()
	return nil
}

func (f File) spare() string { return f.Path() + ".spare" }

// fillSpare never truncates, which would give the blocks away.
func (f File) fillSpare(data []byte) error {
	file, err := os.OpenFile(f.spare(), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	padded := bytes.Repeat([]byte{' '}, max((len(data)/blockSize+1)*blockSize, int(min(info.Size(), maxFileSize))))
	copy(padded, data)
	if _, err := file.Write(padded); err != nil {
		return err
	}
	return file.Sync()
}
