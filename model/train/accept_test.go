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

	t.Log("all frontal faces")
	lowestQuarters(t, portraits)
	t.Log("portraits")
	portraits = slices.DeleteFunc(portraits, func(p portrait) bool { return !p.posed })
	for name, recalls := range lowestQuarters(t, portraits) {
		if min(recalls[0], recalls[1]) < 0.96 || math.Abs(recalls[0]-recalls[1]) > 0.03 {
			t.Errorf("%s: the lowest quarter has %.3f and the rest %.3f; want 0.96 or more, within 0.03", name, recalls[0], recalls[1])
		}
	}
}

// lowestQuarters returns, by measure, the recall of the lowest quarter and of
// the rest. It logs that of every quarter.
func lowestQuarters(t *testing.T, portraits []portrait) map[string][2]float64 {
	t.Helper()
	recalls, count := map[string][2]float64{}, len(portraits)
	for name, key := range map[string]func(portrait) float64{
		"brightness": func(p portrait) float64 { return p.brightness },
		"contrast":   func(p portrait) float64 { return p.contrast },
	} {
		slices.SortFunc(portraits, func(a, b portrait) int { return cmp.Compare(key(a), key(b)) })
		for quarter := range 4 {
			group := portraits[quarter*count/4 : (quarter+1)*count/4]
			t.Logf("%s, quarter %d: %.3f of %d", name, quarter+1, recall(group), len(group))
		}
		recalls[name] = [2]float64{recall(portraits[:count/4]), recall(portraits[count/4:])}
	}
	return recalls
}

func recall(group []portrait) float64 {
	missed := slices.DeleteFunc(slices.Clone(group), func(p portrait) bool { return p.found })
	return 1 - float64(len(missed))/float64(len(group))
}
