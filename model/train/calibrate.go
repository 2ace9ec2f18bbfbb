package train

import (
	"context"
	"image"
	"math"
	"slices"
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
func calibrate(ctx context.Context, n *network.Network, set *dataset.Set, progress Progress) (err error) {
	for preset, calibration := range []*network.Calibration{model.Fast: &n.Fast.Calibration, model.Thorough: &n.Thorough.Calibration} {
		*calibration, err = CalibratePreset(ctx, set, model.Preset(preset), func(c network.Calibration) []byte {
			trial := *n
			trial.Fast.Calibration, trial.Thorough.Calibration = c, c
			return trial.Encode()
		}, progress)
		if err != nil {
			return err
		}
	}
	return nil
}

// CalibratePreset gives the scores of any kind of network their meaning under
// one preset. Encode returns the network's file with a given calibration.
func CalibratePreset(ctx context.Context, set *dataset.Set, preset model.Preset, encode func(network.Calibration) []byte, progress Progress) (network.Calibration, error) {
	step, provisional := progress.start("calibrating", 2*len(set.Images)), network.Calibration{Spread: 1000}
	var pixels atomic.Int64
	err := eval.EachImage(ctx, set.Images, func(_ int, picture *image.Gray) error {
		pixels.Add(int64(picture.Rect.Dx() * picture.Rect.Dy()))
		step()
		return nil
	})
	if err != nil {
		return provisional, err
	}
	m, err := model.Parse(encode(provisional))
	if err != nil {
		return provisional, err
	}
	found, err := eval.Detect(ctx, set, m, model.Options{MinFace: model.DefaultMinFace, Preset: preset}, step)
	if err != nil {
		return provisional, err
	}
	var raw []float64
	for _, alarm := range eval.Score(set, dataset.Run{Detections: found}, model.DefaultMinFace).Alarms {
		raw = append(raw, provisional.Raw(alarm.Score))
	}
	return fit(raw, float64(pixels.Load())/pixelsPerAlarm), nil
}

// fit takes the raw scores of false alarms, highest first. Their count grows
// about tenfold with each equal fall in score, which lets a set that is too
// small to show the allowed count stand in for a larger one.
func fit(alarms []float64, allowed float64) network.Calibration {
	few := max(int(math.Round(allowed)), 3)
	many := min(10*few, len(alarms)-1)
	if many <= few {
		// There is no slope to measure, so go on from the highest with a usual one.
		const usual = 250
		return network.Calibration{Middle: float32(slices.Max(append(alarms, 0)) - usual*math.Log10(min(allowed, 1))), Spread: usual}
	}
	decade := max((alarms[few]-alarms[many])/math.Log10(float64(many)/float64(few)), 1)
	middle := (alarms[few-1]+alarms[few])/2 + decade*math.Log10(float64(few)/allowed)
	return network.Calibration{Middle: float32(middle), Spread: float32(decade)}
}
