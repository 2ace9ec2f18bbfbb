//go:build !(amd64 || arm64) || purego

package orient

func transposeRun(dst []byte, to, toStep int, src []byte, from, fromStep, blocks int) {
	transposeRunGo(dst, to, toStep, src, from, fromStep, blocks)
}
