// Package luma has the two passes over every pixel that raw video needs.
package luma

// Expand stretches video levels, 16 to 235, to 0 to 255 in place.
func Expand(pix []byte) {
	expandGo(pix[expandVector(pix):])
}

// Unpack fills dst with every second byte of src, which must be at least
// 2×len(dst)−1 long.
func Unpack(dst, src []byte) {
	done := unpackVector(dst, src)
	if done < len(dst) {
		unpackGo(dst[done:], src[2*done:])
	}
}

// gain is 255/219 − 1, in 256ths.
const gain = 42

var expanded = func() (table [256]byte) {
	for level := range table {
		above := max(level-16, 0)
		table[level] = byte(min(above+(above*gain+128)>>8, 255))
	}
	return table
}()

func expandGo(pix []byte) {
	for i, level := range pix {
		pix[i] = expanded[level]
	}
}

func unpackGo(dst, src []byte) {
	for i := range dst {
		dst[i] = src[2*i]
	}
}
