// Package imagefile reads JPEG, PNG, GIF, BMP, WebP and PGM files as they look
// in a viewer: upright, and on white where they are transparent.
package imagefile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // each of these registers its format with package image
	_ "image/jpeg"
	_ "image/png"
	"io"
	"io/fs"
	"os"

	_ "github.com/jsummers/gobmp" // x/image/bmp lacks the RLE that paletted files come in
	_ "golang.org/x/image/webp"   // registers its format

	"snowface/internal/orient"
	"snowface/sensor/mjpeg"
)

// MaxPixels is the largest image read by default.
const MaxPixels = 100_000_000

// Reading stops after this much, which is more than any format needs for the
// first picture in a file. What follows is an animation or an endless stream.
const (
	maxMetadataBytes = 64 << 20
	maxBytesPerPixel = 9
)

// ReadGray reads an image file. The result starts at (0, 0), and its stride
// may exceed its width. Errors name the file.
func ReadGray(path string) (*image.Gray, error) {
	return new(Reader).ReadFile(path)
}

// Reader reads one image after another into the same memory, so a result is
// valid until the next call. The zero value is ready to use.
type Reader struct {
	// MaxPixels refuses larger images from their header. Zero means the
	// package's MaxPixels.
	MaxPixels int

	file    bytes.Buffer
	format  string
	size    image.Point // as stored, before any rotation
	jpeg    mjpeg.Decoder
	stored  image.Gray
	upright image.Gray
}

// ReadFile is [Reader.Read] for a file. Errors name the file.
func (r *Reader) ReadFile(path string) (*image.Gray, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, NameError(path, err)
	}
	defer file.Close()
	gray, err := r.Read(file)
	if err != nil {
		return nil, NameError(path, err)
	}
	return gray, nil
}

// NameError puts a path in front of the cause of an error, once.
func NameError(path string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

// Read decodes an image to grey. The content decides the format.
func (r *Reader) Read(source io.Reader) (*image.Gray, error) {
	if _, err := r.Load(source); err != nil {
		return nil, err
	}
	return r.Gray()
}

// Gray decodes the image last loaded.
func (r *Reader) Gray() (*image.Gray, error) {
	if err := r.decodeGray(); err != nil {
		return nil, err
	}
	turn := readOrientation(r.format, r.file.Bytes())
	if turn == (orient.Orientation{}) {
		return &r.stored, nil
	}
	turn.Apply(&r.upright, &r.stored)
	return &r.upright, nil
}

// Colour decodes the image last loaded, in colour and in new memory.
func (r *Reader) Colour() (*image.RGBA, error) {
	decoded, err := r.decode()
	if err != nil {
		if r.format != "jpeg" || r.decodeGray() != nil {
			return nil, err
		}
		decoded = &r.stored // a webcam's frame, which only package mjpeg reads
	}
	stored := onWhite(decoded, r.size)
	turn := readOrientation(r.format, r.file.Bytes())
	if turn == (orient.Orientation{}) {
		return stored, nil
	}
	return turnColour(stored, turn), nil
}

// Load is the first half of [Reader.Read]: it checks the header, only then
// reads the rest, and returns the number of pixels to decode.
func (r *Reader) Load(source io.Reader) (pixels int64, err error) {
	r.file.Reset()
	header := &recorder{source: io.LimitReader(source, maxMetadataBytes), copy: &r.file}
	config, format, err := image.DecodeConfig(header)
	r.format, r.size = format, image.Pt(config.Width, config.Height)
	switch {
	case header.err != nil:
		return 0, header.err
	case r.file.Len() == 0:
		return 0, errors.New("empty file")
	case errors.Is(err, image.ErrFormat):
		return 0, errors.New("not a JPEG, PNG, GIF, BMP, WebP or PGM image")
	case err != nil:
		return 0, r.decodeError(err)
	}
	pixels, limit := int64(config.Width)*int64(config.Height), cmp.Or(r.MaxPixels, MaxPixels)
	if config.Width <= 0 || config.Height <= 0 {
		return 0, fmt.Errorf("image of %d×%d has no pixels", config.Width, config.Height)
	}
	if pixels > int64(limit) {
		return 0, fmt.Errorf("image of %d×%d is over the limit of %.4g megapixels", config.Width, config.Height, float64(limit)/1e6)
	}
	_, err = r.file.ReadFrom(io.LimitReader(source, maxMetadataBytes+maxBytesPerPixel*pixels))
	return pixels, err
}

// recorder keeps what was read and why reading failed, which
// image.DecodeConfig would report as an unknown format.
type recorder struct {
	source io.Reader
	copy   *bytes.Buffer
	err    error
}

func (r *recorder) Read(p []byte) (int, error) {
	n, err := r.source.Read(p)
	r.copy.Write(p[:n])
	if !errors.Is(err, io.EOF) {
		r.err = err
	}
	return n, err
}

func (r *Reader) decodeGray() error {
	if r.format == "jpeg" {
		if err := r.jpeg.Decode(&r.stored, r.file.Bytes(), 1); !errors.Is(err, mjpeg.ErrUnsupported) {
			return err
		}
	}
	decoded, err := r.decode()
	if err != nil {
		return err
	}
	resize(&r.stored, r.size)
	toGray(&r.stored, decoded)
	return nil
}

func (r *Reader) decode() (image.Image, error) {
	decoded, _, err := image.Decode(bytes.NewReader(r.file.Bytes()))
	if err != nil {
		return nil, r.decodeError(err)
	}
	// The decoder takes the end of run-length data for blank rows, so go by
	// the length that the file states.
	if _, paletted := decoded.(*image.Paletted); paletted && r.format == "bmp" &&
		int64(binary.LittleEndian.Uint32(r.file.Bytes()[2:])) > int64(r.file.Len()) {
		return nil, r.decodeError(io.ErrUnexpectedEOF)
	}
	if r.format == "webp" {
		expandVideoRange(decoded)
	}
	return decoded, nil
}

func (r *Reader) decodeError(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return fmt.Errorf("%s image is cut short", r.format)
	}
	if r.format == "webp" && webpChunk(r.file.Bytes(), "ANIM") != nil {
		return errors.New("animated WebP is not supported: save one frame as a still")
	}
	return err
}

// resize gives an image a new size and no particular content.
func resize(gray *image.Gray, size image.Point) {
	pixels := size.X * size.Y
	if cap(gray.Pix) < pixels {
		gray.Pix = make([]byte, pixels)
	}
	*gray = image.Gray{Pix: gray.Pix[:pixels], Stride: size.X, Rect: image.Rectangle{Max: size}}
}
