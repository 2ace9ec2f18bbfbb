package scene

import (
	"image"
	"math"
	"math/rand/v2"
)

// Room returns a new picture of a wall with a door and two framed photos. It
// holds no face.
func Room(width, height int) *image.Gray {
	room := image.NewGray(image.Rect(0, 0, width, height))
	for y := range height {
		pixels := row(room, y)
		for x := range pixels {
			fromLamp := math.Hypot(float64(x)/float64(width)-0.45, float64(y)/float64(height)-0.1)
			pixels[x] = uint8(190 - 70*fromLamp)
		}
	}
	part := func(left, top, right, bottom int) image.Rectangle { // in hundredths
		return image.Rect(left*width/100, top*height/100, right*width/100, bottom*height/100)
	}
	Fill(room, part(0, 68, 100, 100), 112)
	Fill(room, part(0, 67, 100, 69), 200)
	Fill(room, part(77, 10, 98, 100), 205)
	Fill(room, part(79, 13, 96, 100), 96)
	Fill(room, part(82, 18, 93, 52), 84)
	Fill(room, part(80, 58, 84, 59), 215)
	hang := func(photo *Photo, at image.Rectangle) {
		Fill(room, at.Inset(-height/48), 60)
		Fill(room, at.Inset(-height/64), 225)
		size := photo.Gray.Rect.Size()
		scale := max(float64(at.Dx())/float64(size.X), float64(at.Dy())/float64(size.Y))
		photo.draw(room, at, float64(at.Min.X), float64(at.Min.Y), scale, false)
	}
	hang(Rocket(), part(7, 10, 32, 32))
	hang(Coffee(), part(48, 8, 66, 24))
	return room
}

// Person draws the person in a portrait without its background, with the face
// centred on x, y and size pixels wide. It returns the face's box.
func Person(frame *image.Gray, portrait *Photo, x, y, size float64) Box {
	return portrait.place(frame, x, y, size, true)
}

// Poster is like [Person], but draws the whole photo.
func Poster(frame *image.Gray, portrait *Photo, x, y, size float64) Box {
	return portrait.place(frame, x, y, size, false)
}

func (p *Photo) place(frame *image.Gray, x, y, size float64, cutOut bool) Box {
	scale := size / p.Face.W
	faceX, faceY := p.Face.Centre()
	p.draw(frame, frame.Rect, x-faceX*scale, y-faceY*scale, scale, cutOut)
	return Box{X: x - size/2, Y: y - size/2, W: size, H: size}
}

// draw scales the photo and puts its top left corner at left, top.
func (p *Photo) draw(frame *image.Gray, clip image.Rectangle, left, top, scale float64, cutOut bool) {
	index := 0
	for ; scale < 0.6 && index < len(p.levels)-1; index++ { // bilinear sampling would alias
		scale *= 2
	}
	source := p.levels[index]
	if !cutOut {
		source.silhouette = nil
	}
	source.draw(frame, clip, left, top, scale)
}

// Pan fills the frame with the part of a larger picture whose top left corner
// is at x, y. What lies outside that picture is left as it was.
func Pan(frame, world *image.Gray, x, y float64) {
	level{grey: world}.draw(frame, frame.Rect, float64(frame.Rect.Min.X)-x, float64(frame.Rect.Min.Y)-y, 1)
}

func (l level) draw(frame *image.Gray, clip image.Rectangle, left, top, scale float64) {
	size := l.grey.Rect.Size()
	round := func(v float64) int { return int(math.Round(v)) }
	area := image.Rect(round(left), round(top), round(left+float64(size.X)*scale), round(top+float64(size.Y)*scale)).
		Intersect(clip).Intersect(frame.Rect)
	// Source positions are in 16.16 fixed point.
	source := func(at int, origin float64) int { return round(((float64(at)+0.5-origin)/scale - 0.5) * 65536) }
	step := round(65536 / scale)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		y0, y1, down := neighbours(source(y, top), size.Y)
		upper, lower := row(l.grey, y0), row(l.grey, y1)
		var upperCover, lowerCover []uint8
		if l.silhouette != nil {
			upperCover, lowerCover = row(l.silhouette, y0), row(l.silhouette, y1)
		}
		out := frame.Pix[frame.PixOffset(area.Min.X, y):][:area.Dx()]
		position := source(area.Min.X, left)
		for x := range out {
			x0, x1, across := neighbours(position, size.X)
			position += step
			cover := 255
			if upperCover != nil {
				if cover = bilinear(upperCover, lowerCover, x0, x1, across, down); cover == 0 {
					continue
				}
			}
			out[x] = uint8((bilinear(upper, lower, x0, x1, across, down)*cover + int(out[x])*(255-cover) + 127) / 255)
		}
	}
}

// neighbours returns the pixels on both sides of a position, and the second
// one's weight out of 256.
func neighbours(position, size int) (first, second, weight int) {
	position = min(max(position, 0), (size-1)<<16)
	return position >> 16, min(position>>16+1, size-1), position >> 8 & 255
}

func bilinear(upper, lower []uint8, x0, x1, across, down int) int {
	above := int(upper[x0])*(256-across) + int(upper[x1])*across
	below := int(lower[x0])*(256-across) + int(lower[x1])*across
	return (above*(256-down) + below*down + 1<<15) >> 16
}

// Fill paints a rectangle in one shade: something in front of a face, or a
// blank background.
func Fill(frame *image.Gray, area image.Rectangle, shade uint8) {
	area = area.Intersect(frame.Rect)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		pixels := frame.Pix[frame.PixOffset(area.Min.X, y):][:area.Dx()]
		for x := range pixels {
			pixels[x] = shade
		}
	}
}

// Light turns every pixel into pixel × gain + offset. Pass a sub-image to
// light a part of the frame.
func Light(frame *image.Gray, gain, offset float64) {
	var lit [256]uint8
	for shade := range lit {
		lit[shade] = uint8(min(max(math.Round(float64(shade)*gain+offset), 0), 255))
	}
	for y := range frame.Rect.Dy() {
		pixels := row(frame, y)
		for x, shade := range pixels {
			pixels[x] = lit[shade]
		}
	}
}

// Noise adds Gaussian sensor noise of sigma grey levels. The same seed gives
// the same noise, so pass the frame's number.
func Noise(frame *image.Gray, sigma float64, seed uint64) {
	var quantiles [256]int16
	for i := range quantiles {
		quantiles[i] = int16(math.Round(sigma * math.Sqrt2 * math.Erfinv((float64(i)+0.5)/128-1)))
	}
	var random rand.PCG
	random.Seed(seed, 0x5ce9e)
	for y := range frame.Rect.Dy() {
		pixels := row(frame, y)
		var bits uint64
		for x, shade := range pixels {
			if x%8 == 0 {
				bits = random.Uint64()
			}
			pixels[x] = uint8(min(max(int16(shade)+quantiles[uint8(bits)], 0), 255))
			bits >>= 8
		}
	}
}
