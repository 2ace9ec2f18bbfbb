package sweep

import (
	"image"
	"math/rand/v2"
	"testing"

	"snowface/model/internal/kernel"
	"snowface/model/internal/network"
	"snowface/model/internal/planes"
	"snowface/model/internal/pyramid"
	"snowface/model/internal/search"
)

func randomCascade(r *rand.Rand) network.Cascade {
	point := func() network.Point {
		for {
			p := network.Point{Plane: uint8(r.IntN(planes.Count)), X: uint8(r.IntN(kernel.PatchSide)), Y: uint8(r.IntN(kernel.PatchSide))}
			if p.Valid() {
				return p
			}
		}
	}
	cascade := make(network.Cascade, 3)
	for s := range cascade {
		cascade[s].Threshold = kernel.NoThreshold
		for t := range cascade[s].Tables {
			table := &cascade[s].Tables[t]
			for i := range table.Tests {
				table.Tests[i] = network.Test{A: point(), B: point(), Margin: uint8(r.IntN(10))}
			}
			for i := range table.Weights {
				table.Weights[i] = int8(r.IntN(2*kernel.MaxWeight+1) - kernel.MaxWeight)
			}
		}
	}
	return cascade
}

// Training scores patches in a stack, and detection scores windows in a tile.
// At a whole scale the two must see the same bytes, across the seams of tiles too.
func TestEveryWindowScoresAsItsPatchDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	frame := image.NewGray(image.Rect(0, 0, 2*tileColumns+50, 2*tileRows+40))
	for i := range frame.Pix {
		frame.Pix[i] = byte(r.Uint32())
	}
	p := pyramid.New(frame.Rect.Dx(), frame.Rect.Dy())
	p.Build(pyramid.Crop(frame, frame.Rect))
	cascade, stack := randomCascade(r), planes.NewStack(kernel.Lanes)
	stacked := cascade.Compile(planes.StackLayout(kernel.Lanes), 0)

	sweeper, seen := New(make([]byte, Size())), map[[2]float32]bool{}
	for _, windows := range []image.Rectangle{image.Rect(0, 0, tileColumns, tileRows), image.Rect(tileColumns, 0, tileColumns+25, tileRows), image.Rect(3, tileRows, 40, tileRows+20)} {
		before := len(seen)
		sweeper.Sweep(p, Tile{Scale: 2, Windows: windows}, []Pass{{Program: cascade.Compile(Layout, 0), RowStep: 1}}, func(box search.Box) {
			if seen[[2]float32{box.X, box.Y}] = true; r.IntN(400) > 0 {
				return
			}
			var patch kernel.Patch
			p.Sample(&patch, box, network.SweepFace, false)
			kernel.Tone(patch[:], p.Veil(), kernel.Block{Width: len(patch), Rows: 1, Stride: len(patch)})
			stack.Fill(1, func(int) *kernel.Patch { return &patch })
			var scores kernel.Scores
			scores.Start(1)
			if kernel.Scan(stacked, stack.Bytes(), &scores); float32(scores[0]) != box.Score {
				t.Errorf("%+v scores %d as a patch", box, scores[0])
			}
		})
		if len(seen)-before != windows.Dx()*windows.Dy() {
			t.Errorf("%v: %d windows", windows, len(seen)-before)
		}
	}
}

func TestTilesStayWithinTheirBound(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 500 {
		width, height, smallest := 1+r.IntN(3000), 1+r.IntN(3000), 12+r.IntN(60)
		plan := Plan{Smallest: float64(smallest)}
		region := search.Region{Rect: image.Rect(r.IntN(2)*r.IntN(width), r.IntN(2)*r.IntN(height), width, height), MinFace: smallest, MaxFace: 9999}
		if got, most := len(plan.Tiles(nil, region)), plan.MaxTiles(width, height); got > most {
			t.Fatalf("%+v, %+v: %d tiles, and at most %d promised", plan, region, got, most)
		}
	}
}
