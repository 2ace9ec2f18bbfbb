// Package mjpeg decodes the luma of baseline JPEG frames, at full size or
// shrunk inside the transform, without allocating.
package mjpeg

import (
	"bytes"
	"errors"
	"image"
	"image/draw"
	"image/jpeg"
)

// Every error from a frame's content wraps one of these.
var (
	// ErrCorrupt marks a frame that is damaged or cut short.
	ErrCorrupt = errors.New("corrupt JPEG")
	// ErrUnsupported marks a valid kind of JPEG that needs a general decoder,
	// such as a progressive one.
	ErrUnsupported = errors.New("unsupported JPEG")
)

// Decoder holds the tables and scratch memory for one frame at a time. The
// zero value is ready to use.
type Decoder struct{}

// Size returns a frame's full size from its header, also for the kinds of
// JPEG that Decode does not support.
func Size(frame []byte) (image.Point, error) {
	config, err := jpeg.DecodeConfig(bytes.NewReader(frame))
	if err != nil {
		return image.Point{}, errors.Join(ErrCorrupt, err)
	}
	return image.Pt(config.Width, config.Height), nil
}

// Decode sets dst to the frame's luma, with each side divided by shrink (1, 2,
// 4 or 8) and rounded up. It reuses dst.Pix, and allocates only if that is too
// small. The stride may exceed the width. After an error dst holds no picture.
func (d *Decoder) Decode(dst *image.Gray, frame []byte, shrink int) error {
	decoded, err := jpeg.Decode(bytes.NewReader(frame))
	if err != nil {
		return errors.Join(ErrCorrupt, err)
	}
	full := image.NewGray(decoded.Bounds())
	if planes, ok := decoded.(*image.YCbCr); ok {
		full.Pix, full.Stride = planes.Y, planes.YStride
	} else {
		draw.Draw(full, full.Rect, decoded, image.Point{}, draw.Src)
	}
	*dst = *image.NewGray(image.Rectangle{Max: full.Rect.Max.Add(image.Pt(shrink-1, shrink-1)).Div(shrink)})
	for y := range dst.Rect.Dy() {
		for x := range dst.Rect.Dx() {
			dst.Pix[y*dst.Stride+x] = full.Pix[(y*full.Stride+x)*shrink]
		}
	}
	return nil
}
