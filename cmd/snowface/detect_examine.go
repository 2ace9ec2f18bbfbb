package main

import (
	"context"
	"image"
	"io"
	"os"
	"runtime"

	"golang.org/x/sync/semaphore"

	"snowface/internal/imagefile"
	"snowface/model"
)

const (
	// pixelBudget is how many pixels all workers may decode at once, so that
	// a folder of huge images needs no more memory than one of them.
	pixelBudget = 50_000_000
	// keptPixels is the largest image whose memory a worker keeps for the next.
	keptPixels = pixelBudget / 4
	// threadedPixels is the smallest image that repays starting threads.
	threadedPixels = 1_000_000
)

// finding can hold both a report and an error, if only the copy failed.
type finding struct {
	report *faceReport
	err    error
}

// examiner finds the faces in one still after another, reusing its memory.
type examiner struct {
	network *model.Model
	options model.Options
	threads int
	stdin   io.Reader
	pixels  *semaphore.Weighted

	reader   *imagefile.Reader
	detector *model.Detector
}

func (e *examiner) examine(ctx context.Context, s still) finding {
	if s.err != nil {
		return finding{err: s.err}
	}
	pixels, err := e.load(s.path)
	if err != nil {
		return finding{err: err}
	}
	share := min(pixels, pixelBudget)
	if err := e.pixels.Acquire(ctx, share); err != nil {
		return finding{err: err}
	}
	defer e.pixels.Release(share)
	if pixels > keptPixels {
		defer runtime.GC() // or the next image would come on top of this one's garbage
		defer e.release()
	}

	gray, err := e.reader.Gray()
	if err != nil {
		return finding{err: err}
	}
	faces, err := e.find(gray)
	if err != nil {
		return finding{err: err}
	}
	result := finding{report: newFaceReport(s.path, gray.Rect.Size(), faces)}
	if s.copy != "" {
		result.err = writeCopy(s.copy, e.reader, result.report.Faces)
	}
	return result
}

func (e *examiner) load(path string) (pixels int64, err error) {
	if e.reader == nil {
		e.reader = new(imagefile.Reader)
	}
	if path == standardInput {
		return e.reader.Load(e.stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return e.reader.Load(file)
}

func (e *examiner) find(gray *image.Gray) ([]model.Face, error) {
	var fits image.Rectangle
	if e.detector != nil {
		fits = image.Rect(0, 0, e.detector.Options().MaxWidth, e.detector.Options().MaxHeight)
	}
	if !gray.Rect.In(fits) {
		// One detector can serve both upright and sideways photos.
		size := fits.Union(gray.Rect).Size()
		if size.X > 2*keptPixels/size.Y {
			size = gray.Rect.Size()
		}
		options := e.options
		options.MaxWidth, options.MaxHeight = size.X, size.Y
		if size.X*size.Y >= threadedPixels {
			options.Threads = e.threads
		}
		detector, err := model.NewDetector(e.network, options)
		if err != nil {
			return nil, err
		}
		e.closeDetector()
		e.detector = detector
	}
	return e.detector.Detect(gray)
}

func (e *examiner) closeDetector() {
	if e.detector != nil {
		e.detector.Close()
	}
	e.detector = nil
}

func (e *examiner) release() {
	e.closeDetector()
	e.reader = nil
}
