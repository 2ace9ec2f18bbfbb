package train

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/google/renameio/v2"

	"snowface/model/internal/network"
)

// checkpoint is the finished parts of a run.
type checkpoint struct {
	Run       string // stands for the data and the recipe
	PartsDone int
	Network   network.Network
}

func loadCheckpoint(path, run string) (*checkpoint, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		// Saving at once shows now, not in minutes, whether the folder is writable.
		fresh := &checkpoint{Run: run}
		return fresh, fresh.save(path)
	}
	if err != nil {
		return nil, err
	}
	var saved checkpoint
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&saved); err != nil {
		return nil, fmt.Errorf("%s is damaged (%w): delete it to start afresh", path, err)
	}
	if saved.Run != run && saved.PartsDone > 0 {
		return nil, fmt.Errorf("%s is from a run with other data or settings: repeat that run, or delete the file to start afresh", path)
	}
	saved.Run = run
	return &saved, nil
}

func (c *checkpoint) save(path string) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(c); err != nil {
		return err
	}
	return renameio.WriteFile(path, data.Bytes(), 0o644)
}
