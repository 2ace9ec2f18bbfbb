//go:build !purego

#include "textflag.h"

#define LOAD_TWO(a, b) \
	VLD1.P (R5)(R3), [a.B8] \
	VLD1.P (R5)(R3), [b.B8]

#define STORE_TWO(reg) \
	VST1.P reg.D[0], (R0)(R1) \
	VST1.P reg.D[1], (R0)(R1)

// func transposeVector(dst *byte, toStep int, src *byte, fromStep, blocks int)
TEXT ·transposeVector(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD toStep+8(FP), R1
	MOVD src+16(FP), R2
	MOVD fromStep+24(FP), R3
	MOVD blocks+32(FP), R4

loop:
	MOVD  R2, R5
	LOAD_TWO(V0, V1)
	LOAD_TWO(V2, V3)
	LOAD_TWO(V4, V5)
	LOAD_TWO(V6, V7)
	VZIP1 V1.B16, V0.B16, V0.B16
	VZIP1 V3.B16, V2.B16, V1.B16
	VZIP1 V5.B16, V4.B16, V2.B16
	VZIP1 V7.B16, V6.B16, V3.B16
	VZIP1 V1.H8, V0.H8, V4.H8
	VZIP2 V1.H8, V0.H8, V5.H8
	VZIP1 V3.H8, V2.H8, V6.H8
	VZIP2 V3.H8, V2.H8, V7.H8
	VZIP1 V6.S4, V4.S4, V0.S4
	VZIP2 V6.S4, V4.S4, V1.S4
	VZIP1 V7.S4, V5.S4, V2.S4
	VZIP2 V7.S4, V5.S4, V3.S4
	STORE_TWO(V0)
	STORE_TWO(V1)
	STORE_TWO(V2)
	STORE_TWO(V3)
	ADD   $8, R2
	SUBS  $1, R4
	BNE   loop
	RET
