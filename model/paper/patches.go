package paper

import (
	"context"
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
	"snowface/model/snow"
)

// The size of the second paper's patches.
const (
	patchSide   = 19
	patchPixels = patchSide * patchSide
)

// patch is an equalised example from CBCL.
type patch struct {
	pixels [patchPixels]uint8
	label  snow.Target
}

func (l Lab) patches(ctx context.Context, name string) ([]patch, error) {
	set, err := l.bench(name)
	if err != nil {
		return nil, err
	}
	sheets := make([][]patch, len(set.Images))
	err = eval.EachImage(ctx, set.Images, func(i int, sheet *image.Gray) error {
		for _, box := range set.Images[i].Boxes {
			r := image.Rect(0, 0, patchSide, patchSide).Add(image.Pt(int(box.X), int(box.Y)))
			if box.W != patchSide || box.H != patchSide || !r.In(sheet.Rect) {
				return fmt.Errorf("the box at %v is not a patch of 19×19 on the sheet", r.Min)
			}
			p := cut(sheet.Pix[sheet.PixOffset(r.Min.X, r.Min.Y):], sheet.Stride, snow.NonFace)
			if box.Kind == dataset.Face {
				p.label = snow.Face
			}
			sheets[i] = append(sheets[i], p)
		}
		return nil
	})
	return slices.Concat(sheets...), err
}

func cut(pix []uint8, stride int, label snow.Target) patch {
	p := patch{label: label}
	for y := range patchSide {
		copy(p.pixels[y*patchSide:][:patchSide], pix[y*stride:])
	}
	papernet.Equalise(p.pixels[:])
	return p
}

// padded returns the patch in the middle of a square of the given side, with
// its edge pixels repeated.
func (p *patch) padded(into []uint8, side int) {
	before := (side - patchSide) / 2
	for y := range side {
		from, to := p.pixels[min(max(y-before, 0), patchSide-1)*patchSide:][:patchSide], into[y*side:][:side]
		for x := range to {
			to[x] = from[min(max(x-before, 0), patchSide-1)]
		}
	}
}

// displaced returns the patch shifted by up to 1.5 pixels, turned by up to 10°,
// scaled by up to 10% and perhaps mirrored. A non-face is also turned by a
// random number of quarters.
func (p *patch) displaced(random *rand.Rand) patch {
	vary := func(most float32) float32 { return most * (random.Float32() - random.Float32()) }
	box := search.Box{X: patchSide/2.0 + vary(1.5), Y: patchSide/2.0 + vary(1.5), Size: patchSide * (1 + vary(0.1)), Roll: vary(10 * math.Pi / 180)}
	if p.label == snow.NonFace {
		box.Roll += float32(random.IntN(4)) * math.Pi / 2
	}
	// A patch has an odd side, so its middle is half a pixel from the sample's.
	sin, cos := math.Sincos(float64(box.Roll))
	box.X, box.Y = box.X+float32(cos-sin)/2, box.Y+float32(sin+cos)/2
	octaves := pyramid.New(patchSide, patchSide)
	octaves.Build(kernel.Image{Pix: p.pixels[:], Width: patchSide, Height: patchSide, Stride: patchSide})
	var sample kernel.Patch
	octaves.Sample(&sample, box, patchSide, false)
	const corner = (kernel.PatchSide - patchSide) / 2
	moved := cut(sample[corner*kernel.PatchSide+corner:], kernel.PatchSide, p.label)
	if random.IntN(2) == 0 {
		for row := range slices.Chunk(moved.pixels[:], patchSide) {
			slices.Reverse(row)
		}
	}
	return moved
}

// withCopies returns the patches, followed by so many displaced copies of each.
func withCopies(patches []patch, copies int, seed uint64) []patch {
	random, all := rand.New(rand.NewPCG(seed, 0)), slices.Clone(patches)
	for range copies {
		for i := range patches {
			all = append(all, patches[i].displaced(random))
		}
	}
	return all
}

// split holds back every fifth run of 100 patches, since neighbours are often
// the same person. They are too easy to tell good settings apart, so they come
// with displaced copies.
func split(patches []patch) (fitting, validation []patch) {
	for i, p := range patches {
		if i/100%5 == 2 {
			validation = append(validation, p)
		} else {
			fitting = append(fitting, p)
		}
	}
	return fitting, withCopies(validation, 2, seed+1)
}
