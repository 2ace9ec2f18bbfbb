package imagefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/gif"
	"image/png"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// plainPath is a smooth colour picture of 37×21. ImageMagick made it, and from
// it the two files that ffmpeg cannot write.
const plainPath = "testdata/plain.png"

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func shell(t testing.TB, command string) []byte {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "sh", "-ec", command).Output()
	if err != nil {
		t.Fatalf("%s: %v", command, err)
	}
	return output
}

// converted has ffmpeg write the plain picture once for each name and its options.
func converted(t testing.TB, options map[string]string) map[string][]byte {
	t.Helper()
	folder, command := t.TempDir(), "ffmpeg -v error -i "+plainPath
	for name, option := range options {
		command += fmt.Sprintf(" %s '%s/%s'", option, folder, name)
	}
	shell(t, command)
	files := map[string][]byte{}
	for name := range options {
		files[name] = readFile(t, filepath.Join(folder, name))
	}
	return files
}

func read(t testing.TB, file []byte) *image.Gray {
	t.Helper()
	gray, err := new(Reader).Read(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	return gray
}

// distance is the largest difference in grey between two pictures.
func distance(t testing.TB, a, b image.Image) (largest int) {
	t.Helper()
	if a.Bounds() != b.Bounds() {
		t.Fatalf("bounds %v and %v", a.Bounds(), b.Bounds())
	}
	level := func(m image.Image, x, y int) int { return int(color.GrayModel.Convert(m.At(x, y)).(color.Gray).Y) }
	for y := range a.Bounds().Dy() {
		for x := range a.Bounds().Dx() {
			largest = max(largest, level(a, x, y)-level(b, x, y), level(b, x, y)-level(a, x, y))
		}
	}
	return largest
}

func everyFormat(t testing.TB) (lossless, lossy map[string][]byte) {
	const palette = "-vf 'split[a][b];[a]palettegen[p];[b][p]paletteuse'"
	lossless = converted(t, map[string]string{
		"alpha.png": "-pix_fmt rgba", "paletted.png": palette, "interlaced.png": "-flags +ildct",
		"24.bmp": "", "32.bmp": "-pix_fmt bgra", "paletted.bmp": palette, "a.gif": palette,
		"lossless.webp": "-lossless 1 -pix_fmt bgra",
	})
	lossless["rle.bmp"] = readFile(t, "testdata/rle.bmp")
	lossy = converted(t, map[string]string{
		"grey.png": "-pix_fmt gray", "grey-alpha.png": "-pix_fmt ya8", "grey16.png": "-pix_fmt gray16be",
		"16.png": "-pix_fmt rgb48be", "alpha16.png": "-pix_fmt rgba64be", "565.bmp": "-pix_fmt rgb565le -sws_dither none",
		"8.pgm": "-pix_fmt gray", "16.pgm": "-pix_fmt gray16be",
		"422.jpg": "-pix_fmt yuvj422p -q:v 1 -qmin 1", "lossy.webp": "-quality 100",
	})
	lossy["cmyk.jpg"] = readFile(t, "testdata/cmyk.jpg")
	for _, option := range []string{"-progressive", "-rgb", "-grayscale", "-sample 2x2"} {
		lossy[option] = shell(t, "ffmpeg -v error -i "+plainPath+" -c:v ppm -f image2pipe - | cjpeg -quality 100 "+option)
	}
	return lossless, lossy
}

func TestEveryFormatGivesThePlainPicture(t *testing.T) {
	plain, err := png.Decode(bytes.NewReader(readFile(t, plainPath)))
	if err != nil {
		t.Fatal(err)
	}
	want := read(t, readFile(t, plainPath))
	if d := distance(t, want, plain); d > 1 {
		t.Errorf("the plain picture is %d from image/color's grey", d)
	}
	lossless, lossy := everyFormat(t)
	var reader Reader // shared, so that each file finds another's memory
	for tolerance, files := range map[int]map[string][]byte{0: lossless, 5: lossy} {
		for name, file := range files {
			t.Run(name, func(t *testing.T) {
				gray, err := reader.Read(iotest.HalfReader(bytes.NewReader(file)))
				if err != nil {
					t.Fatal(err)
				}
				if d := distance(t, gray, want); d > tolerance {
					t.Errorf("grey is off by %d", d)
				}
				colour, err := reader.Colour()
				if err != nil {
					t.Fatal(err)
				}
				if d := distance(t, colour, plain); d > 2*tolerance {
					t.Errorf("colour is off by %d", d)
				}
				if _, err := reader.Read(bytes.NewReader(file[:len(file)*2/3])); err == nil {
					t.Error("two thirds of the file were accepted")
				}
			})
		}
	}
}

func encodePNG(t testing.TB, picture image.Image) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestEveryGreyLevelSurvives(t *testing.T) {
	area := image.Rect(0, 0, 256, 1)
	want, deep, colour := image.NewGray(area), image.NewGray16(area), image.NewRGBA64(area)
	for x := range 256 {
		level := color.Gray{Y: uint8(x)}
		want.Set(x, 0, level)
		deep.Set(x, 0, level)
		colour.Set(x, 0, level)
	}
	for _, picture := range []image.Image{deep, colour} {
		if got := read(t, encodePNG(t, picture)); !bytes.Equal(got.Pix, want.Pix) {
			t.Errorf("%T gave %v", picture, got.Pix)
		}
	}
}

func TestTransparencyIsWhite(t *testing.T) {
	picture := image.NewNRGBA(image.Rect(0, 0, 3, 1))
	copy(picture.Pix, []byte{9, 9, 9, 0, 0, 0, 0, 128, 9, 9, 9, 255})
	if got := read(t, encodePNG(t, picture)).Pix; !bytes.Equal(got, []byte{255, 127, 9}) {
		t.Errorf("PNG gave %v", got)
	}
	var file bytes.Buffer
	part := image.NewPaletted(image.Rect(1, 0, 2, 1), color.Palette{color.Black})
	if err := gif.EncodeAll(&file, &gif.GIF{Image: []*image.Paletted{part}, Delay: []int{0}, Config: image.Config{Width: 3, Height: 1}}); err != nil {
		t.Fatal(err)
	}
	if got := read(t, file.Bytes()).Pix; !bytes.Equal(got, []byte{255, 0, 255}) {
		t.Errorf("a GIF frame smaller than its screen gave %v", got)
	}
}

func TestPGM(t *testing.T) {
	for _, file := range []string{
		"P5 3 1 255\n\x00\x33\xff",
		"P5\n# made by hand\n3 1\n#\n255\n\x00\x33\xff and then more",
		"P5\r\n3 1\r\n255\r\n\x00\x33\xff",
		"P5 3 1 15 \x00\x03\x0f",
		"P5 3 1 1000\n\x00\x00\x00\xc8\x03\xe8",
		"P2\r\n# note\r\n3 1\r\n\r\n5\r\n0 1\r\n5",
		"\ufeffP2 3 1 5 0 1 5\n",
	} {
		if got := read(t, []byte(file)).Pix; !bytes.Equal(got, []byte{0, 51, 255}) {
			t.Errorf("%q gave %v", file, got)
		}
	}
	if got := read(t, []byte("P5\r2 1\r255\r\n\n")).Pix; !bytes.Equal(got, []byte{10, 10}) {
		t.Errorf("pixels that look like line ends gave %v", got)
	}
}

// exifFor holds another tag and then the orientation.
func exifFor(order binary.AppendByteOrder, value uint16) []byte {
	exif := order.AppendUint16([]byte(map[bool]string{true: "II", false: "MM"}[order == binary.LittleEndian]), 42)
	exif = order.AppendUint16(order.AppendUint32(exif, 8), 2)
	for _, entry := range [][2]uint16{{0x0100, 3}, {0x0112, value}} {
		exif = order.AppendUint32(order.AppendUint16(order.AppendUint16(exif, entry[0]), 3), 1)
		exif = order.AppendUint16(order.AppendUint16(exif, entry[1]), 0)
	}
	return order.AppendUint32(exif, 0)
}

func pngChunk(name string, content []byte) []byte {
	body := append([]byte(name), content...)
	return binary.BigEndian.AppendUint32(append(binary.BigEndian.AppendUint32(nil, uint32(len(content))), body...), crc32.ChecksumIEEE(body))
}

// withExif inserts the data where each format keeps it.
func withExif(file, exif []byte) []byte {
	switch file[0] {
	case 0xff:
		return slices.Concat(file[:2], []byte{0xff, 0xe1, 0, 5, 'X', 'M', 'P', 0xff, 0xe1, 0, byte(8 + len(exif))}, []byte(exifPrefix), exif, file[2:])
	case 0x89:
		return slices.Concat(file[:33], pngChunk("eXIf", exif), file[33:])
	}
	chunks := slices.Concat([]byte("WEBPVP8X\x0a\x00\x00\x00\x08\x00\x00\x00\x24\x00\x00\x14\x00\x00"), file[12:], []byte{'E', 'X', 'I', 'F', byte(len(exif)), 0, 0, 0}, exif)
	return append(binary.LittleEndian.AppendUint32([]byte("RIFF"), uint32(len(chunks))), chunks...)
}

func TestExifOrientation(t *testing.T) {
	// From the standard: the edges of the upright picture along which the first
	// stored row and the first stored column lie. 0 and 9 mean nothing.
	edges := []string{"top left", "top left", "top right", "bottom right", "bottom left", "left top", "right top", "right bottom", "left bottom", "top left"}
	for name, file := range converted(t, map[string]string{"a.jpg": "", "a.png": "", "a.webp": "-lossless 1 -pix_fmt bgra"}) {
		var reader Reader
		stored := read(t, file)
		for value, edge := range edges {
			firstRow, _, _ := strings.Cut(edge, " ")
			sideways := firstRow == "left" || firstRow == "right"
			want := image.NewGray(map[bool]image.Rectangle{false: stored.Rect, true: image.Rect(0, 0, 21, 37)}[sideways])
			for row := range 21 {
				for column := range 37 {
					at := map[bool]image.Point{false: {column, row}, true: {row, column}}[sideways]
					if strings.Contains(edge, "right") {
						at.X = want.Rect.Dx() - 1 - at.X
					}
					if strings.Contains(edge, "bottom") {
						at.Y = want.Rect.Dy() - 1 - at.Y
					}
					want.SetGray(at.X, at.Y, stored.GrayAt(column, row))
				}
			}
			for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
				gray, grayErr := reader.Read(bytes.NewReader(withExif(file, exifFor(order, uint16(value)))))
				colour, colourErr := reader.Colour()
				if err := errors.Join(grayErr, colourErr); err != nil {
					t.Fatal(name, err)
				}
				if distance(t, gray, want) > 0 || distance(t, colour, want) > 8 {
					t.Errorf("%s: orientation %d in %v is wrong", name, value, order)
				}
			}
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { clear(p); return len(p), nil }

func TestHugeImagesAreRefusedFromTheirHeader(t *testing.T) {
	for name, header := range map[string]string{
		"PNG":  "\x89PNG\r\n\x1a\n" + string(pngChunk("IHDR", []byte("\x00\x00\x27\x11\x00\x00\x27\x10\x08\x00\x00\x00\x00"))),
		"JPEG": "\xff\xd8\xff\xe0\x00\x07JFIF\x00\xff\xc0\x00\x0b\x08\xff\xff\xff\xff\x01\x01\x11\x00",
		"GIF":  "GIF89a\xff\xff\xff\xff\x00\x00\x00",
		"BMP":  "BM\x00\x00\x00\x00\x00\x00\x00\x00\x1a\x00\x00\x00\x0c\x00\x00\x00\x00\x40\x00\x40\x01\x00\x18\x00",
		"WebP": "RIFF\x00\x00\x00\x01WEBPVP8X\x0a\x00\x00\x00\x00\x00\x00\x00\xff\x3f\x00\xff\x3f\x00",
		"PGM":  "P5 65536 65536 255\n",
	} {
		rest := &io.LimitedReader{R: endless{}, N: 1 << 20}
		_, err := new(Reader).Read(io.MultiReader(strings.NewReader(header), rest))
		if err == nil || !strings.Contains(err.Error(), "over the limit of 100 megapixels") || rest.N < 1<<20-8192 {
			t.Errorf("%s: %v, with %d bytes unread", name, err, rest.N)
		}
	}
	if _, err := (&Reader{MaxPixels: 37*21 - 1}).ReadFile(plainPath); err == nil {
		t.Error("a lower limit was ignored")
	}
	if _, err := (&Reader{MaxPixels: 37 * 21}).ReadFile(plainPath); err != nil {
		t.Error(err)
	}
}

func TestErrorsNameTheFileAndTheCause(t *testing.T) {
	folder := t.TempDir()
	animation := shell(t, "ffmpeg -v error -f lavfi -i testsrc=s=32x32 -frames:v 3 -c:v libwebp_anim -f webp -")
	for content, cause := range map[string]string{
		"":                 "empty file",
		"<html>":           "not a JPEG, PNG, GIF, BMP, WebP or PGM image",
		"P5 2 2 255\nabc":  "pgm image is cut short",
		"P5 0 2 255\n":     "image of 0×2 has no pixels",
		"P5 2 x":           "pgm: 'x' where a number should be",
		"P5 2 2 0\n":       "pgm: largest grey value 0 is not from 1 to 65535",
		"P5 99999999999 2": "pgm: number is too large",
		string(animation):  "animated WebP is not supported: save one frame as a still",
	} {
		path := filepath.Join(folder, "image")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := ReadGray(path); fmt.Sprint(err) != path+": "+cause {
			t.Errorf("got %v, want %s", err, cause)
		}
	}
	for path, cause := range map[string]string{folder: "is a directory", folder + "/absent": "no such file or directory"} {
		if _, err := ReadGray(path); fmt.Sprint(err) != path+": "+cause {
			t.Errorf("got %v, want %s", err, cause)
		}
	}
}

func TestList(t *testing.T) {
	t.Chdir(t.TempDir())
	shell(t, "mkdir -p f/sub.jpg f/.cache; cd f; touch 10.jpg 9.JPG 009b.png a2.webp a10.pgm notes.txt ._9.JPG sub.jpg/1.gif .cache/1.jpg; ln -s . loop; ln -s 10.jpg link.bmp; mkfifo pipe.jpg")
	want := []string{"./f/9.JPG", "./f/009b.png", "./f/10.jpg", "./f/a2.webp", "./f/a10.pgm", "./f/link.bmp"}
	if got, err := List("./f/"); !slices.Equal(got, want) || err != nil {
		t.Errorf("List gave %q, %v", got, err)
	}
	if got, failures := ListTree("./f"); !slices.Equal(got, append(want, "./f/sub.jpg/1.gif")) || failures != nil {
		t.Errorf("ListTree gave %q, %v", got, failures)
	}
	if _, err := List("absent"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("an absent folder gave %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte("P2 2 1 #\n7 1 2"))
	f.Add([]byte("P5 1 1 999 \x01\x02"))
	f.Add(readFile(f, "testdata/rle.bmp"))
	for _, file := range converted(f, map[string]string{"a.jpg": "", "a.png": "", "a.webp": ""}) {
		f.Add(withExif(file, exifFor(binary.BigEndian, 6)))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		for _, format := range []string{"jpeg", "png", "webp"} {
			readOrientation(format, file) // also for files that would not decode
		}
		reader := Reader{MaxPixels: 1 << 14}
		gray, err := reader.Read(bytes.NewReader(file))
		if err != nil {
			return
		}
		if size := gray.Rect.Size(); size.X*size.Y > reader.MaxPixels || len(gray.Pix) < gray.Stride*(size.Y-1)+size.X {
			t.Errorf("%d bytes for %v", len(gray.Pix), size)
		}
		if colour, err := reader.Colour(); err != nil || colour.Rect != gray.Rect {
			t.Errorf("no matching colour: %v", err)
		}
	})
}
