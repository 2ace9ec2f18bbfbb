//go:build purego || !(amd64 || arm64 || arm)

package kernel

const (
	useVector   = false
	vectorLanes = 0
)

// These are never called: useVector is a constant, and the compiler drops
// the branches that name them.
var (
	blurVector, edgeVector, toneVector func(dst, src *byte, step, width, rows, stride int)

	stretchVector  func(patch *Patch, mean, gain int16)
	splitVector    func(dst, src *byte, width, rows, stride int)
	halveVector    func(dst, src *byte, stride, width int)
	resampleVector func(dst *byte, dstStride, rows int, src *byte, srcStride int, columns *strip, y, stepY, lastY int32)
	warpVector     func(dst *Patch, src *byte, stride int, a *Affine, lastX, lastY int32)
	scanVector     func(stages *Stage, count int, planes *byte, scores *Scores) bool
)
