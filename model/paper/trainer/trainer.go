// Package trainer trains the two detectors of Yang, Roth and Ahuja as their
// paper describes. docs/papers.md lists what it leaves open.
package trainer

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"snowface/model"
	"snowface/model/dataset"
	"snowface/model/internal/modelfile"
	"snowface/model/internal/network"
	"snowface/model/train"
)

// FullFaces is how many faces a Job uses at full effort, unless it says.
const FullFaces = 20_000

// Job describes one training. The same Job gives the same bytes.
type Job struct {
	Features  string   // primitive or multiscale
	Folders   []string // that each have a labels.tsv
	Calibrate string   // a labelled folder; if empty, some scenes are held back
	Out       string   // the model file
	Seed      uint64
	Faces     int     // the most to use; 0 means FullFaces
	Effort    float64 // up to 1: scales the faces and the search for non-faces
	Progress  train.Progress
}

var kinds = map[string]modelfile.Kind{
	modelfile.Primitive.String():  modelfile.Primitive,
	modelfile.Multiscale.String(): modelfile.Multiscale,
}

// Train writes a quantised model file and, beside it, the float weights.
func Train(ctx context.Context, job Job) error {
	kind, known := kinds[job.Features]
	if !known {
		return fmt.Errorf("unknown features %q: use primitive or multiscale", job.Features)
	}
	images, err := Labels(job.Folders)
	if err != nil {
		return err
	}
	calibration := &dataset.Set{}
	if job.Calibrate == "" {
		images, calibration.Images = train.HoldBack(images)
	} else if calibration, err = dataset.Load(job.Calibrate); err != nil {
		return err
	}
	scaled := func(count int) int { return max(int(job.Effort*float64(count)), 1) }
	data, err := NewData(images, scaled(cmp.Or(job.Faces, FullFaces)), job.Seed)
	if err != nil {
		return err
	}
	if len(calibration.Images) == 0 {
		return errors.New("nothing to calibrate on: add more pictures of the kind empty or ignore, or name a folder for it")
	}
	p := plan{rounds: 12, scenes: scaled(200)}
	m, err := bootstrap(ctx, kind, data, p, job.Progress("bootstrapping "+job.Features, p.rounds))
	if err != nil {
		return err
	}
	m.Network.Calibration, err = train.CalibratePreset(ctx, calibration, model.Fast, func(c network.Calibration) []byte {
		m.Network.Calibration = c
		return m.Network.Encode()
	}, job.Progress)
	if err != nil {
		return err
	}
	return m.save(job.Out)
}
