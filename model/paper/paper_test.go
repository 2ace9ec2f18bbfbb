package paper

import (
	"context"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"snowface/model/dataset"
	"snowface/model/internal/search"
	"snowface/model/snow"
)

func TestROC(t *testing.T) {
	patches := []patch{{label: snow.Face}, {label: snow.Face}, {}, {}, {}, {}}
	r := newROC(patches, []float32{9, 5, 7, 5, 1, 0})
	// Of eight pairs the face wins six and ties one.
	if got := r.area(); got != 6.5/8 {
		t.Errorf("area %v", got)
	}
	if r.at(0) != 0.5 || r.at(0.25) != 0.5 || r.at(0.5) != 1 {
		t.Errorf("curve %v %v %v", r.at(0), r.at(0.25), r.at(0.5))
	}
}

// spotted returns noisy patches, in which faces have a dark square.
func spotted(count int, seed uint64) []patch {
	random, patches := rand.New(rand.NewPCG(seed, 0)), make([]patch, count)
	for i := range patches {
		var pixels [patchPixels]uint8
		label := snow.Target(i % 2)
		for at := range pixels {
			pixels[at] = 100 + uint8(random.IntN(40))
			if x, y := at%patchSide, at/patchSide; label == snow.Face && max(x-9, 9-x, y-5, 5-y) < 4 {
				pixels[at] -= 60
			}
		}
		patches[i] = cut(pixels[:], patchSide, label)
	}
	return patches
}

func TestEveryContenderLearnsAnEasyTask(t *testing.T) {
	training, test := spotted(200, 1), spotted(100, 2)
	for _, c := range contenders {
		const fewTables = 4
		classify, err := c.learn(t.Context(), training, min(c.values[0], fewTables))
		if err != nil {
			t.Fatal(c.name, err)
		}
		if area := newROC(test, classify(test)).area(); area < 0.9 {
			t.Errorf("%s: area %v", c.name, area)
		}
	}
}

func TestChooseTakesTheBestOnTheSplit(t *testing.T) {
	training := spotted(300, 1)
	c := contender{setting: "%v", values: []float64{1, -1, 0}}
	c.learn = func(_ context.Context, fitting []patch, sign float64) (classifier, error) {
		if len(fitting) != 200 {
			t.Errorf("learning from %d patches", len(fitting))
		}
		return each(func(p *patch) float32 { return float32(sign) * float32(p.pixels[5*patchSide+9]) }), nil
	}
	if best, area, err := (Lab{Log: io.Discard}).choose(t.Context(), c, training); best != -1 || area < 0.9 || err != nil {
		t.Errorf("chose %v with area %v, %v", best, area, err)
	}
}

func TestDisplacedCopiesStayCentred(t *testing.T) {
	var pixels [patchPixels]uint8
	for at := range pixels {
		pixels[at] = uint8(15 * math.Hypot(float64(at%patchSide-9), float64(at/patchSide-9)))
	}
	var x, y, weight float64
	for _, p := range withCopies([]patch{cut(pixels[:], patchSide, snow.Face)}, 400, 1) {
		for at, grey := range p.pixels {
			if grey < 60 {
				x, y, weight = x+float64(at%patchSide), y+float64(at/patchSide), weight+1
			}
		}
	}
	if math.Hypot(x/weight-9, y/weight-9) > 0.15 {
		t.Errorf("the middle is at %v, %v", x/weight, y/weight)
	}
}

func TestMergingsRankDifferently(t *testing.T) {
	set := &dataset.Set{Images: []dataset.Image{{Boxes: []dataset.Box{{Rect: dataset.Rect{W: 20, H: 20}}}}}}
	at := func(x, score float32) search.Box { return search.Box{X: x, Y: 10, Size: 20, Score: score} }
	// The face has two good windows; one alarm has a better one, and one has three poor ones.
	windows := accepted{{at(10, 4), at(11, 4), at(100, 5), at(200, 1), at(201, 1), at(202, 1)}}
	want := map[string][2]float64{"No merging": {0, 5}, "Strongest window": {0, 2}, "Count of windows": {0, 2}, "Sum of scores": {1, 2}}
	for _, m := range mergings {
		result := windows.score("", set, m.apply)
		if got := [2]float64{result.Recall(0), float64(len(result.Alarms))}; got != want[m.name] {
			t.Errorf("%s: recall and alarms %v, want %v", m.name, got, want[m.name])
		}
	}
}

func TestFillReplacesOnlyWholeTables(t *testing.T) {
	const page = "before\n<!-- table t -->\nold\n<!-- end -->\nafter"
	var whole Report
	for i, cell := range []string{count(1_002_030), percent(0.942)} {
		var part Report
		part.table("t", 2, "head").add(cell)
		whole.include(&part)
		if _, err := whole.Fill(page); (err != nil) != (i == 0) {
			t.Errorf("with %d of 2 parts: %v", i+1, err)
		}
	}
	want := strings.Replace(page, "old", "| head |\n| --- |\n| 1,002,030 |\n| 94.2% |", 1)
	if got, _ := whole.Fill(page); got != want {
		t.Errorf("got %q", got)
	}
	if _, err := whole.Fill("<!-- table t -->\ntext\n<!-- table u -->\n<!-- end -->"); err == nil {
		t.Error("text after a table with no end was replaced")
	}
}
