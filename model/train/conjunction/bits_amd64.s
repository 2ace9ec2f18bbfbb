//go:build !purego

#include "go_asm.h"
#include "textflag.h"

TEXT ·compareVector(SB), NOSPLIT, $0-40
	MOVQ passed_base+0(FP), DI
	MOVQ passed_len+8(FP), CX
	MOVQ probes+24(FP), DX
	MOVQ stack+32(FP), SI

next:
	MOVL         probe_a(DX), AX
	MOVL         probe_b(DX), BX
	VPBROADCASTD probe_margin(DX), Y1
	VMOVDQU      (SI)(AX*1), Y0
	VPSUBB       (SI)(BX*1), Y0, Y0
	VPCMPGTB     Y1, Y0, Y0
	VPMOVMSKB    Y0, AX
	MOVL         AX, (DI)
	ADDQ         $4, DI
	ADDQ         $probe__size, DX
	DECQ         CX
	JNZ          next
	VZEROUPPER
	RET

TEXT ·countVector(SB), NOSPLIT, $0-40
	MOVQ   a_base+0(FP), SI
	MOVQ   a_len+8(FP), CX
	MOVQ   b+24(FP), DI
	VPXORQ Z0, Z0, Z0

next:
	VMOVDQU64 -64(SI)(CX*8), Z1
	VPANDQ    -64(DI)(CX*8), Z1, Z1
	VPOPCNTQ  Z1, Z1
	VPADDQ    Z1, Z0, Z0
	SUBQ      $8, CX
	JGT       next

	VEXTRACTI64X4 $1, Z0, Y1
	VPADDQ        Y1, Y0, Y0
	VEXTRACTI128  $1, Y0, X1
	VPADDQ        X1, X0, X0
	VPSHUFD       $0x4e, X0, X1
	VPADDQ        X1, X0, X0
	VMOVQ         X0, ret+32(FP)
	VZEROUPPER
	RET
