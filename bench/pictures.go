package main

import (
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"os"

	"golang.org/x/image/draw"

	"snowface/internal/imagefile"
	"snowface/internal/scene"
	"snowface/model/dataset"
)

var (
	vga      = image.Pt(640, 480)
	fullHD   = image.Pt(1920, 1080)
	sizes    = []image.Point{{160, 120}, vga, fullHD, {3840, 2160}}
	minFaces = []int{20, 40, 80}
)

// painter makes the nth picture of a kind. Every size has the same density of
// content, so that time can be held against the number of pixels.
type painter func(w *workshop, size image.Point, minFace, n int) (*image.Gray, error)

type pictureKind struct {
	name        string
	paint       painter
	followsFace bool // it differs with the smallest face
}

// paintSeveral makes enough different pictures for two megapixels. One small
// picture would be a poor sample, and the CPU would learn its branches.
func (w *workshop) paintSeveral(kind pictureKind, size image.Point, minFace int) ([]*image.Gray, error) {
	key := fmt.Sprint(kind.name, size)
	if kind.followsFace {
		key += fmt.Sprint(minFace)
	}
	if pictures := w.pictures[key]; pictures != nil {
		return pictures, w.ctx.Err()
	}
	pictures := make([]*image.Gray, max(1, min(48, 2_000_000/(size.X*size.Y))))
	for n := range pictures {
		var err error
		if pictures[n], err = kind.paint(w, size, minFace, n); err != nil {
			return nil, err
		}
	}
	w.pictures[key] = pictures
	return pictures, w.ctx.Err()
}

// emptyRoom is a bare room with sensor noise.
func emptyRoom(_ *workshop, size image.Point, _, n int) (*image.Gray, error) {
	room := scene.Room(size.X, size.Y)
	scene.Noise(room, 2, uint64(n))
	return room, nil
}

func ordinary(w *workshop, size image.Point, _, n int) (*image.Gray, error) {
	colour, err := w.mosaic(size, n)
	if err != nil {
		return nil, err
	}
	gray := image.NewGray(colour.Rect)
	draw.Draw(gray, gray.Rect, colour, image.Point{}, draw.Src)
	return gray, nil
}

// mosaic sets FDDB photos side by side at their own scale. A picture smaller
// than a photo shows a random part of one.
func (w *workshop) mosaic(size image.Point, n int) (*image.RGBA, error) {
	const rowHeight = 270
	random := rand.New(rand.NewPCG(uint64(n), 1))
	canvas := image.NewRGBA(image.Rectangle{Max: size})
	var reader imagefile.Reader
	for y := 0; y < size.Y; y += rowHeight {
		for x := 0; x < size.X; {
			if _, err := reader.ReadFile(w.fddb.Images[random.IntN(len(w.fddb.Images))].Path); err != nil {
				return nil, err
			}
			photo, err := reader.Colour()
			if err != nil {
				return nil, err
			}
			if photo.Rect.Dy() < rowHeight {
				continue
			}
			from := image.Pt(random.IntN(1+max(0, photo.Rect.Dx()-size.X)), random.IntN(1+max(0, rowHeight-size.Y)))
			draw.Draw(canvas, image.Rect(x, y, size.X, y+rowHeight), photo, from, draw.Src)
			x += photo.Rect.Dx() - from.X
		}
	}
	return canvas, nil
}

// faceGrid fills a picture with FDDB faces of one and a half times the smallest
// size, whose centres are so many face widths apart.
func faceGrid(spacing float64) painter {
	return func(w *workshop, size image.Point, minFace, n int) (*image.Gray, error) {
		const mostTiles = 150
		random := rand.New(rand.NewPCG(uint64(n), 2))
		canvas := image.NewGray(image.Rectangle{Max: size})
		side := int(1.5 * float64(minFace) * spacing)
		var tiles []*image.Gray
		for y := 0; y < size.Y; y += side {
			for x := 0; x < size.X; x += side {
				pick := len(tiles)
				if pick == mostTiles {
					pick = random.IntN(mostTiles)
				} else {
					tile, err := w.faceTile(random, side, spacing)
					if err != nil {
						return nil, err
					}
					tiles = append(tiles, tile)
				}
				draw.Draw(canvas, image.Rect(x, y, x+side, y+side), tiles[pick], image.Point{}, draw.Src)
			}
		}
		return canvas, nil
	}
}

// faceTile cuts out a random face that has enough of its photo around it.
func (w *workshop) faceTile(random *rand.Rand, side int, spacing float64) (*image.Gray, error) {
	for {
		photo := w.fddb.Images[random.IntN(len(w.fddb.Images))]
		if len(photo.Boxes) == 0 || photo.Boxes[0].Kind != dataset.Face {
			continue
		}
		gray, err := imagefile.ReadGray(photo.Path)
		if err != nil {
			return nil, err
		}
		x, y := photo.Boxes[0].Centre()
		reach := photo.Boxes[0].Side() * spacing / 2
		if around := image.Rect(int(x-reach), int(y-reach), int(x+reach), int(y+reach)); around.In(gray.Rect) {
			tile := image.NewGray(image.Rect(0, 0, side, side))
			draw.BiLinear.Scale(tile, tile.Rect, gray, around, draw.Src, nil)
			return tile, nil
		}
	}
}

// pattern paints squares whose side is the smallest face over cellsPerFace, or one pixel.
func pattern(cellsPerFace int, shade func(x, y int, random *rand.Rand) uint8) painter {
	return func(_ *workshop, size image.Point, minFace, n int) (*image.Gray, error) {
		random := rand.New(rand.NewPCG(uint64(n), 3))
		cell := max(1, minFace/cellsPerFace)
		canvas := image.NewGray(image.Rectangle{Max: size})
		for y := 0; y < size.Y; y += cell {
			for x := 0; x < size.X; x += cell {
				scene.Fill(canvas, image.Rect(x, y, x+cell, y+cell), shade(x/cell, y/cell, random))
			}
		}
		return canvas, nil
	}
}

func randomShade(_, _ int, random *rand.Rand) uint8 { return uint8(random.Uint32()) }

func checkers(x, y int, _ *rand.Rand) uint8 { return uint8(40 + 170*((x+y)%2)) }

func dots(x, y int, _ *rand.Rand) uint8 { return uint8(200 - 160*(x%2)*(y%2)) }

// netpbm encodes a picture as a PGM or PPM file.
func netpbm(picture image.Image) []byte {
	size := picture.Bounds().Size()
	if gray, ok := picture.(*image.Gray); ok {
		return append(fmt.Appendf(nil, "P5 %d %d 255\n", size.X, size.Y), gray.Pix...)
	}
	file := fmt.Appendf(nil, "P6 %d %d 255\n", size.X, size.Y)
	for y := range size.Y {
		for x := range size.X {
			c := color.RGBAModel.Convert(picture.At(x, y)).(color.RGBA)
			file = append(file, c.R, c.G, c.B)
		}
	}
	return file
}

// saveJPEG writes a picture as a webcam would: 4:2:2, with the standard Huffman tables.
func (w *workshop) saveJPEG(picture image.Image, name string) (string, error) {
	source, path := w.path("source.ppm"), w.path("%s.jpg", name)
	if err := os.WriteFile(source, netpbm(picture), 0o644); err != nil {
		return "", err
	}
	_, err := execute(w.command("cjpeg", "-quality", "85", "-sample", "2x1", "-outfile", path, source))
	return path, err
}

// mosaicJPEG returns the path of the nth ordinary picture, in colour.
func (w *workshop) mosaicJPEG(size image.Point, n int) (string, error) {
	picture, err := w.mosaic(size, n)
	if err != nil {
		return "", err
	}
	return w.saveJPEG(picture, fmt.Sprintf("mosaic-%dx%d-%d", size.X, size.Y, n))
}
