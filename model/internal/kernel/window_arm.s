//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// TEST sets a bit of R8 if the test with offsets a and b passes. R0 points to
// the table's margins.
#define TEST(test, a, b) \
	MOVBU  a<<0(R2), a;        \
	MOVBU  b<<0(R2), b;        \
	MOVBS  (4*test)(R0), R14;  \
	SUB    b, a;               \
	CMP    R14, a;             \
	ORR.GT $(8>>test), R8

#define TABLE \
	MOVM.IA.W (R0), [R1, R4, R5, R6, R7, R9, R11, R12]; \
	MOVW  $(Table_Weights-Table_Margins), R8; \
	TEST(0, R1, R4);           \
	TEST(1, R5, R6);           \
	TEST(2, R7, R9);           \
	TEST(3, R11, R12);         \
	MOVBS R8<<0(R0), R8;       \
	ADD   $(Table__size-Table_Margins), R0; \
	ADD   R8, R3

TEXT ·scoreWindow(SB), NOSPLIT, $8-22
	MOVW stages_base+0(FP), R0
	MOVW stages_len+4(FP), R4
	MOVW window_start+12(FP), R2
	MOVW score+16(FP), R3
	B    next

stage:
	MOVW R4, left-4(SP)
	MOVW R3, earlier-8(SP)
	TABLE
	TABLE
	TABLE
	TABLE

	// A stage's sum wraps in a byte, and the score saturates, as in the vectors.
	MOVW    earlier-8(SP), R1
	SUB     R1, R3
	MOVBS   R3, R3
	ADD     R1, R3
	CMP     $0x8000, R3
	MOVW.GE $0x7fff, R3
	MOVH    (R0), R5
	ADD     $(Stage__size-Stage_Threshold), R0
	MOVW    left-4(SP), R4
	CMP     R5, R3
	BLT     rejected

next:
	SUB.S $1, R4
	BGE   stage
	MOVH  R3, ret+20(FP)
	RET

rejected:
	MOVW $0x8000, R3
	MOVH R3, ret+20(FP)
	RET
