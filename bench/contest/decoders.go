package contest

import (
	"bytes"
	"image"
	"image/jpeg"

	"snowface/sensor/mjpeg"
)

// Decoder decodes one JPEG frame.
type Decoder func(frame []byte) error

// StandardDecoder is image/jpeg, which has only full size and full colour.
func StandardDecoder(frame []byte) error {
	_, err := jpeg.Decode(bytes.NewReader(frame))
	return err
}

// LumaDecoder is Snowface's, reusing its memory as a camera source does.
func LumaDecoder(shrink int) Decoder {
	decoder, luma := new(mjpeg.Decoder), new(image.Gray)
	return func(frame []byte) error { return decoder.Decode(luma, frame, shrink) }
}
