package train

import (
	"image"
	"math"
	"math/rand/v2"

	"snowface/model/internal/finder"
	"snowface/model/internal/kernel"
	"snowface/model/internal/look"
	"snowface/model/internal/planes"
	"snowface/model/internal/pyramid"
	"snowface/model/internal/search"
	"snowface/model/internal/sweep"
	"snowface/model/train/conjunction"
)

// shotSide is the largest width and height of a staged scene.
const shotSide = 384

// studio stages varied pictures of the data. Each worker has its own.
type studio struct {
	data           *Data
	canvas         []byte
	source, staged *pyramid.Pyramid
	sweeper        sweep.Sweeper
	examiner       look.Examiner
	stack          planes.Stack
	effort         *finder.Effort
	finders        map[int]*finder.Finder // for effort, by smallest face
}

func newStudio(data *Data) *studio {
	const widest = 4 * shotSide
	return &studio{
		data: data, canvas: make([]byte, shotSide*shotSide),
		source: pyramid.New(widest, widest), staged: pyramid.New(shotSide, shotSide),
		sweeper: sweep.New(make([]byte, sweep.Size())), examiner: look.New(make([]byte, look.Size())), stack: planes.NewStack(conjunction.Lanes),
	}
}

func (s *studio) finder(effort *finder.Effort, smallest int) *finder.Finder {
	if s.effort != effort {
		s.effort, s.finders = effort, map[int]*finder.Finder{}
	}
	if s.finders[smallest] == nil {
		s.finders[smallest] = finder.New(effort, search.Limits{MaxWidth: shotSide, MaxHeight: shotSide, MinFace: smallest, Threads: 1})
	}
	return s.finders[smallest]
}

func (s *studio) blank(width, height int) kernel.Image {
	return kernel.Image{Pix: s.canvas, Width: width, Height: height, Stride: width}
}

// crowd stages random faces side by side in s.staged, and returns their boxes.
func (s *studio) crowd(r *rand.Rand, from cast) []search.Box {
	const columns, rows = 8, 4
	sheet := s.blank(columns*tileSide, rows*tileSide)
	boxes := make([]search.Box, columns*rows)
	for i := range boxes {
		left, top := i%columns*tileSide, i/columns*tileSide
		boxes[i] = s.face(r, from, kernel.Image{Pix: sheet.Pix[top*sheet.Stride+left:], Width: tileSide, Height: tileSide, Stride: sheet.Stride})
		boxes[i].X += float32(left)
		boxes[i].Y += float32(top)
	}
	s.staged.Build(sheet)
	return boxes
}

func (s *studio) face(r *rand.Rand, from cast, tile kernel.Image) search.Box {
	f := from.faces[r.IntN(len(from.faces))]
	upright := search.Box{X: tileSide / 2, Y: tileSide / 2, Size: tileFace}
	v := view{upright, tileFace, chance(r, 0.5)}
	if from.oneWay && math.Abs(f.label.Yaw) > 0.03 {
		v.mirrored = f.label.Yaw < 0
	}
	if chance(r, 0.6) {
		// Look-alikes are small, so sharp faces alone would teach sharpness.
		v.side = logBetween(r, 17, 30)
	}
	s.source.Build(f.tile)
	render(tile, s.source, v)
	if chance(r, 0.1) {
		putHeadInFront(r, tile, v.side, s.data.faces[r.IntN(len(s.data.faces))].tile)
	}
	if chance(r, 0.08) {
		darken(r, tile, v.side)
	}
	if chance(r, 0.15) {
		occlude(r, tile, v.side, s.data.scenes[r.IntN(len(s.data.scenes))].picture)
	}
	degrade(r, tile)
	if chance(r, 0.1) {
		crop(r, tile, v.side)
	}
	upright.Roll = radians(f.label.Roll)
	return v.locate(upright, tile)
}

// shot is a staged picture without faces, except in the ignored boxes.
type shot struct {
	picture  kernel.Image
	ignored  []search.Box
	smallest float64 // a good face size from which to search it
}

func (s shot) region() search.Region {
	return search.Region{Rect: image.Rect(0, 0, s.picture.Width, s.picture.Height), MinFace: int(s.smallest), MaxFace: shotSide}
}

func (s shot) mayBeFace(box search.Box) bool {
	for _, ignored := range s.ignored {
		if search.Overlap(box, ignored) > 0.22 {
			return true
		}
	}
	return false
}

// scene stages a random part of a scene, turned, mirrored and degraded.
func (s *studio) scene(r *rand.Rand) shot {
	from := s.data.randomScene(r)
	width, height := from.picture.Width, from.picture.Height
	scale, smallest := 1.0, logBetween(r, 17, 34)
	quarters, tilt := r.IntN(4), 0.0
	if chance(r, 0.5) {
		tilt = 0.3 * r.NormFloat64()
	}
	if chance(r, 0.4) {
		quarters = 0
	}
	if from.lookalikes {
		smallest = logBetween(r, 14, 20)
	} else if largest := min(float64(max(width, height))/shotSide, 4); largest > 1 {
		scale = logBetween(r, 1, largest)
	}
	width, height = min(width, int(shotSide*scale)), min(height, int(shotSide*scale))
	left, top := r.IntN(from.picture.Width-width+1), r.IntN(from.picture.Height-height+1)
	s.source.Build(kernel.Image{Pix: from.picture.Pix[top*from.picture.Stride+left:], Width: width, Height: height, Stride: from.picture.Stride})

	middle := search.Box{X: float32(width) / 2, Y: float32(height) / 2, Size: float32(scale), Roll: float32(float64(quarters)*math.Pi/2 + tilt)}
	if quarters%2 == 1 {
		width, height = height, width
	}
	v := view{middle, 1, chance(r, 0.5)}
	staged := shot{picture: s.blank(int(float64(width)/scale), int(float64(height)/scale)), smallest: smallest}
	render(staged.picture, s.source, v)
	degrade(r, staged.picture)
	for _, box := range from.ignored {
		box.X, box.Y = box.X-float32(left), box.Y-float32(top)
		staged.ignored = append(staged.ignored, v.locate(box, staged.picture))
	}
	return staged
}

// randomScene picks a sheet of look-alikes one time in three.
func (d *Data) randomScene(r *rand.Rand) *backdrop {
	wanted := chance(r, 1.0/3)
	for try := 0; ; try++ {
		if s := &d.scenes[r.IntN(len(d.scenes))]; s.lookalikes == wanted || try == 100 {
			return s
		}
	}
}
