package imagefile

import (
	"image"
	"image/color"
	"image/draw"
)

// toGray fills dst with the luma of src, laid on white.
func toGray(dst *image.Gray, src image.Image) {
	if src.Bounds() != dst.Rect { // a GIF's first frame may cover only a part
		src = onWhite(src, dst.Rect.Max)
	}
	convertRow := rowConverter(src)
	for y := range dst.Rect.Dy() {
		convertRow(dst.Pix[y*dst.Stride:][:dst.Rect.Dx()], y)
	}
}

// rowConverter picks a loop for the pixel layout. All give the luma of the
// general one at the end, but for YCbCr, which already holds its own.
func rowConverter(src image.Image) func(row []byte, y int) {
	switch src := src.(type) {
	case *image.Gray:
		return func(row []byte, y int) { copy(row, src.Pix[y*src.Stride:]) }
	case *image.YCbCr:
		return func(row []byte, y int) { copy(row, src.Y[y*src.YStride:]) }
	case *image.Paletted:
		var grays [256]byte
		for i, entry := range src.Palette {
			grays[i] = lumaOnWhite(entry.RGBA())
		}
		return func(row []byte, y int) {
			for x, index := range src.Pix[y*src.Stride:][:len(row)] {
				row[x] = grays[index]
			}
		}
	case *image.RGBA:
		return func(row []byte, y int) {
			for x := range row {
				p := (*[4]byte)(src.Pix[y*src.Stride+4*x:])
				row[x] = lumaOnWhite(color.RGBA{R: p[0], G: p[1], B: p[2], A: p[3]}.RGBA())
			}
		}
	case *image.NRGBA:
		return func(row []byte, y int) {
			for x := range row {
				p := (*[4]byte)(src.Pix[y*src.Stride+4*x:])
				row[x] = lumaOnWhite(color.NRGBA{R: p[0], G: p[1], B: p[2], A: p[3]}.RGBA())
			}
		}
	}
	general := src.(image.RGBA64Image) // as is every type that the decoders return
	return func(row []byte, y int) {
		for x := range row {
			row[x] = lumaOnWhite(general.RGBA64At(x, y).RGBA())
		}
	}
}

// lumaOnWhite takes a premultiplied 16-bit colour. It weighs the channels as
// JPEG does (ITU-R BT.601), and rounds to the nearest of 256 levels.
func lumaOnWhite(r, g, b, a uint32) byte {
	const full = 0xffff
	luma := (19595*r+38470*g+7471*b+1<<15)>>16 + full - a
	return byte(min((luma*255+1<<15+1<<7)>>16, 255))
}

func onWhite(src image.Image, size image.Point) *image.RGBA {
	canvas := image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(canvas, canvas.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(canvas, src.Bounds(), src, src.Bounds().Min, draw.Over)
	return canvas
}

// expandVideoRange corrects a lossy WebP. It stores luma from 16 to 235 and
// chroma from 16 to 240, but its decoder returns them in a type that means 0
// to 255.
func expandVideoRange(decoded image.Image) {
	var planes *image.YCbCr
	switch decoded := decoded.(type) {
	case *image.YCbCr:
		planes = decoded
	case *image.NYCbCrA:
		planes = &decoded.YCbCr
	default:
		return
	}
	stretch(planes.Y, 16, 235)
	stretch(planes.Cb, 16, 240)
	stretch(planes.Cr, 16, 240)
}

func stretch(plane []byte, low, high int) {
	var levels [256]byte
	for level := range levels {
		levels[level] = rescale(min(max(level, low), high)-low, high-low)
	}
	for i, level := range plane {
		plane[i] = levels[level]
	}
}

// rescale maps 0..top to 0..255.
func rescale(level, top int) byte { return byte((level*255 + top/2) / top) }
