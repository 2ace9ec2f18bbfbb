package imagefile

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
	"strings"
)

func init() {
	for _, magic := range []string{"P5", "P2", "\ufeffP2"} { // the last from a text editor
		image.RegisterFormat("pgm", magic, decodePGM, decodePGMConfig)
	}
}

// pgmReader reads a Netpbm grey map: plain (P2) or raw (P5), 8 or 16 bits.
type pgmReader struct {
	*bufio.Reader
	plain                bool
	width, height, white int
}

func readPGMHeader(source io.Reader) (*pgmReader, error) {
	r := &pgmReader{Reader: bufio.NewReader(source)}
	if _, err := r.ReadSlice('P'); err != nil {
		return nil, err
	}
	magic, err := r.Peek(3)
	if err != nil {
		return nil, err
	}
	r.plain = magic[0] == '2'
	windowsLines := string(magic[1:]) == "\r\n"
	_, _ = r.Discard(1) // it has been peeked at
	for _, field := range []*int{&r.width, &r.height, &r.white} {
		if *field, err = r.number(); err != nil {
			return nil, err
		}
	}
	// The format allows one byte between header and pixels, but a header with
	// CR LF line ends has two.
	if next, _ := r.Peek(1); windowsLines && string(next) == "\n" {
		_, _ = r.Discard(1)
	}
	if r.white < 1 || r.white > 0xffff {
		return nil, fmt.Errorf("pgm: largest grey value %d is not from 1 to 65535", r.white)
	}
	return r, nil
}

// number reads a decimal number and the one space that ends it.
func (r *pgmReader) number() (int, error) {
	value, started := 0, false
	for {
		char, err := r.ReadByte()
		if char == '#' { // a comment counts as the line end that closes it
			for err == nil && char != '\n' && char != '\r' {
				char, err = r.ReadByte()
			}
		}
		switch {
		case err != nil && !started:
			return 0, err
		case err != nil || strings.IndexByte(" \t\n\v\f\r", char) >= 0:
			if started {
				return value, nil
			}
		case char < '0' || char > '9':
			return 0, fmt.Errorf("pgm: %q where a number should be", char)
		case value > MaxPixels:
			return 0, errors.New("pgm: number is too large")
		default:
			value, started = value*10+int(char-'0'), true
		}
	}
}

func decodePGMConfig(source io.Reader) (image.Config, error) {
	r, err := readPGMHeader(source)
	if err != nil {
		return image.Config{}, err
	}
	return image.Config{ColorModel: color.GrayModel, Width: r.width, Height: r.height}, nil
}

func decodePGM(source io.Reader) (image.Image, error) {
	r, err := readPGMHeader(source)
	if err != nil {
		return nil, err
	}
	gray := image.NewGray(image.Rect(0, 0, r.width, r.height))
	if !r.plain && r.white == 0xff {
		_, err := io.ReadFull(r, gray.Pix)
		return gray, err
	}
	for i := range gray.Pix {
		level, err := r.sample()
		if err != nil {
			return nil, err
		}
		gray.Pix[i] = rescale(min(level, r.white), r.white)
	}
	return gray, nil
}

func (r *pgmReader) sample() (int, error) {
	if r.plain {
		return r.number()
	}
	first, err := r.ReadByte()
	if err != nil || r.white <= 0xff {
		return int(first), err
	}
	second, err := r.ReadByte()
	return int(first)<<8 | int(second), err
}
