//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

const vectorLanes = 16

var useVector = cpu.ARM64.HasASIMD
