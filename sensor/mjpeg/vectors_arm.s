//go:build !purego

#include "textflag.h"
#include "go_asm.h"
#include "vectors.h"
#include "vectors_neon.h"

// The assembler knows no NEON, so instructions are encoded here.

// The three register fields of an instruction, for D register n.
#define FIELD_D(n) (((n)&15)<<12 | ((n)>>4)<<22)
#define FIELD_N(n) (((n)&15)<<16 | ((n)>>4)<<7)
#define FIELD_M(n) ((n)&15 | ((n)>>4)<<5)

#define THREE(opcode, to, a, b) WORD $(opcode | FIELD_D(2*to) | FIELD_N(2*a) | FIELD_M(2*b))

#define PLUS(to, a, b) THREE(0xf2100840, to, a, b)  // vadd.i16
#define MINUS(to, a, b) THREE(0xf3100840, to, a, b) // vsub.i16
#define SCALE(to, a, b) THREE(0xf3100b40, to, a, b) // vqrdmulh.s16

#define LOAD_AT(to, r) WORD $(0xf4200a4f | r<<16 | FIELD_D(2*to))      // vld1.16 {to}, [r]
#define STORE_AT(from, r) WORD $(0xf4000a4f | r<<16 | FIELD_D(2*from)) // vst1.16 {from}, [r]
#define LOAD(to, i) ADD $(16*i), R2, R4; LOAD_AT(to, 4)
#define STORE(from, i) ADD $(16*i), R2, R4; STORE_AT(from, 4)

#define FACTOR(to, value) MOVW $value, R4; WORD $(0xeea04b30 | FIELD_N(2*to)) // vdup.16 to, r4

// vqshrun.s16 d, q, #fractionBits
#define NARROW(d, q) WORD $(0xf3800810 | (16-const_fractionBits)<<16 | FIELD_D(d) | FIELD_M(2*q))
#define ZIP(a, b) WORD $(0xf3b20180 | FIELD_D(a) | FIELD_M(b)) // vzip.8 a, b

#define PIXELS1 NARROW(0, 0); WORD $0xf400070f // vst1.8 {d0}, [r0]

#define PIXELS2 NARROW(0, 0); NARROW(1, 1); WORD $0xf4000801 // vst2.8 {d0, d1}, [r0], r1

#define NARROW4 NARROW(0, 0); NARROW(1, 1); NARROW(2, 2); NARROW(3, 3)
#define PIXELS4 NARROW4; WORD $0xf4000001 // vst4.8 {d0-d3}, [r0], r1

#define STORE_FIRST_FOUR WORD $0xf400014f // vst4.16 {d0, d2, d4, d6}, [r0]
#define STORE_LAST_FOUR WORD $0xf404114f  // vst4.16 {d1, d3, d5, d7}, [r4]
#define PIXELS8 \
	NARROW4; NARROW(4, 4); NARROW(5, 5); NARROW(6, 6); NARROW(7, 7); \
	ZIP(0, 1); ZIP(2, 3); ZIP(4, 5); ZIP(6, 7); \
	ADD $32, R0, R4; STORE_FIRST_FOUR; STORE_LAST_FOUR; ADD R1, R0

TEXT ·dequantizeVectors(SB), NOSPLIT, $0-16
	MOVW inputs+0(FP), R0
	MOVW coefficients+4(FP), R1
	MOVW steps+8(FP), R2
	MOVW count+12(FP), R3
	MINUS(4, 4, 4)

step:
	LOAD_AT(0, 1)
	WORD  $0xf422270f // vld1.8 {d2}, [r2]
	MOVW  step_input(R2), R4
	WORD  $0xf4018a4d // vst1.16 {q4}, [r1]!
	WORD  $0xf3900842 // vmul.i16 q0, q0, d2[0], the quantum
	ADD   R4<<4, R0, R4
	ADD   $step__size, R2
	LOAD_AT(3, 4)
	WORD  $0xf3900d4a // vqrdmulh.s16 q0, q0, d2[1], the weight
	SUB.S $1, R3
	PLUS(0, 0, 3)
	STORE_AT(0, 4)
	BNE   step
	RET

TEXT ·transformVectors(SB), NOSPLIT, $0-16
	MOVW pixels+0(FP), R0
	MOVW stride+4(FP), R1
	MOVW inputs+8(FP), R2
	MOVW side+12(FP), R3
	TRANSFORM
