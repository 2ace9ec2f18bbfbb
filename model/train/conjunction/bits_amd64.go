//go:build !purego

package conjunction

import "golang.org/x/sys/cpu"

func compare(passed []uint32, probes []probe, stack []byte) {
	if !cpu.X86.HasAVX2 {
		comparePlain(passed, probes, stack)
		return
	}
	compareVector(passed[:len(probes)], &probes[0], &stack[0])
}

func countBoth(a, b []uint64) int {
	if !cpu.X86.HasAVX512VPOPCNTDQ {
		return countPlain(a, b)
	}
	return countVector(a, &b[:len(a)][0])
}

//go:noescape
func compareVector(passed []uint32, probes *probe, stack *byte)

//go:noescape
func countVector(a []uint64, b *uint64) int
