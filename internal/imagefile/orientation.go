package imagefile

import (
	"bytes"
	"encoding/binary"
	"image"
)

// orientation says how to get the upright picture from the stored one.
type orientation struct {
	flipX, flipY bool // of the stored picture, first
	transpose    bool // then swap rows for columns
}

var asStored orientation

// orientations are the values of the EXIF tag.
var orientations = map[uint16]orientation{
	2: {flipX: true},
	3: {flipX: true, flipY: true},
	4: {flipY: true},
	5: {transpose: true},
	6: {flipY: true, transpose: true},
	7: {flipX: true, flipY: true, transpose: true},
	8: {flipX: true, transpose: true},
}

func (o orientation) size(stored image.Point) image.Point {
	if o.transpose {
		return image.Pt(stored.Y, stored.X)
	}
	return stored
}

// apply writes the upright picture to dst, with no padding between its rows.
func (o orientation) apply(dst, src []byte, stride int, stored image.Point, pixelBytes int) {
	origin, right, down := 0, pixelBytes, stride
	if o.flipX {
		origin, right = origin+(stored.X-1)*right, -right
	}
	if o.flipY {
		origin, down = origin+(stored.Y-1)*down, -down
	}
	if o.transpose {
		right, down = down, right
	}
	const strip = 64 // so that the rows read for a transposed strip stay in cache
	size := o.size(stored)
	for left := 0; left < size.X; left += strip {
		for y := range size.Y {
			row := dst[(y*size.X+left)*pixelBytes:][:min(strip, size.X-left)*pixelBytes]
			for channel := range pixelBytes {
				from := origin + y*down + left*right + channel
				for to := channel; to < len(row); to += pixelBytes {
					row[to] = src[from]
					from += right
				}
			}
		}
	}
}

const exifPrefix = "Exif\x00\x00"

// readOrientation treats damaged EXIF data as absent, as viewers do.
func readOrientation(format string, file []byte) orientation {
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
