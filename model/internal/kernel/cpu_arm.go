//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

const vectorLanes = 16

// One ARMv6 binary serves the Pi Zero, which has no NEON, and later boards.
var useVector = cpu.ARM.HasNEON

// scoreWindow is scoreWindowPlain in ARMv6 assembly, at under half the
// instructions that the compiler gives it.
//
//go:noescape
func scoreWindow(stages []Stage, window place, score int32) int16
