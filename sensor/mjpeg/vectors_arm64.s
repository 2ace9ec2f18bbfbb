//go:build !purego

#include "textflag.h"
#include "go_asm.h"
#include "vectors.h"
#include "vectors_neon.h"

// The assembler lacks several of these instructions, so they are encoded here.

#define THREE(opcode, to, a, b) WORD $(opcode | (b)<<16 | (a)<<5 | (to))

#define PLUS(to, a, b) THREE(0x4e608400, to, a, b)  // add to.8h, a.8h, b.8h
#define MINUS(to, a, b) THREE(0x6e608400, to, a, b) // sub
#define TIMES(to, a, b) THREE(0x4e609c00, to, a, b) // mul
#define SCALE(to, a, b) THREE(0x6e60b400, to, a, b) // sqrdmulh

#define LOAD(to, i) WORD $(0x3dc00040 | i<<10 | to)      // ldr q, [x2, #16*i]
#define STORE(from, i) WORD $(0x3d800040 | i<<10 | from) // str q, [x2, #16*i]

#define FACTOR(to, value) MOVD $value, R4; THREE(0x4e020c00, to, 4, 0) // dup to.8h, w4

// sqshrun v.8b, v.8h, #fractionBits
#define NARROW(v) THREE(0x2f008400, v, v, 16-const_fractionBits)
#define NARROW4(v) NARROW(v); NARROW(v+1); NARROW(v+2); NARROW(v+3)

#define PIXELS1 NARROW(0); VST1 [V0.B8], (R0)
#define PIXELS2 NARROW(0); NARROW(1); VST2 [V0.B8, V1.B8], (R0); ADD R1, R0
#define PIXELS4 NARROW4(0); VST4 [V0.B8, V1.B8, V2.B8, V3.B8], (R0); ADD R1, R0

#define PIXELS8 \
	NARROW4(0); NARROW4(4); \
	VZIP1 V1.B16, V0.B16, V0.B16; VZIP1 V3.B16, V2.B16, V1.B16; \
	VZIP1 V5.B16, V4.B16, V2.B16; VZIP1 V7.B16, V6.B16, V3.B16; \
	VST4  [V0.H8, V1.H8, V2.H8, V3.H8], (R0); ADD R1, R0

TEXT ·dequantizeVectors(SB), NOSPLIT, $0-32
	MOVD inputs+0(FP), R0
	MOVD coefficients+8(FP), R1
	MOVD steps+16(FP), R2
	MOVD count+24(FP), R3

step:
	VLD1  (R1), [V0.H8]
	VLD2R (R2), [V1.H8, V2.H8] // quantum and weight
	MOVWU step_input(R2), R4
	STP.P (ZR, ZR), 16(R1)
	TIMES(0, 0, 1)
	ADD   R4<<4, R0, R4
	ADD   $step__size, R2
	VLD1  (R4), [V3.H8]
	SCALE(0, 0, 2)
	SUBS  $1, R3
	PLUS(0, 0, 3)
	VST1  [V0.H8], (R4)
	BNE   step
	RET

TEXT ·transformVectors(SB), NOSPLIT, $0-32
	MOVD pixels+0(FP), R0
	MOVD stride+8(FP), R1
	MOVD inputs+16(FP), R2
	MOVD side+24(FP), R3
	TRANSFORM
