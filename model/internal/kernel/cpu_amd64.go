//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

const vectorLanes = 32

var useVector = cpu.X86.HasAVX2
