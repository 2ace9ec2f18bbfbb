package mjpeg

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var shrinks = []int{1, 2, 4, 8}

// photo returns a part of a real photo, as a PPM file for cjpeg. Its top left
// corner is noise, which fills blocks to their last coefficient.
func photo(t testing.TB, width, height int) []byte {
	t.Helper()
	file, err := os.ReadFile("../../internal/scene/photos/astronaut.jpg")
	if err != nil {
		t.Fatal(err)
	}
	source, err := jpeg.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	ppm := fmt.Appendf(nil, "P6 %d %d 255\n", width, height)
	for y := range height {
		for x := range width {
			c := color.RGBAModel.Convert(source.At(x+100, y+40)).(color.RGBA)
			if x < width/4 && y < height/4 {
				c = color.RGBA{R: byte(random.Uint32()), G: byte(random.Uint32()), B: byte(random.Uint32())}
			}
			ppm = append(ppm, c.R, c.G, c.B+byte(x/3)) // colour, should the photo be grey
		}
	}
	return ppm
}

func pipe(t testing.TB, input []byte, command string) []byte {
	t.Helper()
	words := strings.Fields(command)
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	cmd.Stdin = bytes.NewReader(input)
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v", command, err)
	}
	return output
}

func referenceLuma(t testing.TB, frame []byte) *image.Gray {
	t.Helper()
	decoded, err := jpeg.Decode(bytes.NewReader(frame))
	if err != nil {
		t.Fatal(err)
	}
	if planes, ok := decoded.(*image.YCbCr); ok {
		return &image.Gray{Pix: planes.Y, Stride: planes.YStride, Rect: planes.Rect}
	}
	return decoded.(*image.Gray)
}

func decode(t testing.TB, d *Decoder, frame []byte, shrink int) *image.Gray {
	t.Helper()
	var gray image.Gray
	if err := d.Decode(&gray, frame, shrink); err != nil {
		t.Fatal(err)
	}
	return &gray
}

func pixelsOf(gray *image.Gray) (pixels []byte) {
	for y := range gray.Rect.Dy() {
		pixels = append(pixels, gray.Pix[y*gray.Stride:][:gray.Rect.Dx()]...)
	}
	return pixels
}

// checkAgainst holds each pixel to the mean of those that it stands for.
func checkAgainst(t *testing.T, full, got *image.Gray, shrink int) {
	t.Helper()
	if want := image.Rect(0, 0, ceilDiv(full.Rect.Dx(), shrink), ceilDiv(full.Rect.Dy(), shrink)); got.Rect != want {
		t.Fatalf("shrink %d: bounds %v, want %v", shrink, got.Rect, want)
	}
	var total, count float64
	for y := range full.Rect.Dy() / shrink {
		for x := range full.Rect.Dx() / shrink {
			box := pixelsOf(full.SubImage(image.Rect(x*shrink, y*shrink, (x+1)*shrink, (y+1)*shrink)).(*image.Gray))
			if shrink > 1 && (slices.Contains(box, 0) || slices.Contains(box, 255)) {
				continue // the reference clipped before the mean was taken
			}
			difference := float64(got.GrayAt(x, y).Y)
			for _, level := range box {
				difference -= float64(level) / float64(len(box))
			}
			if math.Abs(difference) > 1.5 {
				t.Fatalf("shrink %d: pixel (%d, %d) is off by %.1f", shrink, x, y, difference)
			}
			total, count = total+difference, count+1
		}
	}
	if count > 1000 && math.Abs(total/count) > 0.1 {
		t.Errorf("shrink %d: brightness is off by %.2f", shrink, total/count)
	}
}

func TestMatchesImageJPEG(t *testing.T) {
	source := photo(t, 203, 141)
	var d Decoder // shared, so that each frame meets the tables of another
	for _, options := range []string{
		"-sample 2x2", "-sample 2x1", "-sample 1x1", "-sample 1x2", "-sample 4x1", "-sample 4x2", "-sample 2x2,2x1,2x1",
		"-grayscale", "-grayscale -sample 2x2",
		"-optimize", "-optimize -quality 100 -sample 1x1", "-quality 100", "-quality 20 -baseline",
		"-quality 3", // needs 16-bit quantisation tables
		"-restart 1", "-restart 1B", "-restart 7B -sample 2x1 -optimize", "-restart 5B -grayscale",
	} {
		t.Run(options, func(t *testing.T) {
			frame := pipe(t, source, "cjpeg "+options)
			full := referenceLuma(t, frame)
			if size, err := Size(frame); size != full.Rect.Max || err != nil {
				t.Errorf("Size = %v, %v", size, err)
			}
			for _, shrink := range shrinks {
				checkAgainst(t, full, decode(t, &d, frame, shrink), shrink)
			}
		})
	}
}

func TestSmallAndOddSizes(t *testing.T) {
	var d Decoder
	for _, size := range []image.Point{{1, 1}, {7, 9}, {16, 16}, {17, 1}, {1, 33}, {128, 8}, {129, 17}} {
		frame := pipe(t, photo(t, size.X, size.Y), "cjpeg")
		for _, shrink := range shrinks {
			checkAgainst(t, referenceLuma(t, frame), decode(t, &d, frame, shrink), shrink)
		}
	}
}

// Hard black and white, coarsely quantised, comes closest to overflowing 16 bits.
func TestExtremeContrast(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pgm := []byte("P5 128 128 255\n")
	for i := range 128 * 128 {
		x, y := i%128, i/128
		white := []bool{random.IntN(2) == 0, (x+y)%2 == 0, (x/2+y/4)%2 == 0, x%8 < 4 == (y%8 < 4)}[y/32]
		pgm = append(pgm, map[bool]byte{true: 255}[white])
	}
	for _, quality := range []string{"1", "1 -baseline", "10", "50", "100"} {
		frame := pipe(t, pgm, "cjpeg -quality "+quality)
		checkAgainst(t, referenceLuma(t, frame), decode(t, new(Decoder), frame, 1), 1)
	}
}

func withoutSegments(t testing.TB, frame []byte, marker byte) []byte {
	t.Helper()
	kept, rest := slices.Clone(frame[:2]), frame[2:]
	for {
		s, next, err := cutSegment(rest)
		if err != nil {
			t.Fatal(err)
		}
		if s.marker == markerScan {
			return append(kept, rest...)
		}
		if s.marker != marker {
			kept = append(kept, rest[:len(rest)-len(next)]...)
		}
		rest = next
	}
}

func TestWebcamQuirks(t *testing.T) {
	source := photo(t, 160, 120)
	frame := pipe(t, source, "cjpeg -sample 2x1 -restart 1 -quality 95")
	noEnd := frame[:len(frame)-2]
	script := filepath.Join(t.TempDir(), "scans")
	if err := os.WriteFile(script, []byte("0; 1; 2;"), 0o600); err != nil {
		t.Fatal(err)
	}
	var d Decoder
	want := pixelsOf(decode(t, &d, frame, 1))
	for name, quirky := range map[string][]byte{
		"no Huffman tables":       withoutSegments(t, frame, markerHuffman),
		"no JFIF segment":         withoutSegments(t, frame, markerJFIF),
		"no end marker":           noEnd,
		"half an end marker":      frame[:len(frame)-1],
		"padding for an end":      slices.Concat(noEnd, make([]byte, 999)),
		"padding after the end":   slices.Concat(frame, make([]byte, 999)),
		"fill before a restart":   bytes.ReplaceAll(frame, []byte{0xff, 0xd3}, []byte{0xff, 0xff, 0xff, 0xd3}),
		"junk before a restart":   bytes.ReplaceAll(frame, []byte{0xff, 0xd3}, []byte{1, 2, 0xff, 0xd3}),
		"junk between segments":   bytes.Replace(frame, []byte{0xff, markerHuffman}, []byte{0, 0, 0xff, markerHuffman}, 1),
		"a thumbnail in a header": slices.Concat(frame[:2], []byte{0xff, 0xe1, 1, 2}, pipe(t, photo(t, 8, 8), "cjpeg")[:256], frame[2:]),
		"a scan for each plane":   pipe(t, frame, "jpegtran -scans "+script),
	} {
		t.Run(name, func(t *testing.T) {
			decode(t, &d, pipe(t, source, "cjpeg -optimize"), 1) // its tables must not linger
			if !bytes.Equal(pixelsOf(decode(t, &d, quirky, 1)), want) {
				t.Error("the picture changed")
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	source := photo(t, 160, 120)
	frame, restarts := pipe(t, source, "cjpeg"), pipe(t, source, "cjpeg -restart 1")
	resized := func(size string) []byte {
		return bytes.Replace(frame, []byte("\x08\x00\x78\x00\xa0"), []byte("\x08"+size), 1)
	}
	var other bytes.Buffer
	if err := png.Encode(&other, image.NewGray(image.Rect(0, 0, 8, 8))); err != nil {
		t.Fatal(err)
	}
	middle := len(frame) / 2
	var d Decoder
	want := pixelsOf(decode(t, &d, frame, 2))
	for name, c := range map[string]struct {
		frame []byte
		want  error
	}{
		"empty":             {nil, errNotJPEG},
		"PNG":               {other.Bytes(), errNotJPEG},
		"lost middle":       {slices.Concat(frame[:middle], frame[middle+1000:]), ErrCorrupt},
		"no such code":      {slices.Concat(frame[:middle], bytes.Repeat([]byte{0xff, 0}, 8), frame[middle:]), errImageData},
		"runs into another": {slices.Concat(frame[:middle], frame), ErrCorrupt},
		"lost restart":      {bytes.ReplaceAll(restarts, []byte{0xff, 0xd2}, nil), errRestart},
		"no quantisation":   {withoutSegments(t, frame, markerQuantization), errQuantization},
		"no frame header":   {withoutSegments(t, frame, markerBaseline), errFrameHeader},
		"no height":         {resized("\x00\x00\x00\xa0"), errFrameHeader},
		"a false size":      {resized("\x27\x10\x27\x10"), errCutShort},
		"the largest size":  {resized("\xff\xff\xff\xff"), errTooLarge},
		"too many codes":    {bytes.Replace(frame, []byte{0x11, 0, 2, 1}, []byte{0x11, 3, 0, 0}, 1), errHuffmanTable},
		"progressive":       {pipe(t, source, "cjpeg -progressive"), errProcess},
		"arithmetic":        {pipe(t, source, "cjpeg -arithmetic"), errProcess},
		"RGB":               {pipe(t, source, "cjpeg -rgb"), errColour},
		"subsampled luma":   {pipe(t, source, "cjpeg -sample 1x1,2x2,1x1"), errLayout},
		"three blocks wide": {pipe(t, source, "cjpeg -sample 3x1"), errLayout},
	} {
		t.Run(name, func(t *testing.T) {
			var gray image.Gray
			if err := d.Decode(&gray, c.frame, 2); !errors.Is(err, c.want) {
				t.Errorf("got %v, want %v", err, c.want)
			}
			if len(gray.Pix) > 160*120 {
				t.Errorf("took %d bytes", len(gray.Pix))
			}
			if !bytes.Equal(pixelsOf(decode(t, &d, frame, 2)), want) {
				t.Error("the next frame is damaged")
			}
		})
	}
	if err := d.Decode(new(image.Gray), frame, 3); err == nil {
		t.Error("shrinking by 3 was accepted")
	}
}

func TestEveryTruncationIsCorrupt(t *testing.T) {
	var d Decoder
	var gray image.Gray
	for _, options := range []string{"", "-restart 2B"} {
		frame := pipe(t, photo(t, 48, 32), "cjpeg "+options)
		for length := range len(frame) - 2 {
			if err := d.Decode(&gray, frame[:length], 1); !errors.Is(err, ErrCorrupt) {
				t.Fatalf("%d of %d bytes: got %v", length, len(frame), err)
			}
		}
	}
}

func TestDoesNotAllocate(t *testing.T) {
	source := photo(t, 160, 120)
	plain, optimized := pipe(t, source, "cjpeg"), pipe(t, source, "cjpeg -optimize -restart 1")
	var d Decoder
	var gray image.Gray
	allocations := testing.AllocsPerRun(5, func() {
		for _, shrink := range shrinks {
			_, err := Size(plain)
			if err != nil || d.Decode(&gray, plain, shrink) != nil || d.Decode(&gray, optimized, shrink) != nil || d.Decode(&gray, plain[:1000], shrink) == nil {
				t.Fatal("wrong outcome")
			}
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

// Any coefficients will do, overflowing ones too, and nothing may be written
// outside the batch's rectangle.
func TestVectorsMatchPlain(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for round := range 400 {
		var quantization [blockSize]uint16
		for k := range quantization {
			quantization[k] = uint16(1 + random.IntN(1<<(round%9)))
		}
		var inverse transform
		inverse.prepare(&quantization, shrinks[random.IntN(len(shrinks))])
		var plain batch
		for i := range uint(lanes) {
			plain.last[i] = uint8(random.IntN(1 + round%blockSize))
			for k := range int(plain.last[i]) + 1 {
				plain.lane(i)[k*lanes] = int16(random.Uint32()) >> (round % 16)
			}
		}
		chosen := plain
		stride := lanes*inverse.side + random.IntN(9)
		want := bytes.Repeat([]byte{0x55}, (inverse.side+2)*stride)
		got := slices.Clone(want)
		inverse.runPlain(want[stride:], stride, &plain, lanes)
		inverse.run(got[stride:], stride, &chosen, lanes)
		if !bytes.Equal(got, want) {
			t.Fatalf("round %d, side %d:\n got %v\nwant %v", round, inverse.side, got, want)
		}
		if chosen != plain || plain.coefficients != [blockSize * lanes]int16{} {
			t.Fatalf("round %d: the batch is not cleared", round)
		}
	}
}

// FuzzDecode also checks that no frame's result depends on the frame before.
func FuzzDecode(f *testing.F) {
	source := photo(f, 24, 17)
	before := pipe(f, source, "cjpeg -optimize -quality 98")
	for i, options := range []string{"", "-optimize", "-grayscale", "-restart 1B -sample 2x1", "-quality 100 -sample 1x1"} {
		f.Add(pipe(f, source, "cjpeg "+options), uint8(i))
	}
	f.Fuzz(func(t *testing.T, frame []byte, choice uint8) {
		var fresh, used Decoder
		var first, second image.Gray
		shrink := shrinks[choice%4]
		err := fresh.Decode(&first, frame, shrink)
		decode(t, &used, before, 1)
		if (used.Decode(&second, frame, shrink) == nil) != (err == nil) {
			t.Fatal("the outcome depends on the frame before")
		}
		if err != nil {
			if !errors.Is(err, ErrCorrupt) && !errors.Is(err, ErrUnsupported) {
				t.Fatalf("unclassified error %v", err)
			}
			return
		}
		if size, err := Size(frame); err != nil || ceilDiv(size.X, shrink) != first.Rect.Dx() || ceilDiv(size.Y, shrink) != first.Rect.Dy() {
			t.Fatalf("Size = %v, %v, but decoded %v", size, err, first.Rect)
		}
		if !bytes.Equal(pixelsOf(&first), pixelsOf(&second)) {
			t.Fatal("the picture depends on the frame before")
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	frame := pipe(b, photo(b, 400, 400), "cjpeg -sample 2x1 -quality 85")
	for _, shrink := range shrinks {
		b.Run(fmt.Sprint("shrink=", shrink), func(b *testing.B) {
			var d Decoder
			gray := decode(b, &d, frame, shrink)
			b.SetBytes(int64(len(frame)))
			for b.Loop() {
				if err := d.Decode(gray, frame, shrink); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
