// Package modelfile reads and writes the envelope of a model file: its
// version, kind, window size and checksum. docs/model-format.md has the layout.
package modelfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
)

// Kind says which network the payload holds.
type Kind uint8

// The values are stored in files and never change.
const (
	Conjunctive Kind = 1
	Primitive   Kind = 2
	Multiscale  Kind = 3
)

func (k Kind) String() string {
	switch k {
	case Conjunctive:
		return "conjunctive"
	case Primitive:
		return "primitive"
	case Multiscale:
		return "multiscale"
	}
	return fmt.Sprintf("kind %d", uint8(k))
}

// Latest is the format version that is written. All earlier ones are read.
const Latest = 2

// MaxSize is the largest model file, in bytes.
const MaxSize = 4 << 20

const (
	magic        = "SNOWFACE"
	headerSize   = len(magic) + 8
	checksumSize = 4
)

// File is the content of a model file.
type File struct {
	Version uint16 // zero stands for Latest
	Kind    Kind
	Window  uint8 // side of the scanning window in pixels
	Payload []byte
}

// Encode returns the bytes of the file.
func (f File) Encode() []byte {
	out := binary.LittleEndian.AppendUint16([]byte(magic), cmp.Or(f.Version, Latest))
	out = append(out, byte(f.Kind), f.Window)
	out = binary.LittleEndian.AppendUint32(out, uint32(len(f.Payload)))
	out = append(out, f.Payload...)
	return binary.LittleEndian.AppendUint32(out, crc32.ChecksumIEEE(out))
}

// Decode checks the envelope. The payload is a part of data.
func Decode(data []byte) (File, error) {
	switch {
	case len(data) == 0:
		return File{}, errors.New("the file is empty")
	case len(data) > MaxSize:
		return File{}, fmt.Errorf("oversized: a model file is at most %d MiB", MaxSize>>20)
	case !bytes.HasPrefix([]byte(magic), data[:min(len(data), len(magic))]):
		return File{}, errors.New("not a Snowface model file")
	case len(data) < headerSize:
		return File{}, errors.New("truncated inside the header")
	}
	header := data[len(magic):]
	version := binary.LittleEndian.Uint16(header)
	if version < 1 || version > Latest {
		return File{}, fmt.Errorf("format version %d, but this release reads versions 1 to %d", version, Latest)
	}
	want := int64(headerSize+checksumSize) + int64(binary.LittleEndian.Uint32(header[4:]))
	if int64(len(data)) < want {
		return File{}, fmt.Errorf("truncated: %d bytes of %d", len(data), want)
	}
	if int64(len(data)) > want {
		return File{}, fmt.Errorf("oversized: %d bytes where the header says %d", len(data), want)
	}
	end := len(data) - checksumSize
	if crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return File{}, errors.New("wrong checksum: the file was altered or damaged")
	}
	return File{Version: version, Kind: Kind(header[2]), Window: header[3], Payload: data[headerSize:end]}, nil
}
