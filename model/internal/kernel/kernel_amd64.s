//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define SPLAT(value, x, y) \
	MOVL $value, AX; \
	VMOVD AX, x;     \
	VPBROADCASTD x, y

// FILTER runs a body that turns the 32 bytes at SI, R9 and R10 (one and two
// steps on), each indexed by AX, into Y0.
#define FILTER(body) \
	MOVQ dst+0(FP), DI;      \
	MOVQ src+8(FP), SI;      \
	MOVQ step+16(FP), R8;    \
	MOVQ width+24(FP), BX;   \
	MOVQ rows+32(FP), CX;    \
	MOVQ stride+40(FP), DX;  \
row:                         \
	LEAQ (SI)(R8*1), R9;     \
	LEAQ (SI)(R8*2), R10;    \
	XORL AX, AX;             \
column:                      \
	VMOVDQU (SI)(AX*1), Y0;  \
	body;                    \
	VMOVDQU Y0, (DI)(AX*1);  \
	ADDQ $32, AX;            \
	CMPQ AX, BX;             \
	JLT  column;             \
	ADDQ DX, SI;             \
	ADDQ DX, DI;             \
	DECQ CX;                 \
	JNZ  row;                \
	VZEROUPPER

#define BLUR \
	VPAVGB (R10)(AX*1), Y0, Y0; \
	VPAVGB (R9)(AX*1), Y0, Y0

TEXT ·blurVector(SB), NOSPLIT, $0-48
	FILTER(BLUR)
	RET

#define EDGE \
	VMOVDQU  (R10)(AX*1), Y1; \
	VPSUBUSB Y0, Y1, Y2;      \
	VPSUBUSB Y1, Y0, Y0;      \
	VPOR     Y2, Y0, Y0;      \
	VPADDUSB Y0, Y0, Y0;      \
	VPMINUB  Y8, Y0, Y0

TEXT ·edgeVector(SB), NOSPLIT, $0-48
	SPLAT(0x7f7f7f7f, X8, Y8)
	FILTER(EDGE)
	RET

#define TONE \
	VPSUBUSB Y12, Y0, Y0; \
	VPADDUSB Y0, Y0, Y1;  \
	VPADDUSB Y8, Y0, Y2;  \
	VPAVGB   Y9, Y0, Y3;  \
	VPAVGB   Y10, Y0, Y0; \
	VPAVGB   Y11, Y0, Y0; \
	VPMINUB  Y2, Y1, Y1;  \
	VPMINUB  Y3, Y0, Y0;  \
	VPMINUB  Y1, Y0, Y0

TEXT ·toneVector(SB), NOSPLIT, $0-48
	SPLAT(0x10101010, X8, Y8)
	SPLAT(0x47474747, X9, Y9)
	VPXOR Y10, Y10, Y10
	SPLAT(0x7e7e7e7e, X11, Y11)
	MOVQ step+16(FP), AX
	VMOVD AX, X12
	VPBROADCASTB X12, Y12
	FILTER(TONE)
	RET

#define STRETCH(y) \
	VPSUBW    Y8, y, y; \
	VPSLLW    $6, y, y; \
	VPMULHRSW Y9, y, y; \
	VPADDW    Y10, y, y

TEXT ·stretchVector(SB), NOSPLIT, $0-12
	MOVQ         patch+0(FP), DI
	MOVW         mean+8(FP), BX
	MOVW         gain+10(FP), CX
	VMOVD        BX, X8
	VMOVD        CX, X9
	VPBROADCASTW X8, Y8
	VPBROADCASTW X9, Y9
	SPLAT(0x00400040, X10, Y10)
	SPLAT(0x7f7f7f7f, X11, Y11)
	VPXOR        Y12, Y12, Y12
	MOVL         $(1024-32), AX

pixels:
	VMOVDQU    (DI)(AX*1), Y0
	VPUNPCKHBW Y12, Y0, Y1
	VPUNPCKLBW Y12, Y0, Y0
	STRETCH(Y0)
	STRETCH(Y1)
	VPACKUSWB  Y1, Y0, Y0
	VPMINUB    Y11, Y0, Y0
	VMOVDQU    Y0, (DI)(AX*1)
	SUBQ       $32, AX
	JGE        pixels
	VZEROUPPER
	RET

DATA evensThenOdds<>+0(SB)/8, $0x0e0c0a0806040200
DATA evensThenOdds<>+8(SB)/8, $0x0f0d0b0907050301
GLOBL evensThenOdds<>(SB), RODATA|NOPTR, $16

TEXT ·splitVector(SB), NOSPLIT, $0-40
	MOVQ           dst+0(FP), DI
	MOVQ           src+8(FP), SI
	MOVQ           width+16(FP), BX
	MOVQ           rows+24(FP), CX
	MOVQ           stride+32(FP), DX
	VBROADCASTI128 evensThenOdds<>(SB), Y8
	SHRQ           $1, BX
	MOVQ           DX, R8
	SHRQ           $1, R8
	ADDQ           DI, R8

row:
	XORL AX, AX

column:
	VMOVDQU      (SI)(AX*2), Y0
	VPSHUFB      Y8, Y0, Y0
	VPERMQ       $0xd8, Y0, Y0
	VMOVDQU      X0, (DI)(AX*1)
	VEXTRACTI128 $1, Y0, (R8)(AX*1)
	ADDQ         $16, AX
	CMPQ         AX, BX
	JLT          column
	ADDQ         DX, SI
	ADDQ         DX, DI
	ADDQ         DX, R8
	DECQ         CX
	JNZ          row
	VZEROUPPER
	RET

TEXT ·halveVector(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ stride+16(FP), DX
	MOVQ width+24(FP), BX
	ADDQ SI, DX
	SUBQ $16, BX
	SPLAT(0x01010101, X8, Y8)
	SPLAT(0x20002000, X9, Y9) // multiplying by this rounds off two bits
	MOVQ $-16, AX

column:
	ADDQ         $16, AX
	CMPQ         AX, BX
	CMOVQGT      BX, AX     // the last 16 overlap the ones before
	VMOVDQU      (SI)(AX*2), Y0
	VMOVDQU      (DX)(AX*2), Y1
	VPMADDUBSW   Y8, Y0, Y0
	VPMADDUBSW   Y8, Y1, Y1
	VPADDW       Y1, Y0, Y0
	VPMULHRSW    Y9, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPACKUSWB    X1, X0, X0
	VMOVDQU      X0, (DI)(AX*1)
	JLT          column
	VZEROUPPER
	RET

TEXT ·resampleVector(SB), NOSPLIT, $0-60
	MOVQ    dst+0(FP), DI
	MOVQ    rows+16(FP), CX
	MOVQ    src+24(FP), SI
	MOVQ    srcStride+32(FP), DX
	MOVQ    columns+40(FP), AX
	MOVL    y+48(FP), R8
	MOVL    lastY+56(FP), R9
	VMOVDQU strip_pixels(AX), X8
	VMOVDQU strip_weights(AX), X9
	SPLAT(0x02000200, X10, X10)   // multiplying by this rounds off six bits
	XORL    R10, R10

row:
	MOVL    R8, AX
	TESTL   AX, AX
	CMOVLLT R10, AX
	CMPL    AX, R9
	CMOVLGT R9, AX
	MOVL    AX, BX
	SHRL    $12, AX
	IMULQ   DX, AX
	ADDQ    SI, AX
	ANDL    $0xfc0, BX
	SHLL    $3, BX         // the lower row's weight, as a fraction of 1<<15

	VMOVD        BX, X2
	VPBROADCASTW X2, X2
	VMOVDQU      (AX), X0
	VMOVDQU      (AX)(DX*1), X1
	VPSHUFB      X8, X0, X0
	VPSHUFB      X8, X1, X1
	VPMADDUBSW   X9, X0, X0
	VPMADDUBSW   X9, X1, X1
	VPMULHRSW    X10, X0, X0
	VPMULHRSW    X10, X1, X1
	VPSUBW       X0, X1, X1
	VPMULHRSW    X2, X1, X1
	VPADDW       X1, X0, X0
	VPACKUSWB    X0, X0, X0
	VMOVQ        X0, (DI)

	ADDQ dstStride+8(FP), DI
	ADDL stepY+52(FP), R8
	DECQ CX
	JNZ  row
	RET

DATA counting<>+0(SB)/8, $0x0706050403020100
GLOBL counting<>(SB), RODATA|NOPTR, $8

// Y12 and Y13 hold the positions of eight pixels.
TEXT ·warpVector(SB), NOSPLIT, $64-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ stride+16(FP), DX
	MOVQ a+24(FP), BX

	VMOVD        DX, X8
	VPBROADCASTD X8, Y8
	MOVL         lastX+32(FP), AX
	VMOVD        AX, X9
	VPBROADCASTD X9, Y9
	MOVL         lastY+36(FP), AX
	VMOVD        AX, X10
	VPBROADCASTD X10, Y10
	SPLAT(0x00000fc0, X11, Y11)
	SPLAT(0x02000200, X7, Y7)
	SPLAT(0x00400040, X6, Y6)

	// The lower row is read from two bytes earlier, to stay inside the image.
	LEAQ -2(SI)(DX*1), R8

	VPMOVZXBD    counting<>(SB), Y0
	VPBROADCASTD Affine_RightX(BX), Y14
	VPBROADCASTD Affine_RightY(BX), Y15
	VPMULLD      Y14, Y0, Y12
	VPMULLD      Y15, Y0, Y13
	VPBROADCASTD Affine_X(BX), Y0
	VPBROADCASTD Affine_Y(BX), Y1
	VPADDD       Y0, Y12, Y12
	VPADDD       Y1, Y13, Y13

	// From past the end of one row to the start of the next.
	VPBROADCASTD Affine_DownX(BX), Y0
	VPBROADCASTD Affine_DownY(BX), Y1
	VPSLLD       $5, Y14, Y2
	VPSLLD       $5, Y15, Y3
	VPSUBD       Y2, Y0, Y0
	VPSUBD       Y3, Y1, Y1
	VMOVDQU      Y0, 0(SP)
	VMOVDQU      Y1, 32(SP)
	VPSLLD       $3, Y14, Y14
	VPSLLD       $3, Y15, Y15
	XORL         CX, CX

pixels:
	VPXOR   Y4, Y4, Y4
	VPMAXSD Y4, Y12, Y0
	VPMAXSD Y4, Y13, Y1
	VPMINSD Y9, Y0, Y0
	VPMINSD Y10, Y1, Y1
	VPSRLD  $12, Y0, Y2
	VPSRLD  $12, Y1, Y3
	VPMULLD Y8, Y3, Y3
	VPADDD  Y3, Y2, Y2

	VPCMPEQD   Y5, Y5, Y5
	VPGATHERDD Y5, (SI)(Y2*1), Y4
	VPXOR      Y3, Y3, Y3
	VPCMPEQD   Y5, Y5, Y5
	VPGATHERDD Y5, (R8)(Y2*1), Y3
	VPBLENDW   $0xaa, Y3, Y4, Y4  // the upper pair, then the lower pair

	// Twice the byte pair (64-w, w), which is 64 + 255w.
	VPAND      Y11, Y0, Y0
	VPSLLD     $10, Y0, Y2
	VPSRLD     $6, Y0, Y0
	VPOR       Y2, Y0, Y0
	VPSLLW     $8, Y0, Y2
	VPSUBW     Y0, Y2, Y2
	VPADDW     Y6, Y2, Y2
	VPMADDUBSW Y2, Y4, Y4
	VPMULHRSW  Y7, Y4, Y4

	VPAND     Y11, Y1, Y1
	VPSLLD    $3, Y1, Y1
	VPSRLD    $16, Y4, Y2
	VPSUBW    Y4, Y2, Y2
	VPMULHRSW Y1, Y2, Y2
	VPADDW    Y2, Y4, Y4
	VPSLLD    $16, Y4, Y4
	VPSRLD    $16, Y4, Y4

	VEXTRACTI128 $1, Y4, X2
	VPACKUSDW    X2, X4, X4
	VPACKUSWB    X4, X4, X4
	VMOVQ        X4, (DI)(CX*1)

	VPADDD Y14, Y12, Y12
	VPADDD Y15, Y13, Y13
	ADDL   $8, CX
	TESTL  $31, CX
	JNZ    pixels
	VPADDD 0(SP), Y12, Y12
	VPADDD 32(SP), Y13, Y13
	CMPL   CX, $1024
	JLT    pixels
	VZEROUPPER
	RET

// TEST leaves -1 in each lane that passes. Y5 holds the table's margins.
#define TEST(table, test, result) \
	MOVL     (table*Table__size+test*8)(DI), AX;   \
	MOVL     (table*Table__size+test*8+4)(DI), BX; \
	VMOVDQU  (SI)(AX*1), result;                   \
	VPSUBB   (SI)(BX*1), result, result;           \
	VPSHUFD  $(test*0x55), Y5, Y4;                 \
	VPCMPGTB Y4, result, result

// TABLE adds the table's weights to Y7.
#define TABLE(table) \
	VBROADCASTI128 (table*Table__size+Table_Margins)(DI), Y5; \
	VBROADCASTI128 (table*Table__size+Table_Weights)(DI), Y6; \
	TEST(table, 0, Y0); \
	TEST(table, 1, Y1); \
	TEST(table, 2, Y2); \
	TEST(table, 3, Y3); \
	VPADDB  Y0, Y0, Y0; \
	VPADDB  Y1, Y0, Y0; \
	VPADDB  Y0, Y0, Y0; \
	VPADDB  Y2, Y0, Y0; \
	VPADDB  Y0, Y0, Y0; \
	VPADDB  Y3, Y0, Y0; \
	VPABSB  Y0, Y0;     \
	VPSHUFB Y0, Y6, Y0; \
	VPADDB  Y0, Y7, Y7

// Y8 and Y9 hold the scores.
TEXT ·scanVector(SB), NOSPLIT, $0-33
	MOVQ    stages+0(FP), DI
	MOVQ    count+8(FP), CX
	MOVQ    planes+16(FP), SI
	MOVQ    scores+24(FP), DX
	VMOVDQU (DX), Y8
	VMOVDQU 32(DX), Y9
	SPLAT(0x7fff7fff, X10, Y10)

stage:
	VPXOR Y7, Y7, Y7
	TABLE(0)
	TABLE(1)
	TABLE(2)
	TABLE(3)

	VEXTRACTI128 $1, Y7, X1
	VPMOVSXBW    X7, Y0
	VPMOVSXBW    X1, Y1
	VPADDSW      Y0, Y8, Y8
	VPADDSW      Y1, Y9, Y9
	VPBROADCASTW Stage_Threshold(DI), Y2
	VPCMPGTW     Y8, Y2, Y0
	VPCMPGTW     Y9, Y2, Y1
	VPAND        Y0, Y1, Y2
	VPMOVMSKB    Y2, AX

	// A failed lane's ceiling is Rejected; another's is the highest score.
	VPXOR   Y10, Y0, Y0
	VPXOR   Y10, Y1, Y1
	VPMINSW Y0, Y8, Y8
	VPMINSW Y1, Y9, Y9

	INCL AX
	JZ   done
	ADDQ $Stage__size, DI
	DECQ CX
	JNZ  stage

done:
	VMOVDQU Y8, (DX)
	VMOVDQU Y9, 32(DX)
	TESTL   AX, AX
	SETNE   ret+32(FP)
	VZEROUPPER
	RET
