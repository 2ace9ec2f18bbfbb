package conjunction

import "math/bits"

// Lanes is the number of patches in the stacks that training uses.
const Lanes = 32

// chunk is the number of examples whose bits fill a cache line.
const chunk = 512

// probe is a test laid out for a stack. The assembly relies on this layout.
type probe struct {
	a, b   uint32
	margin [4]uint8
}

// comparePlain sets, for each probe, one bit for every lane that passes it.
func comparePlain(passed []uint32, probes []probe, stack []byte) {
	for i, p := range probes {
		a, b := (*[Lanes]byte)(stack[p.a:]), (*[Lanes]byte)(stack[p.b:])
		var lanes uint32
		for lane := range Lanes {
			lanes |= uint32(int32(p.margin[0])-int32(int8(a[lane]-b[lane]))) >> 31 << lane
		}
		passed[i] = lanes
	}
}

// countPlain counts the bits that are in both sets, which are whole chunks.
func countPlain(a, b []uint64) int {
	count := 0
	for i, word := range a {
		count += bits.OnesCount64(word & b[i])
	}
	return count
}
