//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "neon_arm64.h"

// FILTER runs a body that turns V0 and V1 into the result. R7 and R8 point
// one and two steps further on.
#define FILTER(body) \
	MOVD dst+0(FP), R0;     \
	MOVD src+8(FP), R1;     \
	MOVD step+16(FP), R2;   \
	MOVD width+24(FP), R3;  \
	MOVD rows+32(FP), R4;   \
	MOVD stride+40(FP), R5; \
	SUB  R3, R5;            \
row:                        \
	ADD R2, R1, R7;         \
	ADD R2, R7, R8;         \
	ADD R3, R0, R9;         \
column:                     \
	VLD1.P 32(R1), [V0.B16, V1.B16]; \
	body;                   \
	VST1.P [V0.B16, V1.B16], 32(R0); \
	CMP  R9, R0;            \
	BNE  column;            \
	ADD  R5, R0;            \
	ADD  R5, R1;            \
	SUBS $1, R4;            \
	BNE  row

#define BLUR \
	VLD1.P 32(R8), [V2.B16, V3.B16]; \
	VLD1.P 32(R7), [V4.B16, V5.B16]; \
	URHADD_B(2, 0, 0); URHADD_B(3, 1, 1); \
	URHADD_B(4, 0, 0); URHADD_B(5, 1, 1)

TEXT ·blurVector(SB), NOSPLIT, $0-48
	FILTER(BLUR)
	RET

#define EDGE \
	VLD1.P 32(R8), [V2.B16, V3.B16];    \
	UABD_B(2, 0, 0); UABD_B(3, 1, 1);   \
	UQADD_B(0, 0, 0); UQADD_B(1, 1, 1); \
	VUMIN V16.B16, V0.B16, V0.B16;      \
	VUMIN V16.B16, V1.B16, V1.B16

TEXT ·edgeVector(SB), NOSPLIT, $0-48
	VMOVI $127, V16.B16
	FILTER(EDGE)
	RET

#define CURVE(n, v) \
	URHADD_B(18, n, 5);           \
	UQADD_B(n, n, 2);             \
	UQADD_B(16, n, 3);            \
	URHADD_B(17, n, 4);           \
	URHADD_B(19, 5, 5);           \
	VUMIN V2.B16, V3.B16, V2.B16; \
	VUMIN V4.B16, V5.B16, V4.B16; \
	VUMIN V2.B16, V4.B16, v

#define TONE UQSUB_B(20, 0, 0); UQSUB_B(20, 1, 1); CURVE(0, V0.B16); CURVE(1, V1.B16)

TEXT ·toneVector(SB), NOSPLIT, $0-48
	VMOVI $16, V16.B16
	VMOVI $71, V17.B16
	VMOVI $0, V18.B16
	VMOVI $126, V19.B16
	MOVD  step+16(FP), R0
	VDUP  R0, V20.B16
	FILTER(TONE)
	RET

TEXT ·stretchVector(SB), NOSPLIT, $0-12
	MOVD  patch+0(FP), R0
	MOVH  mean+8(FP), R1
	MOVH  gain+10(FP), R2
	MOVD  $64, R3
	VDUP  R1, V16.B16
	VDUP  R2, V17.H8
	VDUP  R3, V18.H8
	VMOVI $127, V19.B16

pixels:
	VLD1   (R0), [V2.B16]
	USUBL_B(LOW, 16, 2, 0)
	USUBL_B(HIGH, 16, 2, 1)
	VSHL   $6, V0.H8, V0.H8
	VSHL   $6, V1.H8, V1.H8
	SQRDMULH_H(17, 0, 0)
	SQRDMULH_H(17, 1, 1)
	VADD   V18.H8, V0.H8, V0.H8
	VADD   V18.H8, V1.H8, V1.H8
	SQXTUN_H(LOW, 0, 2)
	SQXTUN_H(HIGH, 1, 2)
	VUMIN  V19.B16, V2.B16, V2.B16
	VST1.P [V2.B16], 16(R0)
	SUBS   $1, R3
	BNE    pixels
	RET

TEXT ·splitVector(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD width+16(FP), R3
	MOVD rows+24(FP), R4
	MOVD stride+32(FP), R5
	SUB  R3>>1, R5, R6
	SUB  R3, R5, R7

row:
	ADD R5>>1, R0, R2
	ADD R3, R1, R8

column:
	VLD2.P 32(R1), [V0.B16, V1.B16]
	CMP    R8, R1
	VST1.P [V0.B16], 16(R0)
	VST1.P [V1.B16], 16(R2)
	BNE    column
	ADD    R6, R0
	ADD    R7, R1
	SUBS   $1, R4
	BNE    row
	RET

TEXT ·halveVector(SB), NOSPLIT, $0-32
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD stride+16(FP), R2
	MOVD width+24(FP), R3
	ADD  R1, R2
	B    sixteen

last:
	// The last 16 overlap the ones before.
	SUB $16, R3, R4
	ADD R4, R0
	ADD R4<<1, R1
	ADD R4<<1, R2

sixteen:
	VLD1.P 32(R1), [V0.B16, V1.B16]
	VLD1.P 32(R2), [V2.B16, V3.B16]
	UADDLP_B(0, 0)
	UADDLP_B(1, 1)
	UADALP_B(2, 0)
	UADALP_B(3, 1)
	RSHRN_H(LOW, 2, 0, 0)
	RSHRN_H(HIGH, 2, 1, 0)
	VST1.P [V0.B16], 16(R0)
	SUB    $16, R3
	CMP    $16, R3
	BGE    sixteen
	CMP    $0, R3
	BGT    last
	RET

// BLEND interpolates between the upper pixels in V0 and V1 and the lower ones
// in V2 and V3, with weights V4 and V5 across and V6 and V7 down, into V0.
#define BLEND \
	UMULL_B(4, 0, 0); UMULL_B(4, 2, 2);           \
	UMLAL_B(5, 1, 0); UMLAL_B(5, 3, 2);           \
	RSHRN_H(LOW, 6, 0, 0); RSHRN_H(LOW, 6, 2, 2); \
	UMULL_B(6, 0, 0);                             \
	UMLAL_B(7, 2, 0);                             \
	RSHRN_H(LOW, 6, 0, 0)

TEXT ·resampleVector(SB), NOSPLIT, $0-60
	MOVD   dst+0(FP), R0
	MOVD   dstStride+8(FP), R1
	MOVD   rows+16(FP), R2
	MOVD   src+24(FP), R3
	MOVD   srcStride+32(FP), R4
	MOVD   columns+40(FP), R5
	MOVW   y+48(FP), R6
	MOVW   stepY+52(FP), R7
	MOVW   lastY+56(FP), R8
	VLD2.P 16(R5), [V16.B8, V17.B8]
	VLD2   (R5), [V4.B8, V5.B8]
	VMOVI  $64, V18.B8

row:
	BIC    R6->63, R6, R9
	CMP    R8, R9
	CSEL   GT, R8, R9, R9
	LSR    $12, R9, R10
	UBFX   $6, R9, $6, R9
	MADD   R4, R3, R10, R10
	VDUP   R9, V7.B8
	VLD1   (R10), [V20.B16]
	LDR_Q(4, 10, 21)
	VSUB   V7.B8, V18.B8, V6.B8
	VTBL   V16.B8, [V20.B16], V0.B8
	VTBL   V17.B8, [V20.B16], V1.B8
	VTBL   V16.B8, [V21.B16], V2.B8
	VTBL   V17.B8, [V21.B16], V3.B8
	BLEND
	ADD    R7, R6
	SUBS   $1, R2
	VST1.P [V0.B8], (R0)(R1)
	BNE    row
	RET

// AXIS sets a and b to the positions of eight pixels, step to the distance to
// the next eight, and turn to that from past a row's end to the next row.
#define AXIS(start, right, down, a, an, b, step, turn) \
	MOVW start(R3), R4;   \
	MOVW right(R3), R5;   \
	MOVW down(R3), R6;    \
	VDUP R4, a;           \
	VDUP R5, V1.S4;       \
	MLA_S(0, 1, an);      \
	VSHL $2, V1.S4, b;    \
	VADD a, b, b;         \
	VSHL $3, V1.S4, step; \
	SUB  R5<<5, R6;       \
	VDUP R6, turn

#define FETCH(offsets, lane) \
	LDPW offsets(R7), (R4, R5); \
	ADD  R4.UXTW, R1, R4;       \
	ADD  R5.UXTW, R1, R5;       \
	LD2_STEP(lane, 2, 4, 0); LD2_LANE(lane, 4, 2); \
	LD2_STEP((lane+1), 2, 5, 0); LD2_LANE((lane+1), 5, 2)

TEXT ·warpVector(SB), NOSPLIT, $32-40
	MOVD  dst+0(FP), R0
	MOVD  src+8(FP), R1
	MOVD  stride+16(FP), R2
	MOVD  a+24(FP), R3
	VMOVQ $0x0000000100000000, $0x0000000300000002, V0
	AXIS(Affine_X, Affine_RightX, Affine_DownX, V16.S4, 16, V17.S4, V20.S4, V22.S4)
	AXIS(Affine_Y, Affine_RightY, Affine_DownY, V18.S4, 18, V19.S4, V21.S4, V23.S4)
	MOVW  lastX+32(FP), R4
	MOVW  lastY+36(FP), R5
	VDUP  R4, V24.S4
	VDUP  R5, V25.S4
	VDUP  R2, V26.S4
	VMOVI $0, V27.B16
	VMOVI $63, V28.B8
	VMOVI $64, V29.B8
	MOVD  $offsets-32(SP), R7
	MOVD  $128, R6

pixels:
	SMAX_S(27, 16, 8); SMAX_S(27, 17, 9); SMAX_S(27, 18, 10); SMAX_S(27, 19, 11)
	SMIN_S(24, 8, 8); SMIN_S(24, 9, 9); SMIN_S(25, 10, 10); SMIN_S(25, 11, 11)
	VUSHR $12, V10.S4, V12.S4
	VUSHR $12, V11.S4, V13.S4
	SHRN_S(LOW, 6, 8, 5); SHRN_S(LOW, 6, 10, 7)
	MUL_S(26, 12, 12); MUL_S(26, 13, 13)
	SHRN_S(HIGH, 6, 9, 5); SHRN_S(HIGH, 6, 11, 7)
	VUSRA $12, V8.S4, V12.S4
	VUSRA $12, V9.S4, V13.S4
	XTN_H(5, 5); XTN_H(7, 7)
	VST1  [V12.S4, V13.S4], (R7)
	VAND  V28.B8, V5.B8, V5.B8
	VAND  V28.B8, V7.B8, V7.B8
	VADD  V20.S4, V16.S4, V16.S4
	VADD  V20.S4, V17.S4, V17.S4
	VADD  V21.S4, V18.S4, V18.S4
	VADD  V21.S4, V19.S4, V19.S4
	VSUB  V5.B8, V29.B8, V4.B8
	VSUB  V7.B8, V29.B8, V6.B8
	FETCH(0, 0)
	FETCH(8, 2)
	FETCH(16, 4)
	FETCH(24, 6)
	BLEND
	SUB    $1, R6
	TST    $3, R6
	VST1.P [V0.B8], 8(R0)
	BNE    pixels
	VADD   V22.S4, V16.S4, V16.S4
	VADD   V22.S4, V17.S4, V17.S4
	VADD   V23.S4, V18.S4, V18.S4
	VADD   V23.S4, V19.S4, V19.S4
	CBNZ   R6, pixels
	RET

// The Cortex-A53 runs in order, so a table's offsets are loaded a table early,
// and nothing is used straight after it is made.
#define OFFSETS(table) \
	LDPW (table*Table__size)(R0), (R4, R5);    \
	LDPW (table*Table__size+8)(R0), (R6, R7);  \
	LDPW (table*Table__size+16)(R0), (R8, R9); \
	LDPW (table*Table__size+24)(R0), (R10, R11)

// POINTS loads each test's first point into V(n) to V(n+3), and its second into
// V0 to V3. R12 points at the margins, and moves on by step.
#define POINTS(n, step) \
	LDR_Q(4, 2, n); LDR_Q(5, 2, 0);    \
	LDR_Q(6, 2, n+1); LDR_Q(7, 2, 1);  \
	LDR_Q(8, 2, n+2); LDR_Q(9, 2, 2);  \
	LDR_Q(10, 2, n+3); LDR_Q(11, 2, 3); \
	VLD4R.P (R12)(step), [V4.S4, V5.S4, V6.S4, V7.S4]

#define WEIGHTS(table, f) FMOVQ (table*Table__size+Table_Weights)(R0), f

#define SUBTRACT(n) SUB_B(0, n, n); SUB_B(1, n+1, n+1); SUB_B(2, n+2, n+2); SUB_B(3, n+3, n+3)

#define COMPARE(n) CMGT_B(4, n, n); CMGT_B(5, n+1, n+1); CMGT_B(6, n+2, n+2); CMGT_B(7, n+3, n+3)

#define PAIR(n) SRI_B(1, n+1, n); SRI_B(1, n+3, n+2)

// V8 and V9 hold the scores.
TEXT ·scanVector(SB), NOSPLIT, $0-33
	MOVD stages+0(FP), R0
	MOVD count+8(FP), R1
	MOVD planes+16(FP), R2
	MOVD scores+24(FP), R3
	VLD1 (R3), [V8.H8, V9.H8]
	MOVD $0x8000, R4
	VDUP R4, V10.H8
	ADD  $Table_Margins, R0, R12
	MOVD $Table__size, R13
	MOVD $(Stage_Threshold-3*Table__size-Table_Margins), R14
	MOVD $(Stage__size-Stage_Threshold+Table_Margins), R15

stage:
	OFFSETS(0)
	POINTS(16, R13); OFFSETS(1); WEIGHTS(0, F11); SUBTRACT(16); COMPARE(16)
	POINTS(20, R13); OFFSETS(2); WEIGHTS(1, F12); SUBTRACT(20); PAIR(16); COMPARE(20)
	POINTS(24, R13); OFFSETS(3); WEIGHTS(2, F13); SUBTRACT(24); PAIR(20); COMPARE(24)
	POINTS(28, R14); WEIGHTS(3, F14)
	VLD1R.P (R12)(R15), [V15.H8]
	SUBTRACT(28); PAIR(24); COMPARE(28)
	VSRI  $2, V18.B16, V16.B16
	VSRI  $2, V22.B16, V20.B16
	VSRI  $2, V26.B16, V24.B16
	PAIR(28)
	VUSHR $4, V16.B16, V16.B16
	VUSHR $4, V20.B16, V20.B16
	VUSHR $4, V24.B16, V24.B16
	VSRI  $2, V30.B16, V28.B16
	VTBL  V16.B16, [V11.B16], V0.B16
	VTBL  V20.B16, [V12.B16], V1.B16
	VTBL  V24.B16, [V13.B16], V2.B16
	VUSHR $4, V28.B16, V28.B16
	VADD  V1.B16, V0.B16, V0.B16
	VTBL  V28.B16, [V14.B16], V3.B16
	VADD  V2.B16, V0.B16, V2.B16
	VADD  V3.B16, V2.B16, V2.B16
	SXTL_B(LOW, 2, 0); SXTL_B(HIGH, 2, 1)
	SQADD_H(0, 8, 8); SQADD_H(1, 9, 9)
	CMGE_H(15, 8, 0); CMGE_H(15, 9, 1)
	ADDHN_H(1, 0, 2)

	// A failed lane's ceiling is Rejected; another's is the highest score.
	VEOR  V10.B16, V0.B16, V0.B16
	VEOR  V10.B16, V1.B16, V1.B16
	FMOVD F2, R4
	SMIN_H(0, 8, 8); SMIN_H(1, 9, 9)
	ADD   $Stage__size, R0
	SUBS  $1, R1
	CCMP  NE, R4, $0, $4
	BNE   stage

	VST1 [V8.H8, V9.H8], (R3)
	CMP  $0, R4
	CSET NE, R4
	MOVB R4, ret+32(FP)
	RET
