package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"snowface/internal/imagefile"
)

var boxColour = image.NewUniform(color.RGBA{G: 230, B: 60, A: 255})

// planCopies gives each still a path of its own in the folder. It refuses to
// start if a copy would replace one of the images.
func planCopies(stills []still, folder string) error {
	originals := map[string]bool{}
	for _, s := range stills {
		originals[resolvePath(s.path)] = true
	}
	uses := map[string]int{} // by lower case, for FAT and exFAT cards
	for i, s := range stills {
		if s.err != nil {
			continue
		}
		stem, extension := s.name, ".png"
		if own := filepath.Ext(s.name); isJPEGName(s.name) || strings.EqualFold(own, ".png") {
			stem, extension = strings.TrimSuffix(s.name, own), own
		}
		name := stem + extension
		for key := strings.ToLower(name); uses[strings.ToLower(name)] > 0; {
			uses[key]++
			name = fmt.Sprintf("%s-%d%s", stem, uses[key], extension)
		}
		uses[strings.ToLower(name)] = 1
		stills[i].copy = filepath.Join(folder, name)
		if originals[resolvePath(stills[i].copy)] {
			return usageError{fmt.Errorf("--out %s would overwrite the image %s: name another folder", folder, stills[i].copy)}
		}
	}
	return os.MkdirAll(folder, 0o755)
}

func isJPEGName(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return extension == ".jpg" || extension == ".jpeg"
}

// writeCopy draws the boxes on the image that the reader holds.
func writeCopy(path string, reader *imagefile.Reader, faces []reportedFace) error {
	picture, err := reader.Colour()
	if err != nil {
		return err
	}
	for _, face := range faces {
		drawOutline(picture, image.Rect(face.X, face.Y, face.X+face.W, face.Y+face.H))
	}
	var file bytes.Buffer
	if isJPEGName(path) {
		err = jpeg.Encode(&file, picture, &jpeg.Options{Quality: 90})
	} else {
		err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, picture)
	}
	if err == nil {
		err = replaceFile(path, file.Bytes())
	}
	if err != nil {
		return fmt.Errorf("cannot write its copy: %s", imagefile.NameError(path, err).Error())
	}
	return nil
}

// replaceFile does not write through an old name, which may be a link to an original.
func replaceFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.WriteFile(path, content, 0o644)
}

// drawOutline makes the line thick enough to see when a large photo is shown whole.
func drawOutline(picture *image.RGBA, box image.Rectangle) {
	outer := box.Inset(-max(2, picture.Rect.Dx()/500, picture.Rect.Dy()/500))
	for _, side := range []image.Rectangle{
		{outer.Min, image.Pt(outer.Max.X, box.Min.Y)},
		{outer.Min, image.Pt(box.Min.X, outer.Max.Y)},
		{image.Pt(outer.Min.X, box.Max.Y), outer.Max},
		{image.Pt(box.Max.X, outer.Min.Y), outer.Max},
	} {
		draw.Draw(picture, side, boxColour, image.Point{}, draw.Src)
	}
}
