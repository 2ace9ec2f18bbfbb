//go:build purego || !amd64

package conjunction

func compare(passed []uint32, probes []probe, stack []byte) { comparePlain(passed, probes, stack) }

func countBoth(a, b []uint64) int { return countPlain(a, b) }
