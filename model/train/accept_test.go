//go:build accept

package train

import (
	"cmp"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"snowface/model"
	"snowface/model/internal/pyramid"
	"snowface/model/internal/search"
)

// portraitSources are the collections of portraits. The others are scenes and
// sports, where faces are often covered.
var portraitSources = []string{"fairface", "mtfl", "genki", "celebahq", "humanfaces", "allage", "cfp", "celebrities", "helen"}

type portrait struct {
	brightness, contrast float64
	posed, found         bool
}

// The data has no labels for skin tone, so the darkest and the flattest of the
// held-out portraits stand in for the faces that are most at risk.
func TestAcceptDarkAndFlatPortraitsAreFound(t *testing.T) {
	if os.Getenv("DATA") == "" {
		t.Fatal("set DATA to the data folder")
	}
	folder := filepath.Join(os.Getenv("DATA"), "train")
	data, err := Load([]string{filepath.Join(folder, "faces"), filepath.Join(folder, "scenes")}, "", nil)
	if err != nil {
		t.Fatal(err)
	}
	m, err := model.Default()
	if err != nil {
		t.Fatal(err)
	}
	const side = 2 * tileSide
	d, err := model.NewDetector(m, model.DefaultOptions(side, side))
	if err != nil {
		t.Fatal(err)
	}
	var portraits []portrait
	octaves, enlarged := pyramid.New(tileSide, tileSide), newPicture(image.Pt(side, side))
	for _, f := range data.validation {
		if math.Abs(f.label.Yaw) > 0.08 || f.label.Pixels < 64 || f.label.Source == "masks" {
			continue
		}
		octaves.Build(f.tile)
		render(enlarged, octaves, view{box: search.Box{X: tileSide / 2, Y: tileSide / 2, Size: tileFace}, side: 2 * tileFace})
		faces, err := d.Detect(&image.Gray{Pix: enlarged.Pix, Stride: side, Rect: image.Rect(0, 0, side, side)})
		if err != nil {
			t.Fatal(err)
		}
		p := portrait{posed: slices.Contains(portraitSources, f.label.Source)}
		p.brightness, p.contrast = tone(f.tile)
		p.found = slices.ContainsFunc(faces, func(f model.Face) bool {
			box := search.Box{X: float32(f.X + f.W/2), Y: float32(f.Y + f.H/2), Size: float32(f.W)}
			return search.Overlap(box, search.Box{X: side / 2, Y: side / 2, Size: 2 * tileFace}) >= 0.35
		})
		portraits = append(portraits, p)
	}

	t.Logf("all %d frontal faces, lowest quarter first: %.3f", len(portraits), quarters(portraits))
	portraits = slices.DeleteFunc(portraits, func(p portrait) bool { return !p.posed })
	t.Logf("%d portraits: %.3f", len(portraits), quarters(portraits))
	for _, measure := range quarters(portraits) {
		if least := slices.Min(measure); least < 0.96 || max(slices.Max(measure)-measure[0], measure[0]-least) > 0.03 {
			t.Errorf("%.3f: want 0.96 or more in every quarter, and the lowest within 0.03 of each other one", measure)
		}
	}
}

// quarters returns the recall in each quarter by brightness, and by contrast.
func quarters(portraits []portrait) (recalls [2][]float64) {
	for i, key := range []func(portrait) float64{
		func(p portrait) float64 { return p.brightness },
		func(p portrait) float64 { return p.contrast },
	} {
		slices.SortFunc(portraits, func(a, b portrait) int { return cmp.Compare(key(a), key(b)) })
		for quarter := range 4 {
			recalls[i] = append(recalls[i], recall(portraits[quarter*len(portraits)/4:(quarter+1)*len(portraits)/4]))
		}
	}
	return recalls
}

func recall(group []portrait) float64 {
	missed := slices.DeleteFunc(slices.Clone(group), func(p portrait) bool { return p.found })
	return 1 - float64(len(missed))/float64(len(group))
}
