//go:build !purego && (amd64 || arm64 || arm)

package kernel

//go:noescape
func blurVector(dst, src *byte, step, width, rows, stride int)

//go:noescape
func edgeVector(dst, src *byte, step, width, rows, stride int)

// toneVector takes the black level as its step, to share the other filters' loop.
//
//go:noescape
func toneVector(dst, src *byte, step, width, rows, stride int)

//go:noescape
func splitVector(dst, src *byte, width, rows, stride int)

// halveVector writes one row of at least 16 pixels.
//
//go:noescape
func halveVector(dst, src *byte, stride, width int)

//go:noescape
func resampleVector(dst *byte, dstStride, rows int, src *byte, srcStride int, columns *strip, y, stepY, lastY int32)

//go:noescape
func warpVector(dst *Patch, src *byte, stride int, a *Affine, lastX, lastY int32)

//go:noescape
func scanVector(stages *Stage, count int, planes *byte, scores *Scores) bool

//go:noescape
func stretchVector(patch *Patch, mean, gain int16)
