//go:build !(amd64 || arm64 || arm) || purego

package mjpeg

var hasVectors = false

func dequantizeVectors(_, _ *[blockSize * lanes]int16, _ *[blockSize]step, _ int) {}

func transformVectors(*byte, int, *[blockSize * lanes]int16, int) {}
