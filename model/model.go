// Package model finds faces in grey images, in fixed memory.
//
// Take [Default] or [Load] a model file, make a [Detector] for the largest
// frame, and call [Detector.Detect] on each frame.
package model

import (
	_ "embed"
	"fmt"
	"io"
	"os"
	"sync"

	"snowface/model/internal/modelfile"
	"snowface/model/internal/search"
)

//go:embed default.snow
var defaultFile []byte

// Model is a trained network. It never changes, so Detectors may share it.
type Model struct {
	kind    modelfile.Kind
	network search.Network
}

var defaultModel = sync.OnceValues(func() (*Model, error) { return Parse(defaultFile) })

// Default returns the embedded model.
func Default() (*Model, error) { return defaultModel() }

// Load reads a model file. An empty path means the embedded model.
func Load(path string) (*Model, error) {
	if path == "" {
		return Default()
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("model: %w", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, modelfile.MaxSize+1))
	if err != nil {
		return nil, fmt.Errorf("model: %w", err)
	}
	m, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", path, err)
	}
	return m, nil
}

// Parse decodes the bytes of a model file.
func Parse(data []byte) (*Model, error) {
	file, err := modelfile.Decode(data)
	if err != nil {
		return nil, err
	}
	decode, known := decoders[file.Kind]
	if !known {
		return nil, fmt.Errorf("this release cannot run a network of %s", file.Kind)
	}
	network, err := decode(file)
	if err != nil {
		return nil, fmt.Errorf("bad %s network: %w", file.Kind, err)
	}
	return &Model{kind: file.Kind, network: network}, nil
}

// Kind names the model's features: conjunctive, primitive or multiscale.
func (m *Model) Kind() string { return m.kind.String() }
