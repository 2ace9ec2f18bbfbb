package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"os"
	"slices"
	"strings"
)

const (
	footageFrames = 30 // one second, and one H.264 key frame
	footageRate   = 30
)

// footage is the same stretch of a signing clip, in each form that cameras send.
type footage struct {
	size            image.Point
	raw, jpeg, h264 [][]byte // by frame; raw is full-range YUV 4:2:0
}

func (w *workshop) footage(size image.Point) (*footage, error) {
	if f := w.footages[size]; f != nil {
		return f, nil
	}
	frames := footageFrames
	if size.X > fullHD.X {
		frames /= 3 // which is 124 MB of raw frames
	}
	encode := func(options string) ([]byte, error) {
		run, err := execute(w.command("ffmpeg", slices.Concat(
			[]string{"-v", "error", "-i", w.clip()},
			strings.Fields(fmt.Sprintf("-frames:v %d -s %dx%d %s -", frames, size.X, size.Y, options)))...))
		return []byte(run.output), err
	}
	raw, rawErr := encode("-pix_fmt yuvj420p -f rawvideo")
	jpegs, jpegErr := encode("-pix_fmt yuvj422p -q:v 3 -huffman default -f mjpeg")
	h264, h264Err := encode("-pix_fmt yuv420p -c:v libx264 -preset superfast -bf 0 -x264-params aud=1 -f h264")
	if err := errors.Join(rawErr, jpegErr, h264Err); err != nil {
		return nil, err
	}
	f := &footage{
		size: size, raw: slices.Collect(slices.Chunk(raw, size.X*size.Y*3/2)),
		jpeg: splitBefore(jpegs, "\xff\xd8\xff"), h264: splitBefore(h264, "\x00\x00\x00\x01\x09"),
	}
	if len(f.raw) != frames || len(f.jpeg) != frames || len(f.h264) != frames {
		return nil, fmt.Errorf("ffmpeg gave %d raw, %d JPEG and %d H.264 frames for %d", len(f.raw), len(f.jpeg), len(f.h264), frames)
	}
	w.footages[size] = f
	return f, nil
}

// splitBefore cuts a stream in which every frame starts with the mark.
func splitBefore(stream []byte, mark string) (frames [][]byte) {
	for _, rest := range bytes.Split(stream, []byte(mark))[1:] {
		frames = append(frames, append([]byte(mark), rest...))
	}
	return frames
}

func (f *footage) luma() (pictures []*image.Gray) {
	for _, frame := range f.raw {
		pictures = append(pictures, &image.Gray{Pix: frame[:f.size.X*f.size.Y], Stride: f.size.X, Rect: image.Rectangle{Max: f.size}})
	}
	return pictures
}

func y4mHeader(size image.Point, chroma string) []byte {
	return fmt.Appendf(nil, "YUV4MPEG2 W%d H%d F%d:1 C%s XCOLORRANGE=FULL\n", size.X, size.Y, footageRate, chroma)
}

// looped returns the nth frame of a clip that plays over and over.
func looped(frames [][]byte, n int) []byte { return frames[n%len(frames)] }

// writeLooped saves the first count frames of that.
func writeLooped(path string, frames [][]byte, count int) error {
	var file []byte
	for n := range count {
		file = append(file, looped(frames, n)...)
	}
	return os.WriteFile(path, file, 0o644)
}
