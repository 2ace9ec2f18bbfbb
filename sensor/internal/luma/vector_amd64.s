//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define WORDS(value, reg) \
	MOVL   $((value)*0x10001), AX \
	MOVQ   AX, reg                \
	PSHUFD $0, reg, reg

// func expandBlocks(pix *byte, n int)
TEXT ·expandBlocks(SB), NOSPLIT, $0-16
	MOVQ pix+0(FP), SI
	MOVQ n+8(FP), CX
	WORDS(0x1010, X4)
	WORDS(const_gain, X5)
	WORDS(128, X6)
	WORDS(0x00ff, X7)

loop:
	MOVOU   (SI), X0
	PSUBUSB X4, X0
	MOVO    X0, X1
	MOVO    X0, X2
	PAND    X7, X1   // even pixels
	PSRLW   $8, X2   // odd pixels
	PMULLW  X5, X1
	PMULLW  X5, X2
	PADDW   X6, X1
	PADDW   X6, X2
	PSRLW   $8, X1
	MOVO    X7, X3
	PANDN   X2, X3
	POR     X3, X1
	PADDUSB X1, X0
	MOVOU   X0, (SI)
	ADDQ    $16, SI
	SUBQ    $16, CX
	JNZ     loop
	RET

// func unpackBlocks(dst, src *byte, n int)
TEXT ·unpackBlocks(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	WORDS(0x00ff, X7)

loop:
	MOVOU    (SI), X0
	MOVOU    16(SI), X1
	PAND     X7, X0
	PAND     X7, X1
	PACKUSWB X1, X0
	MOVOU    X0, (DI)
	ADDQ     $32, SI
	ADDQ     $16, DI
	SUBQ     $16, CX
	JNZ      loop
	RET
