package trainer

import (
	"encoding/binary"
	"fmt"
	"os"

	"github.com/google/renameio/v2"

	"snowface/model/internal/modelfile"
	"snowface/model/internal/papernet"
	"snowface/model/snow"
)

// Model is a trained network, quantised and as it was learnt.
type Model struct {
	Network *papernet.Network
	Links   *snow.Network
}

// linksSuffix names the file beside a model that keeps both targets' float
// weights, which only the ablations need. It has a model file's envelope.
const linksSuffix = ".links"

// save writes the model file last, so that its links are there if it is.
func (m *Model) save(path string) error {
	payload, err := binary.Append(nil, binary.LittleEndian, m.Links.Links())
	if err != nil {
		return err
	}
	links := modelfile.File{Kind: m.Network.Kind, Window: papernet.Side, Payload: payload}
	if err := renameio.WriteFile(path+linksSuffix, links.Encode(), 0o644); err != nil {
		return err
	}
	return renameio.WriteFile(path, m.Network.Encode(), 0o644)
}

// Open reads the two files that [Train] wrote.
func Open(path string) (*Model, error) {
	var m Model
	err := readFile(path, func(file modelfile.File) (err error) {
		m.Network, err = papernet.Decode(file)
		return err
	})
	if err != nil {
		return nil, err
	}
	m.Links = snow.NewNetwork(make([][2]float32, len(m.Network.Weights)))
	return &m, readFile(path+linksSuffix, func(file modelfile.File) error {
		if file.Kind != m.Network.Kind {
			return fmt.Errorf("%s links beside a %s model", file.Kind, m.Network.Kind)
		}
		_, err := binary.Decode(file.Payload, binary.LittleEndian, m.Links.Links())
		return err
	})
}

func readFile(path string, parse func(modelfile.File) error) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	file, err := modelfile.Decode(data)
	if err == nil {
		err = parse(file)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
