//go:build (amd64 || arm64) && !purego

package orient

// transposeRun is transposeRunGo in SSE2 or NEON.
func transposeRun(dst []byte, to, toStep int, src []byte, from, fromStep, blocks int) {
	// The assembly checks no bounds, so check the run's corners.
	lastTo, lastFrom := to+(8*blocks-1)*toStep, from+7*fromStep
	_, _ = dst[min(to, lastTo)], dst[max(to, lastTo)+7]
	_, _ = src[min(from, lastFrom)], src[max(from, lastFrom)+8*blocks-1]
	transposeVector(&dst[to], toStep, &src[from], fromStep, blocks)
}

//go:noescape
func transposeVector(dst *byte, toStep int, src *byte, fromStep, blocks int)
