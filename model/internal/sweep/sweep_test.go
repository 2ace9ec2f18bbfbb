package sweep

import (
	"image"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"snowface/model/internal/kernel"
	"snowface/model/internal/network"
	"snowface/model/internal/planes"
	"snowface/model/internal/pyramid"
	"snowface/model/internal/search"
)

const veil = 40

func randomSieve(r *rand.Rand) network.Sieve {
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
	return network.Sieve{Stages: cascade, Hasty: make([]int16, len(cascade))}
}

func noise(r *rand.Rand) *pyramid.Pyramid {
	frame := image.NewGray(image.Rect(0, 0, 2*tileColumns+50, 2*tileRows+40))
	for i := range frame.Pix {
		frame.Pix[i] = byte(r.Uint32())
	}
	p := pyramid.New(frame.Rect.Dx(), frame.Rect.Dy())
	p.Build(pyramid.Crop(frame, frame.Rect))
	return p
}

func weight(cascade network.Cascade, stance network.Stance, p *pyramid.Pyramid, box search.Box) float32 {
	var patch kernel.Patch
	p.Sample(&patch, box, network.SweepFace, false)
	return weighPatch(cascade, stance, &patch)
}

func weighPatch(cascade network.Cascade, stance network.Stance, patch *kernel.Patch) float32 {
	kernel.Tone(patch[:], veil, kernel.Block{Width: len(patch), Rows: 1, Stride: len(patch)})
	stack := planes.NewStack(kernel.Lanes)
	stack.Fill(1, func(int) *kernel.Patch { return patch })
	var scores kernel.Scores
	scores.Start(1)
	kernel.Scan(cascade.CompileFor(stance, planes.StackLayout(kernel.Lanes)), stack.Bytes(), &scores)
	return float32(scores[0]) - (kernel.NoThreshold - leastWeight)
}

// Training scores patches in a stack, and detection scores windows in a
// tile. At a whole scale the two must see the same bytes, across
// the seams of tiles too.
func TestEveryWindowScoresAsItsPatchDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	p := noise(r)
	n := &network.Network{Trunk: randomSieve(r), Branches: [network.Poses]network.Sieve{network.Frontal: randomSieve(r)}}
	whole := slices.Concat(n.Trunk.Stages, n.Branches[network.Frontal].Stages)
	sweeper, seen := New(make([]byte, Size())), map[[2]float32]bool{}
	for _, windows := range []image.Rectangle{image.Rect(0, 0, tileColumns, tileRows), image.Rect(tileColumns, 0, tileColumns+25, tileRows), image.Rect(3, tileRows, 40, tileRows+20)} {
		before := len(seen)
		sweeper.Sweep(p, veil, Tile{Scale: 2, Windows: windows}, Passes(n, network.Grid{ColumnStep: 1, RowStep: 1}, 0), func(box search.Box) {
			if seen[[2]float32{box.X, box.Y}] = true; r.IntN(400) > 0 {
				return
			}
			if want := weight(whole, network.Stance{}, p, box); box.Score != want {
				t.Errorf("%+v weighs %v as a patch", box, want)
			}
		})
		if len(seen)-before != windows.Dx()*windows.Dy() {
			t.Errorf("%v: %d windows", windows, len(seen)-before)
		}
	}
}

func TestEachBranchReportsEverySecondColumnAtItsRoll(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	n := &network.Network{Trunk: randomSieve(r), Branches: [...]network.Sieve{{}, randomSieve(r), randomSieve(r)}}
	degrees := map[int]int{}
	New(make([]byte, Size())).Sweep(noise(r), veil, Tile{Scale: 2, Windows: image.Rect(0, 0, 71, 30)}, Passes(n, network.Grid{ColumnStep: 2, RowStep: 3}, 1), func(box search.Box) {
		if degrees[int(math.Round(float64(box.Roll)*180/math.Pi))]++; int(box.X)%4 != 0 || int(box.Y)%6 != 0 {
			t.Errorf("%+v is off the grid", box)
		}
	})
	const windows = 36 * 10
	if want := map[int]int{90: 3 * windows, 57: windows, 123: windows}; !maps.Equal(degrees, want) {
		t.Errorf("windows by roll: %v, want %v", degrees, want)
	}
}

func TestMirroredStanceScoresAsTheMirroredPicture(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	p, cascade := noise(r), randomSieve(r).Stages
	for range 20 {
		box := search.Box{X: float32(40 + 2*r.IntN(100)), Y: float32(40 + 2*r.IntN(100)), Size: 2 * network.SweepFace}
		var patch kernel.Patch
		p.Sample(&patch, box, network.SweepFace, true)
		if got, want := weight(cascade, network.Stance{Mirrored: true}, p, box), weighPatch(cascade, network.Stance{}, &patch); got != want {
			t.Errorf("%+v: %v, want %v", box, got, want)
		}
	}
}

func TestTilesStayWithinTheirBound(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 500 {
		width, height, smallest := 1+r.IntN(3000), 1+r.IntN(3000), 12+r.IntN(60)
		plan := Plan{Smallest: float64(smallest), Overhang: network.MaxOverhang}
		region := search.Region{Rect: image.Rect(r.IntN(2)*r.IntN(width), r.IntN(2)*r.IntN(height), width, height), MinFace: smallest, MaxFace: 9999}
		if got, most := len(plan.Tiles(nil, region)), plan.MaxTiles(width, height); got > most {
			t.Fatalf("%+v, %+v: %d tiles, and at most %d promised", plan, region, got, most)
		}
	}
}
