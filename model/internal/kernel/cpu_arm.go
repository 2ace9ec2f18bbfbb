//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

const vectorLanes = 16

// One ARMv6 binary serves the Pi Zero, which has no NEON, and later boards.
var useVector = cpu.ARM.HasNEON
