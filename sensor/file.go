package sensor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"snowface/internal/imagefile"
)

// openRecording opens a file or a folder.
func openRecording(ctx context.Context, path string, o Options) (Source, error) {
	stat, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("source %s: %w; a source is auto, /dev/video0, rpicam:, a URL, a file, a folder or -", Redact(path), errors.Unwrap(err))
	}
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case stat.IsDir():
		return openFolder(path, o)
	case !stat.Mode().IsRegular(): // a named pipe could block us for ever, but a child can be killed
	case imagefile.HasExtension(path) && extension != ".gif":
		return openImages(path, []string{path}, o), nil
	case extension == ".y4m", extension == ".mjpeg", extension == ".mjpg":
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		if extension == ".y4m" {
			return &fileSource{file: file, read: newY4MReader(file).Read}, nil
		}
		return &fileSource{file: file, read: atDefaultRate(newJPEGSplitter(file).Read)}, nil
	}
	return openVideoFile(ctx, path, o)
}

// fileSource plays a file that needs no other program.
type fileSource struct {
	file *os.File
	read func(*Picture) error
}

// atDefaultRate gives positions to frames that have none.
func atDefaultRate(read func(*Picture) error) func(*Picture) error {
	var frames int64
	return func(p *Picture) error {
		err := read(p)
		p.Position = defaultPosition(frames)
		frames++
		return err
	}
}

func (s *fileSource) Info() Info { return Info{Name: s.file.Name(), Recorded: true} }

func (s *fileSource) Read(p *Picture) error {
	err := s.read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: %w", s.file.Name(), err)
	}
	return err
}

func (s *fileSource) Close() error { return s.file.Close() }
