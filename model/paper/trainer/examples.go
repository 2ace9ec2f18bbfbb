package trainer

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"

	"snowface/model/dataset"
	"snowface/model/eval"
	"snowface/model/internal/kernel"
	"snowface/model/internal/papernet"
	"snowface/model/internal/pyramid"
	"snowface/model/internal/search"
)

// The paper's variations of each face.
const (
	variations = 10
	mostRoll   = 15 * math.Pi / 180
	mostGrowth = 0.2
)

// The paper's faces were posed portraits. These limits keep the faces that are
// most like them.
const (
	mostYaw         = 0.04
	leastConfidence = 0.91
)

// Data is the labelled images that examples are cut from.
type Data struct {
	portraits []dataset.Image // with their usable faces only
	scenes    []dataset.Image // that have no face box
	random    *rand.Rand
	nextScene int
}

// Labels returns the images of all the folders.
func Labels(folders []string) (images []dataset.Image, err error) {
	for _, folder := range folders {
		set, err := dataset.Load(folder)
		if err != nil {
			return nil, err
		}
		images = append(images, set.Images...)
	}
	return images, nil
}

// NewData keeps a seeded sample of mostFaces faces. Sheets of look-alikes are
// left out: they are too hard for these features to learn from.
func NewData(images []dataset.Image, mostFaces int, seed uint64) (*Data, error) {
	d := &Data{random: rand.New(rand.NewPCG(seed, 0))}
	for _, picture := range images {
		if has(picture, dataset.Face) {
			picture.Boxes = slices.DeleteFunc(slices.Clone(picture.Boxes), unusable)
			d.portraits = append(d.portraits, picture)
		} else if !has(picture, dataset.Lookalike) {
			d.scenes = append(d.scenes, picture)
		}
	}
	shuffle(d.random, d.portraits)
	shuffle(d.random, d.scenes)
	for i := range d.portraits {
		boxes := &d.portraits[i].Boxes
		*boxes = (*boxes)[:min(len(*boxes), mostFaces)]
		mostFaces -= len(*boxes)
	}
	d.portraits = slices.DeleteFunc(d.portraits, func(p dataset.Image) bool { return len(p.Boxes) == 0 })
	switch {
	case len(d.portraits) == 0:
		return nil, fmt.Errorf("no faces to train on: they need the kind face, a yaw within ±%v and a confidence of %v or more", mostYaw, leastConfidence)
	case len(d.scenes) == 0:
		return nil, errors.New("no non-faces to train on: add pictures of the kind empty or ignore")
	}
	return d, nil
}

func has(picture dataset.Image, kind dataset.Kind) bool {
	return slices.ContainsFunc(picture.Boxes, func(b dataset.Box) bool { return b.Kind == kind })
}

func unusable(b dataset.Box) bool {
	return b.Kind != dataset.Face || math.Abs(b.Yaw) > mostYaw || b.Confidence < leastConfidence
}

func shuffle[T any](random *rand.Rand, items []T) {
	random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}

// cutter takes windows from one image. Its random numbers do not depend on
// which core runs it, or when.
type cutter func(picture dataset.Image, grey *image.Gray, random *rand.Rand) []papernet.Window

func (d *Data) cut(ctx context.Context, pictures []dataset.Image, cut cutter) ([]papernet.Window, error) {
	seed, windows := d.random.Uint64(), make([][]papernet.Window, len(pictures))
	err := eval.EachImage(ctx, pictures, func(i int, grey *image.Gray) error {
		if min(grey.Rect.Dx(), grey.Rect.Dy()) < pyramid.SmallestSide {
			return fmt.Errorf("under %d pixels a side", pyramid.SmallestSide)
		}
		windows[i] = cut(pictures[i], grey, rand.New(rand.NewPCG(seed, uint64(i))))
		return nil
	})
	return slices.Concat(windows...), err
}

// Faces sets each face upright, and returns so many equalised variations of it.
func (d *Data) Faces(ctx context.Context, each int) ([]papernet.Window, error) {
	return d.cut(ctx, d.portraits, func(picture dataset.Image, grey *image.Gray, random *rand.Rand) []papernet.Window {
		octaves := pyramid.New(grey.Rect.Dx(), grey.Rect.Dy())
		octaves.Build(pyramid.Crop(grey, grey.Rect))
		// From -1 to 1, and likeliest near 0.
		vary := func() float64 { return random.Float64() - random.Float64() }
		windows := make([]papernet.Window, each*len(picture.Boxes))
		for i := range windows {
			face := picture.Boxes[i/each]
			box := square(face.Rect)
			box.Roll = float32(face.Roll*math.Pi/180) + float32(mostRoll*vary())
			box.Size /= 1 + float32(mostGrowth*vary())
			var patch kernel.Patch
			octaves.Sample(&patch, box, papernet.Side, false)
			const border = (kernel.PatchSide - papernet.Side) / 2
			for y := range papernet.Side {
				copy(windows[i][y*papernet.Side:][:papernet.Side], patch[(border+y)*kernel.PatchSide+border:])
			}
			papernet.Equalise(windows[i][:])
		}
		return windows
	})
}

func square(r dataset.Rect) search.Box {
	x, y := r.Centre()
	return search.Box{X: float32(x), Y: float32(y), Size: float32(r.Side())}
}

// Search says how to look for non-faces.
type Search struct {
	Scenes   int                       // how many to scan, going on from the last search
	Step     int                       // between windows
	PerScene int                       // the most to keep, drawn at random
	Accepts  func(*papernet.View) bool // called from every core; nil accepts all
}

// NonFaces returns equalised windows that the search accepts, away from boxes
// that may be faces.
func (d *Data) NonFaces(ctx context.Context, s Search) ([]papernet.Window, error) {
	scenes := make([]dataset.Image, s.Scenes)
	for i := range scenes {
		scenes[i] = d.scenes[d.nextScene]
		d.nextScene = (d.nextScene + 1) % len(d.scenes)
	}
	return d.cut(ctx, scenes, func(scene dataset.Image, grey *image.Gray, random *rand.Rand) []papernet.Window {
		var kept []papernet.Window
		scanner, seen := papernet.NewScanner(grey.Rect.Dx(), grey.Rect.Dy()), 0
		scanner.Scan(grey, papernet.Whole(grey, smallestFace(grey)+random.IntN(8)), s.Step, func(v *papernet.View) {
			if s.Accepts != nil && !s.Accepts(v) || mayBeFace(scene, scanner.Box(0)) {
				return
			}
			if seen++; seen <= s.PerScene {
				kept = append(kept, papernet.Window{})
				v.Equalised(&kept[seen-1])
			} else if i := random.IntN(seen); i < s.PerScene {
				v.Equalised(&kept[i])
			}
		})
		return kept
	})
}

// smallestFace makes a large photo cost no more to scan than a small one.
func smallestFace(scene *image.Gray) int {
	const affordablePixels = 400 * 300
	return int(papernet.Side * math.Sqrt(max(float64(scene.Rect.Dx()*scene.Rect.Dy())/affordablePixels, 1)))
}

func mayBeFace(scene dataset.Image, window search.Box) bool {
	const overlap = 0.22
	return slices.ContainsFunc(scene.Boxes, func(b dataset.Box) bool {
		return b.Kind == dataset.Ignore && search.Overlap(window, square(b.Rect)) > overlap
	})
}
