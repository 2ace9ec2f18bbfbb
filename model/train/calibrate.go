package train

import (
	"context"
	"errors"
	"image"
	"math"
	"sync/atomic"

	"snowface/model"
	"snowface/model/dataset"
	"snowface/model/eval"
	"snowface/model/internal/network"
)

// pixelsPerAlarm is how much picture gives one false alarm at a score of 0.5
// and the default smallest face. It makes 20 on the first five folds of FDDB.
const pixelsPerAlarm = 10_700_000

// calibrate sets each preset's scores so that 0.5 gives the rate of false
// alarms above, and 0.25 ten times as many.
func calibrate(ctx context.Context, n *network.Network, set *dataset.Set, progress Progress) error {
	step := progress.start("calibrating", 3*len(set.Images))
	var pixels atomic.Int64
	err := eval.EachImage(ctx, set.Images, func(_ int, picture *image.Gray) error {
		pixels.Add(int64(picture.Rect.Dx() * picture.Rect.Dy()))
		step()
		return nil
	})
	if err != nil {
		return err
	}
	provisional := network.Calibration{Spread: 1000}
	n.Fast, n.Thorough = provisional, provisional
	m, err := model.Parse(n.Encode())
	if err != nil {
		return err
	}
	for preset, calibration := range []*network.Calibration{model.Fast: &n.Fast, model.Thorough: &n.Thorough} {
		found, err := eval.Detect(ctx, set, m, model.Options{MinFace: model.DefaultMinFace, Preset: model.Preset(preset)}, step)
		if err != nil {
			return err
		}
		var raw []float64
		for _, alarm := range eval.Score(set, dataset.Run{Detections: found}, model.DefaultMinFace).Alarms {
			raw = append(raw, provisional.Raw(alarm.Score))
		}
		if *calibration, err = fit(raw, float64(pixels.Load())/pixelsPerAlarm); err != nil {
			return err
		}
	}
	return nil
}

// fit takes the raw scores of false alarms, highest first. Their count grows
// about tenfold with each equal fall in score, which lets a set that is too
// small to show the allowed count stand in for a larger one.
func fit(alarms []float64, allowed float64) (network.Calibration, error) {
	few := max(int(math.Round(allowed)), 3)
	many := min(10*few, len(alarms)-1)
	if many <= few {
		return network.Calibration{}, errors.New("too few false alarms to calibrate on: use more pictures for it")
	}
	decade := max((alarms[few]-alarms[many])/math.Log10(float64(many)/float64(few)), 1)
	middle := (alarms[few-1]+alarms[few])/2 + decade*math.Log10(float64(few)/allowed)
	return network.Calibration{Middle: float32(middle), Spread: float32(decade)}, nil
}
