package sensor

import (
	"fmt"
	"io"
	"time"

	"snowface/internal/imagefile"
)

// defaultFPS is the rate of a recording that states none.
const (
	defaultFPS       = 30
	defaultFrameTime = time.Second / defaultFPS
)

func defaultPosition(frame int64) time.Duration {
	return time.Duration(frame) * time.Second / defaultFPS
}

// imageSource plays image files as frames.
type imageSource struct {
	name   string
	paths  []string
	next   int
	limit  rateCap
	reader imagefile.Reader
}

func openFolder(folder string, o Options) (Source, error) {
	paths, err := imagefile.List(folder)
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("folder %s holds no images", folder)
	}
	return openImages(folder, paths, o), nil
}

func openImages(name string, paths []string, o Options) Source {
	return &imageSource{name: name, paths: paths, limit: rateCap{interval: o.interval()}, reader: imagefile.Reader{MaxPixels: MaxPixels}}
}

func (s *imageSource) Info() Info { return Info{Name: s.name, Recorded: true, Capped: true} }

func (s *imageSource) Read(p *Picture) error {
	for s.next < len(s.paths) {
		path, position := s.paths[s.next], defaultPosition(int64(s.next))
		s.next++
		if !s.limit.admits(position) {
			continue
		}
		img, err := s.reader.ReadFile(path)
		if err != nil {
			return corrupt(err)
		}
		p.SetGray(img)
		p.Position = position
		return nil
	}
	return io.EOF
}

func (*imageSource) Close() error { return nil }
