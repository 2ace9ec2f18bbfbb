package sensor

import (
	"bytes"
	"errors"
	"image"

	"snowface/internal/imagefile"
	"snowface/internal/orient"
	"snowface/sensor/internal/luma"
	"snowface/sensor/mjpeg"
)

// developer turns the pictures that are taken into frames. Those that are
// dropped never cost this work.
type developer struct {
	orientation orient.Orientation
	jpeg        mjpeg.Decoder
	rareJPEG    imagefile.Reader
	exposure    exposure
	repeats     repeats

	raw, decoded, upright image.Gray
	frame                 Frame
}

func (d *developer) develop(p *delivery, minFace int) (*Frame, error) {
	f := &d.frame
	*f = Frame{Scale: 1, Time: p.Captured}
	if p.JPEG {
		if err := d.decode(p.Data, minFace); err != nil {
			return nil, corrupt(err)
		}
	} else {
		if p.Limited {
			luma.Expand(p.Data)
		}
		d.raw = image.Gray{Pix: p.Data, Stride: p.Stride, Rect: image.Rect(0, 0, p.Width, p.Height)}
		f.Image, f.Size = &d.raw, d.raw.Rect.Max
	}

	turn := d.orientation
	if p.info.Flipped {
		turn.FlipX, turn.FlipY = false, false
	}
	if turn != (orient.Orientation{}) {
		turn.Apply(&d.upright, f.Image)
		f.Image, f.Size = &d.upright, turn.Size(f.Size)
	}

	f.Sight = d.exposure.judge(f.Image, f.Time)
	// A black picture repeats too, and "dark" says more.
	if !p.info.Recorded && d.repeats.frozen(p.Data, f.Time) && f.Sight == OK {
		f.Sight = Frozen
	}
	return f, nil
}

func (d *developer) decode(data []byte, minFace int) (err error) {
	f := &d.frame
	if f.Size, err = mjpeg.Size(data); err != nil {
		return err
	}
	f.Image, f.Scale = &d.decoded, shrinkFor(minFace)
	if err = d.jpeg.Decode(f.Image, data, f.Scale); !errors.Is(err, mjpeg.ErrUnsupported) {
		return err
	}
	// Some snapshot URLs serve progressive files.
	if f.Image, err = d.rareJPEG.Read(bytes.NewReader(data)); err != nil {
		return err
	}
	f.Scale, f.Size = 1, f.Image.Rect.Size()
	return nil
}

// shrinkFor returns the largest JPEG scale that keeps a face big enough to find.
func shrinkFor(minFace int) int {
	const findable, most = 20, 8
	shrink := 1
	for shrink < most && minFace >= 2*shrink*findable {
		shrink *= 2
	}
	return shrink
}

// vet refuses from its header a picture that must not be developed.
func vet(p *Picture) error {
	if !p.JPEG {
		if err := checkSize(p.Width, p.Height); err != nil {
			return err
		}
		if p.Stride < p.Width || len(p.Data) < p.Width || (len(p.Data)-p.Width)/p.Stride < p.Height-1 {
			return corrupt(errors.New("fewer bytes than pixels"))
		}
		return nil
	}
	size, err := mjpeg.Size(p.Data)
	if err != nil {
		return corrupt(err)
	}
	return checkSize(size.X, size.Y)
}
