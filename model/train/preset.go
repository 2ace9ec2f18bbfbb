package train

import (
	"context"
	"errors"
	"image"
	"sync/atomic"

	"snowface/model"
	"snowface/model/dataset"
	"snowface/model/eval"
	"snowface/model/internal/network"
)

// HoldBack sets aside, for calibration, every eighth picture without faces.
func HoldBack(images []dataset.Image) (kept, held []dataset.Image) { return holdBack(images) }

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
	return withError(fit(raw, float64(pixels.Load())/pixelsPerAlarm))
}

// withError passes on the results of fit, whether or not an error is among them.
func withError(c network.Calibration, errs ...error) (network.Calibration, error) {
	return c, errors.Join(errs...)
}
