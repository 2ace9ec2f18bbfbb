//go:build !purego

#include "textflag.h"
#include "go_asm.h"
#include "vectors.h"

#define X_0 Y0
#define X_1 Y1
#define X_2 Y2
#define X_3 Y3
#define X_4 Y4
#define X_5 Y5
#define X_6 Y6
#define X_7 Y7
#define T_0 Y8
#define T_1 Y9
#define T_2 Y10
#define T_3 Y11
#define T_4 Y12
#define SQRT2 Y13
#define COS Y14
#define SIN Y15

#define PLUS(to, a, b) VPADDW b, a, to
#define MINUS(to, a, b) VPSUBW b, a, to
#define SCALE(to, a, b) VPMULHRSW b, a, to
#define LOAD(to, i) VMOVDQU (32*i)(SI), to
#define STORE(from, i) VMOVDQU from, (32*i)(SI)
#define FACTOR(to, value) MOVL $value, AX; VMOVD AX, X0; VPBROADCASTW X0, to

// NARROW leaves the pixels of a, then those of b, in each half of a.
#define NARROW(a, b) \
	VPSRAW $const_fractionBits, a, a; VPSRAW $const_fractionBits, b, b; VPACKUSWB b, a, a

// QUADS interleaves four columns: blocks 0-3 and 8-11 in a, the others in b.
#define QUADS(a, b, c, d) \
	NARROW(a, c); NARROW(b, d); \
	VPUNPCKLBW b, a, c; VPUNPCKHBW b, a, d; VPUNPCKLWD d, c, a; VPUNPCKHWD d, c, b

// HALVES writes the two halves of a vector, which belong eight blocks apart.
#define HALVES(from, at, side) \
	VEXTRACTI128 $0, from, at(DI); VEXTRACTI128 $1, from, (at+8*side)(DI)

#define PIXELS1 \
	VPSRAW $const_fractionBits, Y0, Y0; VEXTRACTI128 $1, Y0, X1; VPACKUSWB X1, X0, X0; VMOVDQU X0, (DI)

#define PIXELS2 \
	NARROW(Y0, Y1); VPSRLDQ $8, Y0, Y1; VPUNPCKLBW Y1, Y0, Y0; VMOVDQU Y0, (DI); ADDQ DX, DI

#define PIXELS4 \
	QUADS(Y0, Y1, Y2, Y3); HALVES(Y0, 0, 4); HALVES(Y1, 16, 4); ADDQ DX, DI

#define PIXELS8 \
	QUADS(Y0, Y1, Y2, Y3); QUADS(Y4, Y5, Y6, Y7); \
	VPUNPCKLDQ Y4, Y0, Y2; VPUNPCKHDQ Y4, Y0, Y3; VPUNPCKLDQ Y5, Y1, Y6; VPUNPCKHDQ Y5, Y1, Y7; \
	HALVES(Y2, 0, 8); HALVES(Y3, 16, 8); HALVES(Y6, 32, 8); HALVES(Y7, 48, 8); ADDQ DX, DI

TEXT ·dequantizeVectors(SB), NOSPLIT, $0-32
	MOVQ  inputs+0(FP), DI
	MOVQ  coefficients+8(FP), SI
	MOVQ  steps+16(FP), BX
	MOVQ  count+24(FP), CX
	VPXOR Y3, Y3, Y3

step:
	VPBROADCASTW step_quantum(BX), Y0
	VPBROADCASTW step_weight(BX), Y1
	MOVL         step_input(BX), AX
	SHLL         $5, AX
	VPMULLW      (SI), Y0, Y0
	VMOVDQU      Y3, (SI)
	VPMULHRSW    Y1, Y0, Y0
	VPADDW       (DI)(AX*1), Y0, Y0
	VMOVDQU      Y0, (DI)(AX*1)
	ADDQ         $32, SI
	ADDQ         $step__size, BX
	DECQ         CX
	JNZ          step
	VZEROUPPER
	RET

TEXT ·transformVectors(SB), NOSPLIT, $0-32
	MOVQ pixels+0(FP), DI
	MOVQ stride+8(FP), DX
	MOVQ inputs+16(FP), SI
	MOVQ side+24(FP), CX
	FACTOR(SQRT2, const_sqrt2Less1)
	FACTOR(COS, const_twoCosLess1)
	FACTOR(SIN, const_twoSinEighth)
	CMPQ CX, $4
	JGT  side8
	JEQ  side4
	CMPQ CX, $2
	JEQ  side2
	TRANSFORM1
	JMP  done

side2:
	TRANSFORM2
	JMP done

side4:
	TRANSFORM4
	JMP done

side8:
	TRANSFORM8

done:
	VZEROUPPER
	RET
