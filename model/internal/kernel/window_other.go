//go:build purego || !arm

package kernel

var scoreWindow = scoreWindowPlain
