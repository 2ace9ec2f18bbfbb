package imagefile

import (
	"bytes"
	"encoding/binary"
	"image"

	"snowface/internal/orient"
)

// orientations are the values of the EXIF tag that call for a change.
var orientations = map[uint16]orient.Orientation{
	2: {FlipX: true},
	3: {FlipX: true, FlipY: true},
	4: {FlipY: true},
	5: {Transpose: true},
	6: {FlipY: true, Transpose: true},
	7: {FlipX: true, FlipY: true, Transpose: true},
	8: {FlipX: true, Transpose: true},
}

// turnColour turns one channel at a time, as a grey picture.
func turnColour(stored *image.RGBA, turn orient.Orientation) *image.RGBA {
	const channels = 4
	upright := image.NewRGBA(image.Rectangle{Max: turn.Size(stored.Rect.Size())})
	plane, turned := image.NewGray(stored.Rect), new(image.Gray)
	for channel := range channels {
		for i := range plane.Pix {
			plane.Pix[i] = stored.Pix[i*channels+channel]
		}
		turn.Apply(turned, plane)
		for i, level := range turned.Pix {
			upright.Pix[i*channels+channel] = level
		}
	}
	return upright
}

const exifPrefix = "Exif\x00\x00"

// readOrientation treats damaged EXIF data as absent, as viewers do.
func readOrientation(format string, file []byte) orient.Orientation {
	var exif []byte
	switch format {
	case "jpeg":
		exif = jpegExif(file)
	case "png":
		exif = pngExif(file)
	case "webp":
		exif = webpChunk(file, "EXIF")
	}
	return orientations[orientationTag(bytes.TrimPrefix(exif, []byte(exifPrefix)))]
}

// after returns what follows the first n bytes, which may be nothing.
func after(data []byte, n int64) []byte { return data[min(n, int64(len(data))):] }

func jpegExif(file []byte) []byte {
	const app1, startOfScan = 0xe1, 0xda
	for rest := after(file, 2); len(rest) >= 4 && rest[0] == 0xff && rest[1] != startOfScan; {
		switch {
		case rest[1] == 0xff: // fill byte
			rest = rest[1:]
		case rest[1] == app1 && bytes.HasPrefix(rest[4:], []byte(exifPrefix)):
			return rest[4:]
		default:
			rest = after(rest, 2+int64(binary.BigEndian.Uint16(rest[2:])))
		}
	}
	return nil
}

func pngExif(file []byte) []byte {
	for rest := after(file, 8); len(rest) >= 8; rest = after(rest, 12+int64(binary.BigEndian.Uint32(rest))) {
		if string(rest[4:8]) == "eXIf" {
			return rest[8:]
		}
	}
	return nil
}

// webpChunk returns the file from the content of the named chunk on.
func webpChunk(file []byte, name string) []byte {
	for rest := after(file, 12); len(rest) >= 8; {
		if string(rest[:4]) == name {
			return rest[8:]
		}
		size := int64(binary.LittleEndian.Uint32(rest[4:]))
		rest = after(rest, 8+size+size%2)
	}
	return nil
}

// orientationTag looks in the first directory of a TIFF structure.
func orientationTag(tiff []byte) uint16 {
	const tag, entryBytes = 0x0112, 12
	if len(tiff) < 8 {
		return 0
	}
	var order binary.ByteOrder = binary.BigEndian
	if tiff[0] == 'I' {
		order = binary.LittleEndian
	}
	directory := after(tiff, int64(order.Uint32(tiff[4:])))
	if len(directory) < 2 {
		return 0
	}
	entries := directory[2:]
	for range min(int(order.Uint16(directory)), len(entries)/entryBytes) {
		if order.Uint16(entries) == tag {
			return order.Uint16(entries[8:])
		}
		entries = entries[entryBytes:]
	}
	return 0
}
