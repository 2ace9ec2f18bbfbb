//go:build (amd64 || arm64 || arm) && !purego

package mjpeg

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

var hasVectors = cpu.X86.HasAVX2 || cpu.ARM.HasNEON || runtime.GOARCH == "arm64"

// dequantizeVectors takes the first count steps, at least one, and clears the
// coefficients that they read.
//
//go:noescape
func dequantizeVectors(inputs, coefficients *[blockSize * lanes]int16, steps *[blockSize]step, count int)

// transformVectors writes side rows of lanes × side pixels. It overwrites inputs.
//
//go:noescape
func transformVectors(pixels *byte, stride int, inputs *[blockSize * lanes]int16, side int)
