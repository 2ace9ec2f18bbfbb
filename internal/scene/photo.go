// Package scene composes grey camera frames from a few embedded photos, for
// the demo and for tests. photos/README.md has their credits.
//
// A frame starts as a copy of a [Room]; the other functions draw on it in
// place and do not allocate:
//
//	copy(frame.Pix, room.Pix)
//	face := scene.Person(frame, scene.Astronaut(), 320, 200, 80)
//	scene.Light(frame, 0.5, 0)
//	scene.Noise(frame, 2, frameNumber)
package scene

import (
	"bytes"
	"embed"
	"image"
	"image/jpeg"
	"sync"

	"golang.org/x/image/vector"
)

//go:embed photos/*.jpg
var files embed.FS

// Box is a face: a square of the same area and centre as the rectangle from
// forehead to chin and cheek to cheek.
type Box struct {
	X, Y, W, H float64
}

// Centre returns the middle of the box.
func (b Box) Centre() (x, y float64) { return b.X + b.W/2, b.Y + b.H/2 }

// Overlap returns the intersection of two boxes over their union.
func (b Box) Overlap(other Box) float64 {
	shared := max(0, min(b.X+b.W, other.X+other.W)-max(b.X, other.X)) *
		max(0, min(b.Y+b.H, other.Y+other.H)-max(b.Y, other.Y))
	return shared / (b.W*b.H + other.W*other.H - shared)
}

// Photo is one of the embedded pictures. All callers share it: do not change it.
type Photo struct {
	JPEG []byte
	Gray *image.Gray
	Face Box // zero in a photo without a face

	levels []level // full size, then halved again and again
}

// level is a photo at one size, with the person's silhouette if it has one.
type level struct {
	grey, silhouette *image.Gray
}

// Astronaut returns a 512×512 portrait of Eileen Collins.
func Astronaut() *Photo { return astronaut() }

// Hopper returns a 512×600 portrait of Grace Hopper, in glasses and a cap.
func Hopper() *Photo { return hopper() }

// Rocket returns a 320×214 photo without faces.
func Rocket() *Photo { return rocket() }

// Coffee returns a 300×200 photo without faces.
func Coffee() *Photo { return coffee() }

var (
	astronaut = lazyPhoto("astronaut", Box{X: 176, Y: 76, W: 96, H: 96}, []image.Point{
		{225, 16}, {258, 21}, {286, 42}, {301, 75}, {298, 105}, {280, 130}, {267, 140}, {258, 165}, {256, 176},
		{285, 196}, {303, 226}, {306, 238}, {335, 256}, {352, 295}, {360, 346}, {400, 345}, {450, 368},
		{490, 420}, {503, 470}, {500, 512}, {45, 512}, {25, 480}, {22, 400}, {32, 320}, {55, 260}, {85, 226},
		{111, 208}, {114, 182}, {138, 157}, {183, 147}, {180, 130}, {160, 115}, {152, 85}, {158, 52}, {185, 28},
	})
	hopper = lazyPhoto("hopper", Box{X: 173, Y: 136, W: 185, H: 185}, []image.Point{
		{255, 22}, {285, 27}, {297, 42}, {330, 50}, {352, 68}, {355, 86}, {370, 96}, {372, 150}, {367, 182},
		{376, 192}, {372, 235}, {360, 282}, {334, 305}, {332, 316}, {365, 342}, {440, 370}, {486, 390},
		{503, 430}, {512, 470}, {512, 600}, {22, 600}, {30, 450}, {48, 386}, {120, 360}, {182, 332}, {204, 312},
		{200, 298}, {170, 285}, {158, 255}, {162, 235}, {153, 195}, {160, 170}, {153, 110}, {172, 86},
		{178, 64}, {215, 44}, {227, 27},
	})
	rocket = lazyPhoto("rocket", Box{}, nil)
	coffee = lazyPhoto("coffee", Box{}, nil)
)

// lazyPhoto puts off decoding, so that commands without a scene pay nothing.
func lazyPhoto(name string, face Box, outline []image.Point) func() *Photo {
	return sync.OnceValue(func() *Photo {
		data, err := files.ReadFile("photos/" + name + ".jpg")
		if err != nil {
			panic(err)
		}
		decoded, err := jpeg.Decode(bytes.NewReader(data))
		grey, isGrey := decoded.(*image.Gray)
		if err != nil || !isGrey {
			panic("embedded photo " + name + " is not a grey JPEG")
		}
		grey = repack(grey)
		photo := &Photo{JPEG: data, Gray: grey, Face: face}
		l := level{grey: grey, silhouette: fillOutline(grey.Rect, outline)}
		for l.grey.Rect.Dy() >= 8 {
			photo.levels = append(photo.levels, l)
			l = level{grey: halve(l.grey), silhouette: halve(l.silhouette)}
		}
		return photo
	})
}

// repack drops the row padding that the JPEG decoder leaves.
func repack(src *image.Gray) *image.Gray {
	dst := image.NewGray(src.Rect)
	for y := range src.Rect.Dy() {
		copy(row(dst, y), row(src, y))
	}
	return dst
}

func fillOutline(bounds image.Rectangle, outline []image.Point) *image.Gray {
	mask := image.NewAlpha(bounds)
	if len(outline) > 0 {
		pen := vector.NewRasterizer(bounds.Dx(), bounds.Dy())
		pen.MoveTo(float32(outline[0].X), float32(outline[0].Y))
		for _, p := range outline[1:] {
			pen.LineTo(float32(p.X), float32(p.Y))
		}
		pen.ClosePath()
		pen.Draw(mask, bounds, image.Opaque, image.Point{})
	}
	return (*image.Gray)(mask)
}

func halve(src *image.Gray) *image.Gray {
	dst := image.NewGray(image.Rectangle{Max: src.Rect.Size().Div(2)})
	for y := range dst.Rect.Dy() {
		upper, lower, out := row(src, 2*y), row(src, 2*y+1), row(dst, y)
		for x := range out {
			out[x] = uint8((int(upper[2*x]) + int(upper[2*x+1]) + int(lower[2*x]) + int(lower[2*x+1]) + 2) / 4)
		}
	}
	return dst
}

// row returns the pixels of a row, counted from the top of the image.
func row(img *image.Gray, y int) []uint8 {
	return img.Pix[y*img.Stride:][:img.Rect.Dx()]
}
