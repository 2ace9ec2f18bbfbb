package eval

import (
	"context"
	"fmt"
	"image"
	"runtime"

	"golang.org/x/sync/errgroup"

	"snowface/internal/imagefile"
	"snowface/model"
	"snowface/model/dataset"
)

// EachImage reads the images on every core and hands each to visit, with its
// index. It stops at the first error.
func EachImage(ctx context.Context, images []dataset.Image, visit func(int, *image.Gray) error) error {
	group, stopped := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < len(images) && stopped.Err() == nil; i++ {
		group.Go(func() error {
			grey, err := imagefile.ReadGray(images[i].Path)
			if err != nil {
				return err
			}
			if err := visit(i, grey); err != nil {
				return fmt.Errorf("%s: %w", images[i].Path, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// Detect runs a model on every image of a set, whatever frame size the options
// name. It calls done, from several goroutines, after each image.
func Detect(ctx context.Context, set *dataset.Set, m *model.Model, options model.Options, done func()) ([][]dataset.Detection, error) {
	detections := make([][]dataset.Detection, len(set.Images))
	err := EachImage(ctx, set.Images, func(i int, grey *image.Gray) error {
		fitted := options
		fitted.MaxWidth, fitted.MaxHeight = grey.Rect.Dx(), grey.Rect.Dy()
		detector, err := model.NewDetector(m, fitted)
		if err != nil {
			return err
		}
		defer detector.Close()
		faces, err := detector.Detect(grey)
		for _, face := range faces {
			detections[i] = append(detections[i], dataset.Detection{
				Rect: dataset.Rect{X: face.X, Y: face.Y, W: face.W, H: face.H}, Score: face.Score,
			})
		}
		done()
		return err
	})
	return detections, err
}
