//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func expandBlocks(pix *byte, n int)
TEXT ·expandBlocks(SB), NOSPLIT, $0-16
	MOVD  pix+0(FP), R0
	MOVD  n+8(FP), R1
	VMOVI $16, V4.B16
	VMOVI $const_gain, V5.B16

loop:
	VLD1   (R0), [V0.B16]
	WORD   $0x6e242c00      // uqsub  v0.16b, v0.16b, v4.16b
	WORD   $0x2e25c001      // umull  v1.8h, v0.8b, v5.8b
	WORD   $0x6e25c002      // umull2 v2.8h, v0.16b, v5.16b
	WORD   $0x0f088c23      // rshrn  v3.8b, v1.8h, #8
	WORD   $0x4f088c43      // rshrn2 v3.16b, v2.8h, #8
	WORD   $0x6e230c00      // uqadd  v0.16b, v0.16b, v3.16b
	VST1.P [V0.B16], 16(R0)
	SUBS   $16, R1
	BNE    loop
	RET

// func unpackBlocks(dst, src *byte, n int)
TEXT ·unpackBlocks(SB), NOSPLIT, $0-24
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD n+16(FP), R2

loop:
	VLD2.P 32(R1), [V0.B16, V1.B16]
	VST1.P [V0.B16], 16(R0)
	SUBS   $16, R2
	BNE    loop
	RET
