//go:build !purego

#include "textflag.h"

#define LOAD_TWO(reg) \
	MOVQ      (AX), reg       \
	MOVQ      (AX)(DX*1), X7  \
	LEAQ      (AX)(DX*2), AX  \
	PUNPCKLBW X7, reg

#define ZIP(low, high, a, b, spare) \
	MOVO a, spare \
	low  b, a     \
	high b, spare

#define STORE_TWO(reg) \
	MOVQ   reg, (DI)       \
	MOVHPS reg, (DI)(BX*1) \
	LEAQ   (DI)(BX*2), DI

// func transposeVector(dst *byte, toStep int, src *byte, fromStep, blocks int)
TEXT ·transposeVector(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ toStep+8(FP), BX
	MOVQ src+16(FP), SI
	MOVQ fromStep+24(FP), DX
	MOVQ blocks+32(FP), CX

loop:
	MOVQ SI, AX
	LOAD_TWO(X0)
	LOAD_TWO(X1)
	LOAD_TWO(X2)
	LOAD_TWO(X3)
	ZIP(PUNPCKLWL, PUNPCKHWL, X0, X1, X4)
	ZIP(PUNPCKLWL, PUNPCKHWL, X2, X3, X5)
	ZIP(PUNPCKLLQ, PUNPCKHLQ, X0, X2, X1)
	ZIP(PUNPCKLLQ, PUNPCKHLQ, X4, X5, X3)
	STORE_TWO(X0)
	STORE_TWO(X1)
	STORE_TWO(X4)
	STORE_TWO(X3)
	ADDQ $8, SI
	DECQ CX
	JNZ  loop
	RET
