//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "neon_arm.h"

#define SPLAT(value, d) MOVW $value, R0; VDUP_8(0, d)

// FILTER runs a body that turns quadwords 0 and 2 into the result. R7 and R8
// point one and two steps further on.
#define FILTER(body) \
	MOVW dst+0(FP), R0;     \
	MOVW src+4(FP), R1;     \
	MOVW step+8(FP), R2;    \
	MOVW width+12(FP), R3;  \
	MOVW rows+16(FP), R4;   \
	MOVW stride+20(FP), R5; \
	SUB  R3, R5;            \
row:                        \
	ADD R2, R1, R7;         \
	ADD R2, R7, R8;         \
	ADD R3, R0, R6;         \
column:                     \
	LOAD32(1, NEXT, 0);     \
	body;                   \
	STORE32(0, 0, NEXT);    \
	CMP   R6, R0;           \
	BNE   column;           \
	ADD   R5, R0;           \
	ADD   R5, R1;           \
	SUB.S $1, R4;           \
	BNE   row

#define BLUR \
	LOAD32(8, NEXT, 4); LOAD32(7, NEXT, 8); \
	VRHADD_U8(4, 0, 0); VRHADD_U8(6, 2, 2); \
	VRHADD_U8(8, 0, 0); VRHADD_U8(10, 2, 2)

TEXT ·blurVector(SB), NOSPLIT, $0-24
	FILTER(BLUR)
	RET

#define EDGE \
	LOAD32(8, NEXT, 4);                   \
	VABD_U8(4, 0, 0); VABD_U8(6, 2, 2);   \
	VQADD_U8(0, 0, 0); VQADD_U8(2, 2, 2); \
	VMIN_U8(16, 0, 0); VMIN_U8(16, 2, 2)

TEXT ·edgeVector(SB), NOSPLIT, $0-24
	SPLAT(127, 16)
	FILTER(EDGE)
	RET

#define CURVE(q) \
	VRHADD_U8(20, q, 10); VQADD_U8(q, q, 4); \
	VQADD_U8(16, q, 6); VRHADD_U8(18, q, 8); \
	VRHADD_U8(22, 10, 10); VMIN_U8(4, 6, 4); \
	VMIN_U8(8, 10, 8); VMIN_U8(4, 8, q)

#define TONE VQSUB_U8(24, 0, 0); VQSUB_U8(24, 2, 2); CURVE(0); CURVE(2)

TEXT ·toneVector(SB), NOSPLIT, $0-24
	SPLAT(16, 16)
	SPLAT(71, 18)
	SPLAT(0, 20)
	SPLAT(126, 22)
	MOVW step+8(FP), R0
	VDUP_8(0, 24)
	FILTER(TONE)
	RET

TEXT ·stretchVector(SB), NOSPLIT, $0-8
	SPLAT(127, 22)
	MOVW patch+0(FP), R0
	MOVH mean+4(FP), R1
	MOVH gain+6(FP), R2
	MOVW $64, R3
	VDUP_8(1, 16)
	VDUP_16(2, 18)
	VDUP_16(3, 20)

pixels:
	LOAD16(0, STAY, 4)
	VSUBL_U8(16, 4, 0); VSUBL_U8(16, 5, 2)
	VSHL_16(6, 0, 0); VSHL_16(6, 2, 2)
	VQRDMULH_S16(18, 0, 0); VQRDMULH_S16(18, 2, 2)
	VADD_16(20, 0, 0); VADD_16(20, 2, 2)
	VQMOVUN_S16(0, 4); VQMOVUN_S16(2, 5)
	VMIN_U8(22, 4, 4)
	STORE16(4, 0, NEXT)
	SUB.S $1, R3
	BNE   pixels
	RET

TEXT ·splitVector(SB), NOSPLIT, $0-20
	MOVW dst+0(FP), R0
	MOVW src+4(FP), R1
	MOVW width+8(FP), R3
	MOVW rows+12(FP), R4
	MOVW stride+16(FP), R5
	SUB  R3>>1, R5, R6
	SUB  R3, R5, R7

row:
	ADD R5>>1, R0, R2
	ADD R3, R1, R8

column:
	LOAD_PAIRS32(1, NEXT, 0)
	CMP   R8, R1
	STORE16(0, 0, NEXT); STORE16(2, 2, NEXT)
	BNE   column
	ADD   R6, R0
	ADD   R7, R1
	SUB.S $1, R4
	BNE   row
	RET

TEXT ·halveVector(SB), NOSPLIT, $0-16
	MOVW dst+0(FP), R0
	MOVW src+4(FP), R1
	MOVW stride+8(FP), R2
	MOVW width+12(FP), R3
	ADD  R1, R2
	B    sixteen

last:
	// The last 16 overlap the ones before.
	SUB $16, R3, R4
	ADD R4, R0
	ADD R4<<1, R1
	ADD R4<<1, R2

sixteen:
	LOAD32(1, NEXT, 0); LOAD32(2, NEXT, 4)
	VPADDL_U8(0, 0); VPADDL_U8(2, 2)
	VPADAL_U8(4, 0); VPADAL_U8(6, 2)
	VRSHRN_16(2, 0, 4); VRSHRN_16(2, 2, 5)
	STORE16(4, 0, NEXT)
	SUB $16, R3
	CMP $16, R3
	BGE sixteen
	CMP $0, R3
	BGT last
	RET

// BLEND interpolates between the upper pixels in D0 and D1 and the lower ones
// in D2 and D3, with the given weights across and down, into D0.
#define BLEND(left, right, upper, lower) \
	VMULL_U8(left, 0, 8); VMULL_U8(left, 2, 10);   \
	VMLAL_U8(right, 1, 8); VMLAL_U8(right, 3, 10); \
	VRSHRN_16(6, 8, 0); VRSHRN_16(6, 10, 2);       \
	VMULL_U8(upper, 0, 8);                         \
	VMLAL_U8(lower, 2, 8);                         \
	VRSHRN_16(6, 8, 0)

TEXT ·resampleVector(SB), NOSPLIT, $0-36
	SPLAT(64, 20)
	MOVW dst+0(FP), R0
	MOVW dstStride+4(FP), R1
	MOVW rows+8(FP), R2
	MOVW src+12(FP), R3
	MOVW srcStride+16(FP), R4
	MOVW columns+20(FP), R5
	MOVW y+24(FP), R6
	MOVW stepY+28(FP), R7
	MOVW lastY+32(FP), R8
	LOAD_PAIRS(5, NEXT, 16)
	LOAD_PAIRS(5, STAY, 18)

row:
	BIC     R6->31, R6, R5
	CMP     R8, R5
	MOVW.GT R8, R5
	MOVW    R5>>12, R12
	MOVW    R5>>6, R5
	AND     $63, R5
	MULA    R4, R12, R3, R12
	VDUP_8(5, 6)
	LOAD16(12, 4, 22); LOAD16(12, STAY, 24)
	VSUB_8(6, 20, 4)
	VTBL(16, 22, 0); VTBL(17, 22, 1); VTBL(16, 24, 2); VTBL(17, 24, 3)
	BLEND(18, 19, 4, 6)
	ADD     R7, R6
	SUB.S   $1, R2
	STORE8(0, 0, 1)
	BNE     row
	RET

DATA counting<>+0(SB)/4, $0
DATA counting<>+4(SB)/4, $1
DATA counting<>+8(SB)/4, $2
DATA counting<>+12(SB)/4, $3
GLOBL counting<>(SB), RODATA|NOPTR, $16

// AXIS sets quadword q to the positions of four pixels, step to the distance
// to the next four, and turn to that from past a row's end to the next row.
#define AXIS(start, right, down, q, step, turn) \
	MOVW start(R3), R4;  \
	MOVW right(R3), R5;  \
	MOVW down(R3), turn; \
	VDUP_32(4, q); VDUP_32(5, 2); \
	VMLA_32(0, 2, q); VSHL_32(2, 2, step); \
	SUB  R5<<5, turn

// FETCH loads the neighbours of four pixels into lanes of D0 to D3, and their
// fractions into the given doublewords.
#define FETCH(lane, across, down) \
	VEOR(12, 12, 12);                          \
	VMAX_S32(12, 16, 8); VMAX_S32(12, 18, 10); \
	VMIN_S32(24, 8, 8); VMIN_S32(26, 10, 10);  \
	VSHRN_32(6, 8, across); VSHRN_32(6, 10, down); \
	VSHR_U32(12, 8, 8); VSHR_U32(12, 10, 10);  \
	VADD_32(30, 8, 8); VMLA_32(28, 10, 8);     \
	VADD_32(20, 16, 16); VADD_32(22, 18, 18);  \
	VMOV(8, 4, 5); VMOV(9, 1, 3);              \
	LOAD_PAIR(lane, 4, 2, 0); LOAD_PAIR(lane, 4, STAY, 2);     \
	LOAD_PAIR(lane+1, 5, 2, 0); LOAD_PAIR(lane+1, 5, STAY, 2); \
	LOAD_PAIR(lane+2, 1, 2, 0); LOAD_PAIR(lane+2, 1, STAY, 2); \
	LOAD_PAIR(lane+3, 3, 2, 0); LOAD_PAIR(lane+3, 3, STAY, 2)

TEXT ·warpVector(SB), NOSPLIT, $0-24
	SPLAT(63, 14)
	MOVW $counting<>(SB), R0
	LOAD16(0, STAY, 0)
	MOVW dst+0(FP), R0
	MOVW src+4(FP), R1
	MOVW stride+8(FP), R2
	MOVW a+12(FP), R3
	AXIS(Affine_X, Affine_RightX, Affine_DownX, 16, 20, R7)
	AXIS(Affine_Y, Affine_RightY, Affine_DownY, 18, 22, R8)
	MOVW lastX+16(FP), R4
	MOVW lastY+20(FP), R5
	VDUP_32(4, 24); VDUP_32(5, 26); VDUP_32(2, 28); VDUP_32(1, 30)
	MOVW $64, R12
	MOVW $128, R6

pixels:
	FETCH(0, 4, 6)
	FETCH(4, 5, 7)
	VMOVN_16(4, 4); VMOVN_16(6, 5)
	VDUP_8(12, 6)
	VAND(14, 4, 4)
	VSUB_8(4, 6, 6)
	BLEND(6, 4, 7, 5)
	SUB $1, R6
	TST $3, R6
	STORE8(0, 0, NEXT)
	BNE pixels
	VDUP_32(7, 8); VDUP_32(8, 10)
	VADD_32(8, 16, 16); VADD_32(10, 18, 18)
	CMP $0, R6
	BNE pixels
	RET

// PAIR loads the points of two tests, and leaves their differences.
#define PAIR(first, second) \
	MOVM.IA.W (R0), [R4, R5, R6, R7]; \
	ADD R2, R4; ADD R2, R5; ADD R2, R6; ADD R2, R7; \
	LOAD16(4, STAY, first); LOAD16(5, STAY, 8);     \
	LOAD16(6, STAY, second); LOAD16(7, STAY, 10);   \
	VSUB_8(8, first, first); VSUB_8(10, second, second)

// TABLE looks up the table at R0 into quadword d, and moves R0 past it.
#define TABLE(d) \
	PAIR(0, 2); PAIR(4, 6);                                 \
	LOAD_WORD_ALL(0, NEXT, 8); LOAD_WORD_ALL(0, NEXT, 10);  \
	LOAD_WORD_ALL(0, NEXT, 12); LOAD_WORD_ALL(0, NEXT, 14); \
	VCGT_S8(8, 0, 0); VCGT_S8(10, 2, 2);                    \
	VCGT_S8(12, 4, 4); VCGT_S8(14, 6, 6);                   \
	VSRI_8(1, 2, 0); VSRI_8(1, 6, 4);                       \
	LOAD16(0, NEXT, 8);                                     \
	VSRI_8(2, 4, 0); VSHR_U8(4, 0, 0);                      \
	VTBL(0, 8, d); VTBL(1, 8, d+1)

// Quadwords 24 and 26 hold the scores.
TEXT ·scanVector(SB), NOSPLIT, $0-17
	MOVW stages+0(FP), R0
	MOVW count+4(FP), R1
	MOVW planes+8(FP), R2
	MOVW scores+12(FP), R3
	LOAD32(3, STAY, 24)
	MOVW $0x7fff, R4
	VDUP_16(4, 28)

stage:
	TABLE(16)
	TABLE(18)
	TABLE(20)
	TABLE(22)
	MOVH (R0), R4
	ADD  $(Stage__size-Stage_Threshold), R0
	VADD_8(18, 16, 16); VADD_8(22, 20, 20)
	VDUP_16(4, 4)
	VADD_8(20, 16, 16)
	VMOVL_S8(16, 0); VMOVL_S8(17, 2)
	VQADD_S16(0, 24, 24); VQADD_S16(2, 26, 26)
	VCGT_S16(24, 4, 0); VCGT_S16(26, 4, 2)
	VAND(0, 2, 4)

	// A failed lane's ceiling is Rejected; another's is the highest score.
	VEOR(28, 0, 0); VEOR(28, 2, 2)
	VMOVN_16(4, 4)
	VMIN_S16(0, 24, 24); VMIN_S16(2, 26, 26)
	VMOV(4, 4, 5)
	AND   R5, R4
	ADD.S $1, R4
	BEQ   done
	SUB.S $1, R1
	BNE   stage
	MOVW  $1, R4

done:
	STORE32(24, 3, STAY)
	MOVB R4, ret+16(FP)
	RET
