package sensor

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

// JPEG markers, from ITU T.81 table B.1.
const (
	markerPrefix = 0xff
	firstRestart = 0xd0
	lastRestart  = 0xd7
	startOfImage = 0xd8
	endOfImage   = 0xd9
	startOfScan  = 0xda
	firstSegment = 0xc0
)

var (
	imageStart = []byte{markerPrefix, startOfImage, markerPrefix}

	errCutShort   = corrupt(errors.New("a JPEG frame is cut short"))
	errNotAFrame  = corrupt(errors.New("the stream holds something that is not a JPEG frame"))
	errNoJPEGHere = fmt.Errorf("found no JPEG frame in %d MB", MaxBytes>>20)
)

// jpegSplitter cuts JPEG files out of a byte stream by their own markers. It
// needs no multipart boundaries, lengths or line ends, which cameras get wrong
// in every way, and it has a frame as soon as the last byte arrives.
type jpegSplitter struct{ in *bufio.Reader }

func newJPEGSplitter(r io.Reader) jpegSplitter { return jpegSplitter{bufio.NewReaderSize(r, 64<<10)} }

func (s jpegSplitter) Read(p *Picture) error {
	p.setJPEG()
	if err := s.seekImage(p); err != nil {
		return err
	}
	p.Data = p.Data[:0]
	scanning := false // past the header
	for err := s.take(p, 2); ; {
		var head []byte
		if err == nil {
			head, err = s.in.Peek(2)
		}
		switch {
		case errors.Is(err, io.EOF) && scanning:
			return s.take(p, s.in.Buffered()) // the decoder will tell if more than the end marker is missing
		case errors.Is(err, io.EOF):
			return errCutShort
		case err != nil:
			return err
		case len(p.Data) > MaxBytes:
			return errTooManyBytes
		}
		switch marker := head[1]; {
		case head[0] != markerPrefix || marker < firstSegment || marker >= firstRestart && marker <= lastRestart:
			err = s.takeCoded(p)
		case marker == markerPrefix: // fill
			err = s.take(p, 1)
		case marker == startOfImage && scanning:
			return nil
		case marker == startOfImage:
			return errCutShort
		case marker == endOfImage:
			return s.take(p, 2)
		default: // a segment may hold a thumbnail, with markers of its own
			scanning = scanning || marker == startOfScan
			if head, err = s.in.Peek(4); err == nil {
				err = s.take(p, 2+int(head[2])<<8+int(head[3]))
			}
		}
	}
}

// take moves n bytes to p.
func (s jpegSplitter) take(p *Picture, n int) error {
	for n > 0 {
		data, err := s.in.Peek(min(n, s.in.Size()))
		p.Data = append(p.Data, data...)
		_, _ = s.in.Discard(len(data))
		if n -= len(data); err != nil {
			return err
		}
	}
	return nil
}

// takeCoded moves to p what has arrived of the data before the next marker.
func (s jpegSplitter) takeCoded(p *Picture) error {
	data, _ := s.in.Peek(s.in.Buffered())
	for n := 1; ; n++ {
		i := bytes.IndexByte(data[n:], markerPrefix)
		if i < 0 {
			return s.take(p, len(data))
		}
		if n += i; n == len(data)-1 || data[n+1] >= firstSegment {
			return s.take(p, n)
		}
	}
}

// seekImage passes over part headers and padding, with p as scratch memory.
func (s jpegSplitter) seekImage(p *Picture) error {
	const mostKept = 4 << 10
	for passed := 0; passed <= MaxBytes; {
		if _, err := s.in.Peek(len(imageStart)); err != nil {
			return err
		}
		data, _ := s.in.Peek(s.in.Buffered())
		n := bytes.Index(data, imageStart)
		found := n >= 0
		if !found {
			n = len(data) - (len(imageStart) - 1)
		}
		text := bytes.Trim(data[:n], "\x00")
		p.Data = append(p.Data, text[:min(len(text), mostKept-len(p.Data))]...)
		_, _ = s.in.Discard(n)
		if passed += n; statedLength(p.Data) > MaxBytes {
			return errTooManyBytes
		}
		if found && (len(p.Data) == mostKept || bytes.Count(p.Data, []byte("image/jp")) > 1) {
			return errNotAFrame // the next Read finds the image at once
		}
		if found {
			return nil
		}
	}
	return errNoJPEGHere
}

// statedLength returns a part's Content-Length, or some number over MaxBytes.
func statedLength(headers []byte) (length int) {
	_, value, _ := bytes.Cut(headers, []byte("ength:"))
	for _, digit := range bytes.TrimLeft(value, " ") {
		if digit < '0' || digit > '9' || length > MaxBytes {
			break
		}
		length = 10*length + int(digit-'0')
	}
	return length
}
