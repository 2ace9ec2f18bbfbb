package sensor

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// transcript reads to the end, and lists the pictures found.
func transcript(t *testing.T, read func(*Picture) error, most int) (found []string) {
	var p Picture
	for range most + 2 {
		switch err := read(&p); {
		case err == nil:
			found = append(found, fmt.Sprint(p.Width, p.Height, p.Position, len(p.Data), crc32.ChecksumIEEE(p.Data)))
		case !errors.Is(err, ErrCorrupt):
			return found
		}
	}
	t.Fatal("reads make no progress")
	return nil
}

// A stream gives the same pictures however the network cuts it up.
func fuzzChunking(f *testing.F, reader func(io.Reader) func(*Picture) error) {
	f.Fuzz(func(t *testing.T, data []byte) {
		whole := transcript(t, reader(bytes.NewReader(data)), len(data))
		dripped := transcript(t, reader(iotest.OneByteReader(bytes.NewReader(data))), len(data))
		if !slices.Equal(whole, dripped) {
			t.Errorf("%q at once, but %q byte by byte", whole, dripped)
		}
	})
}

func FuzzJPEGSplitter(f *testing.F) {
	const frame = "\xff\xd8\xff\xe1\x00\x04\xff\xd9\xff\xda\x00\x02ab\xff\x00\xff\xd3c\xff\xff\xd9"
	f.Add([]byte("--b\r\nContent-Length: 22\r\n\r\n" + frame + frame[:18] + frame + frame[:5]))
	fuzzChunking(f, func(r io.Reader) func(*Picture) error { return newJPEGSplitter(r).Read })
}

func FuzzY4M(f *testing.F) {
	f.Add([]byte("YUV4MPEG2 W3 H1 F30000:1001 C420jpeg\nFRAME\nyyyuuvvFRAME Ip\nyyyuuvvYUV4MPEG2 W1 H1 Cmono\nFRAME\ny"))
	fuzzChunking(f, func(r io.Reader) func(*Picture) error { return newY4MReader(r).Read })
}

func FuzzModuleList(f *testing.F) {
	f.Add("0 : imx708 [4608x2592]\n  Modes: 'S' : 2304x1296 [56.03 fps - (0, 0)/4608x2592 crop]\n")
	f.Fuzz(func(t *testing.T, text string) {
		if mode, ok := fullView(parseModules(text), 0, image.Pt(640, 480), 15); ok && unpadded(mode.uncropped(image.Pt(640, 480))).Y < 2 {
			t.Errorf("%+v gives an empty picture", mode)
		}
	})
}

func TestY4MChromaSizesWithOddSides(t *testing.T) {
	for chroma, size := range map[string]int{"mono": 0, "420mpeg2": 12, "411": 12, "422": 18, "444": 30, "444alpha": 45} {
		frame := "FRAME\n" + strings.Repeat("y", 15) + strings.Repeat("c", size)
		r := newY4MReader(strings.NewReader("YUV4MPEG2 W5 H3 C" + chroma + "\r\n" + frame + frame))
		if found := transcript(t, r.Read, 2); len(found) != 2 {
			t.Errorf("%s: %q", chroma, found)
		}
	}
}
