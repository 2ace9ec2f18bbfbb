//go:build (amd64 || arm64) && !purego

package luma

// SSE2 and NEON are part of both architectures, so nothing is chosen at run time.

const lanes = 16

func expandVector(pix []byte) (done int) {
	done = len(pix) &^ (lanes - 1)
	if done > 0 {
		expandBlocks(&pix[0], done)
	}
	return done
}

func unpackVector(dst, src []byte) (done int) {
	done = min(len(dst), len(src)/2) &^ (lanes - 1)
	if done > 0 {
		unpackBlocks(&dst[0], &src[0], done)
	}
	return done
}

//go:noescape
func expandBlocks(pix *byte, n int)

//go:noescape
func unpackBlocks(dst, src *byte, n int)
