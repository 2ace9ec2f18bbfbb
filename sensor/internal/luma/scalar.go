//go:build !(amd64 || arm64) || purego

package luma

func expandVector([]byte) (done int) { return 0 }

func unpackVector(_, _ []byte) (done int) { return 0 }
