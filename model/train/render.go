package train

import (
	"image"
	"math"

	"snowface/model/internal/kernel"
	"snowface/model/internal/pyramid"
	"snowface/model/internal/search"
)

func radians(degrees float64) float32 { return float32(degrees * math.Pi / 180) }

func newPicture(size image.Point) kernel.Image {
	return kernel.Image{Pix: make([]byte, size.X*size.Y), Width: size.X, Height: size.Y, Stride: size.X}
}

// view shows a box upright in the middle of a picture, `side` pixels wide.
type view struct {
	box      search.Box
	side     float64
	mirrored bool
}

func (v view) axes() (sin, cos, flip, scale float64) {
	sin, cos = math.Sincos(float64(v.box.Roll))
	flip = 1
	if v.mirrored {
		flip = -1
	}
	return sin, cos, flip, float64(v.box.Size) / v.side
}

// locate returns where a box of the source appears in the picture.
func (v view) locate(b search.Box, in kernel.Image) search.Box {
	sin, cos, flip, scale := v.axes()
	x, y := float64(b.X-v.box.X)/scale, float64(b.Y-v.box.Y)/scale
	return search.Box{
		X: float32(float64(in.Width)/2 + flip*(x*cos+y*sin)), Y: float32(float64(in.Height)/2 + y*cos - x*sin),
		Size: b.Size / float32(scale), Roll: float32(flip) * (b.Roll - v.box.Roll),
	}
}

// render fills a picture with a view, one patch at a time.
func render(dst kernel.Image, source *pyramid.Pyramid, v view) {
	const side = kernel.PatchSide
	sin, cos, flip, scale := v.axes()
	var patch kernel.Patch
	for top := 0; top < dst.Height; top += side {
		for left := 0; left < dst.Width; left += side {
			x, y := flip*scale*float64(2*left+side-dst.Width)/2, scale*float64(2*top+side-dst.Height)/2
			box := v.box
			box.X += float32(x*cos - y*sin)
			box.Y += float32(x*sin + y*cos)
			source.Sample(&patch, box, v.side, v.mirrored)
			for row := range min(side, dst.Height-top) {
				copy(dst.Row(top + row)[left:], patch[row*side:][:side])
			}
		}
	}
}
