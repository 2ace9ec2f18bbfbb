package eval

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/f64"
	"golang.org/x/image/math/fixed"

	"snowface/model/dataset"
)

// The layout of a contact sheet.
const (
	sheetColumns = 16
	sheetTiles   = 10 * sheetColumns
	tileSide     = 96
	tileHeight   = tileSide + 15 // with its caption
	tileContext  = 1.6           // a tile's side, in boxes
)

// SaveSheet writes a PNG contact sheet of the marks, each above its score and
// size. From more than 160 it takes an even sample.
func SaveSheet(ctx context.Context, path string, set *dataset.Set, marks []Mark) error {
	count := min(len(marks), sheetTiles)
	shown, images := make([]Mark, count), make([]dataset.Image, count)
	for i := range shown {
		shown[i] = marks[i*len(marks)/count]
		images[i] = set.Images[shown[i].Image]
	}
	rows := max((count+sheetColumns-1)/sheetColumns, 1)
	sheet := image.NewRGBA(image.Rect(0, 0, sheetColumns*tileSide, rows*tileHeight))
	draw.Draw(sheet, sheet.Rect, image.Black, image.Point{}, draw.Src)
	err := EachImage(ctx, images, func(i int, grey *image.Gray) error {
		corner := image.Pt(i%sheetColumns*tileSide, i/sheetColumns*tileHeight)
		drawTile(sheet.SubImage(image.Rect(0, 0, tileSide, tileHeight).Add(corner)).(*image.RGBA), grey, shown[i])
		return nil
	})
	if err != nil {
		return err
	}
	return writePNG(path, sheet)
}

// Strongest returns as many of the first marks as one sheet holds.
func Strongest(marks []Mark) []Mark { return marks[:min(len(marks), sheetTiles)] }

func drawTile(tile *image.RGBA, grey *image.Gray, mark Mark) {
	corner, view := tile.Rect.Min, squared(mark.Rect, tileContext)
	scale := tileSide / view.W
	toTile := f64.Aff3{scale, 0, float64(corner.X) - view.X*scale, 0, scale, float64(corner.Y) - view.Y*scale}
	picture := tile.SubImage(image.Rect(0, 0, tileSide-1, tileSide).Add(corner)).(*image.RGBA)
	draw.BiLinear.Transform(picture, toTile, grey, grey.Rect, draw.Src, nil)
	score := "none"
	if !math.IsInf(mark.Score, -1) {
		score = fmt.Sprintf("%.3f", mark.Score)
	}
	pen := font.Drawer{Dst: tile, Src: image.White, Face: basicfont.Face7x13, Dot: fixed.P(corner.X+2, corner.Y+tileSide+11)}
	pen.DrawString(fmt.Sprintf("%s %.0fpx", score, mark.Side()))
}

func writePNG(path string, picture image.Image) error {
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		return err
	}
	return os.WriteFile(path, encoded.Bytes(), 0o644)
}
