package kernel

// MaxLevel is the highest value in a plane. Seven bits let the difference of
// two values fit a signed byte.
const MaxLevel = 127

// BlockAlign divides the width of every [Block].
const BlockAlign = 32

// Block is the shape of the bytes that a filter writes. Blur and Edge take
// values of up to MaxLevel.
type Block struct {
	Width, Rows, Stride int
}

func (b Block) check(dst, src []byte, reach int) {
	if b.Width <= 0 || b.Width%BlockAlign != 0 || b.Rows <= 0 || b.Stride < b.Width || reach < 0 {
		panic("kernel: bad block")
	}
	last := (b.Rows-1)*b.Stride + b.Width - 1
	_, _ = dst[last], src[last+reach]
}

// Blur sets dst[i] to the 1-2-1 mean of src[i], src[i+step] and src[i+2*step].
func Blur(dst, src []byte, step int, b Block) {
	b.check(dst, src, 2*step)
	if useVector {
		blurVector(&dst[0], &src[0], step, b.Width, b.Rows, b.Stride)
		return
	}
	blurPlain(dst, src, step, b)
}

func blurPlain(dst, src []byte, step int, b Block) {
	for row := 0; row < b.Rows*b.Stride; row += b.Stride {
		out, before, middle, after := at(dst, row), at(src, row), at(src, row+step), at(src, row+2*step)
		for i := 0; i < b.Width; i += wordSize {
			*out.word(i) = averages(averages(*before.word(i), *after.word(i)), *middle.word(i))
		}
	}
}

// Edge sets dst[i] to twice the distance between src[i] and src[i+2*step], up
// to MaxLevel.
func Edge(dst, src []byte, step int, b Block) {
	b.check(dst, src, 2*step)
	if useVector {
		edgeVector(&dst[0], &src[0], step, b.Width, b.Rows, b.Stride)
		return
	}
	edgePlain(dst, src, step, b)
}

func edgePlain(dst, src []byte, step int, b Block) {
	for row := 0; row < b.Rows*b.Stride; row += b.Stride {
		out, before, after := at(dst, row), at(src, row), at(src, row+2*step)
		for i := 0; i < b.Width; i += wordSize {
			doubled := distances(*before.word(i), *after.word(i)) << 1
			*out.word(i) = (doubled | spread(doubled)) &^ topBits
		}
	}
}

// ToneCurve is close to a logarithm, so that a face keeps its contrast when
// the light falls or the skin is dark. It is the lowest of four lines.
var ToneCurve = func() (curve [256]byte) {
	for v := range curve {
		curve[v] = byte(min(2*v, v+16, int(average(byte(v), 71)), int(average(average(byte(v), 0), 126))))
	}
	return curve
}()

// Tone takes black off each pixel, and passes it through [ToneCurve] in place.
func Tone(pix []byte, black byte, b Block) {
	b.check(pix, pix, 0)
	if useVector {
		toneVector(&pix[0], &pix[0], int(black), b.Width, b.Rows, b.Stride)
		return
	}
	tonePlain(pix, black, b)
}

func tonePlain(pix []byte, black byte, b Block) {
	var curve [256]byte
	copy(curve[black:], ToneCurve[:])
	for row := 0; row < b.Rows*b.Stride; row += b.Stride {
		out := pix[row:][:b.Width]
		for i, v := range out {
			out[i] = curve[v]
		}
	}
}

// GainBits is the number of fraction bits in the gain of [Stretch].
const GainBits = 9

// Stretch multiplies each pixel's distance from mean by gain, and centres the
// result on the range from 0 to MaxLevel. The mean is a pixel value.
func Stretch(patch *Patch, mean, gain int16) {
	if useVector {
		stretchVector(patch, mean, gain)
		return
	}
	stretchPlain(patch, mean, gain)
}

func stretchPlain(patch *Patch, mean, gain int16) {
	for i, v := range patch {
		distance := ((int32(v)-int32(mean))*int32(gain) + 1<<(GainBits-1)) >> GainBits
		patch[i] = byte(min(max(distance+(MaxLevel+1)/2, 0), MaxLevel))
	}
}
