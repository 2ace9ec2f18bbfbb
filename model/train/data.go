package train

import (
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"slices"

	"snowface/internal/imagefile"
	"snowface/model/dataset"
	"snowface/model/internal/kernel"
	"snowface/model/internal/parallel"
	"snowface/model/internal/pyramid"
	"snowface/model/internal/search"
)

// A face is kept as a tile with itself in the middle.
const (
	tileSide = 64
	tileFace = 32
)

// heldOut is how many faces there are for each that training leaves alone.
const heldOut = 32

// leastConfidence leaves out the faces that their labeller doubted.
const leastConfidence = 0.85

type face struct {
	tile  kernel.Image
	label dataset.Box
}

// backdrop is a picture that has no faces outside its ignored boxes.
type backdrop struct {
	picture    kernel.Image
	ignored    []search.Box
	lookalikes bool
}

// Data is the training material, decoded.
type Data struct {
	faces      []face
	validation []face
	scenes     []backdrop
	checksum   uint32

	calibration *dataset.Set
}

// Load reads folders that have a labels.tsv. A picture with a face box gives
// faces only, since it may show others that nobody labelled; every other
// picture gives non-faces.
//
// Scores are calibrated on the pictures of a further folder or, if its name is
// empty, on every eighth picture of non-faces, which training then leaves alone.
func Load(folders []string, calibrationFolder string, progress Progress) (*Data, error) {
	var images []dataset.Image
	for _, folder := range folders {
		set, err := dataset.Load(folder)
		if err != nil {
			return nil, err
		}
		images = append(images, set.Images...)
	}
	calibration := &dataset.Set{}
	if calibrationFolder == "" {
		images, calibration.Images = HoldBack(images)
	} else {
		var err error
		if calibration, err = dataset.Load(calibrationFolder); err != nil {
			return nil, err
		}
	}
	parts, failures := make([]Data, len(images)), make([]error, len(images))
	step := progress.start("reading images", len(images))
	parallel.Each(len(images), func(_, i int) {
		parts[i], failures[i] = loadImage(images[i])
		step()
	})
	data, seen := &Data{calibration: calibration}, 0
	for i, part := range parts {
		if failures[i] != nil {
			return nil, failures[i]
		}
		for _, f := range part.faces {
			if seen++; seen%heldOut == 0 {
				data.validation = append(data.validation, f)
			} else {
				data.faces = append(data.faces, slices.Repeat([]face{f}, showings(f.tile))...)
			}
		}
		data.scenes = append(data.scenes, part.scenes...)
		data.checksum = crc32.Update(data.checksum, crc32.IEEETable, fmt.Append(nil, part.checksum, images[i].Boxes))
	}
	if len(data.faces) == 0 {
		return nil, errors.New("no faces to train on: no row of labels.tsv has the kind face, with a confidence of 0.85 or more")
	}
	if len(data.scenes) == 0 {
		return nil, errors.New("no non-faces to train on: add pictures of the kind empty, ignore or lookalike, at least 32 pixels a side")
	}
	if len(calibration.Images) == 0 {
		return nil, errors.New("nothing to calibrate on: add more pictures of the kind empty or ignore, or name a folder for it")
	}
	return data, nil
}

// HoldBack sets aside, for calibration, every eighth picture without faces.
func HoldBack(images []dataset.Image) (kept, held []dataset.Image) {
	ordinary := 0
	for _, labelled := range images {
		if !slices.ContainsFunc(labelled.Boxes, func(b dataset.Box) bool { return b.Kind != dataset.Ignore }) {
			if ordinary++; ordinary%8 == 2 {
				held = append(held, labelled)
				continue
			}
		}
		kept = append(kept, labelled)
	}
	return kept, held
}

func loadImage(labelled dataset.Image) (Data, error) {
	gray, err := imagefile.ReadGray(labelled.Path)
	if err != nil {
		return Data{}, err
	}
	picture := pyramid.Crop(gray, gray.Rect)
	if min(picture.Width, picture.Height) < pyramid.SmallestSide {
		return Data{}, fmt.Errorf("%s: under %d pixels a side", labelled.Path, pyramid.SmallestSide)
	}
	data, background := Data{checksum: crc32.ChecksumIEEE(gray.Pix)}, backdrop{picture: picture}
	octaves := pyramid.New(picture.Width, picture.Height)
	octaves.Build(picture)
	hasFaces := false
	for _, label := range labelled.Boxes {
		x, y := label.Centre()
		box := search.Box{X: float32(x), Y: float32(y), Size: float32(label.Side())}
		switch label.Kind {
		case dataset.Face:
			hasFaces = true
			if label.Confidence < leastConfidence {
				continue
			}
			tile := newPicture(image.Pt(tileSide, tileSide))
			render(tile, octaves, view{box, tileFace, false})
			data.faces = append(data.faces, face{tile, label})
		case dataset.Ignore:
			background.ignored = append(background.ignored, box)
		case dataset.Lookalike:
			background.lookalikes = true
		}
	}
	if !hasFaces && min(picture.Width, picture.Height) >= kernel.PatchSide {
		data.scenes = []backdrop{background}
	}
	return data, nil
}
