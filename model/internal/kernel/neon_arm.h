// Go's assembler has no 32-bit NEON. Operands are register numbers, in Go's
// order: the destination comes last. A quadword is named by its first
// doubleword, so 4 stands for D4 and D5 wherever a quadword is meant.

#define VD(r) ((((r)&15)<<12) | (((r)>>4)<<22))
#define VN(r) ((((r)&15)<<16) | (((r)>>4)<<7))
#define VM(r) (((r)&15) | (((r)>>4)<<5))
#define OP(code, m, n, d) WORD $((code) | VM(m) | VN(n) | VD(d))

#define VRHADD_U8(m, n, d)    OP(0xf3000140, m, n, d)
#define VABD_U8(m, n, d)      OP(0xf3000740, m, n, d)
#define VQADD_U8(m, n, d)     OP(0xf3000050, m, n, d)
#define VQSUB_U8(m, n, d)     OP(0xf3000250, m, n, d) // n - m
#define VMIN_U8(m, n, d)      OP(0xf3000650, m, n, d)
#define VADD_8(m, n, d)       OP(0xf2000840, m, n, d)
#define VADD_16(m, n, d)      OP(0xf2100840, m, n, d)
#define VADD_32(m, n, d)      OP(0xf2200840, m, n, d)
#define VSUB_8(m, n, d)       OP(0xf3000840, m, n, d) // n - m
#define VCGT_S8(m, n, d)      OP(0xf2000340, m, n, d) // n > m
#define VCGT_S16(m, n, d)     OP(0xf2100340, m, n, d)
#define VMIN_S16(m, n, d)     OP(0xf2100650, m, n, d)
#define VQADD_S16(m, n, d)    OP(0xf2100050, m, n, d)
#define VQRDMULH_S16(m, n, d) OP(0xf3100b40, m, n, d)
#define VMIN_S32(m, n, d)     OP(0xf2200650, m, n, d)
#define VMAX_S32(m, n, d)     OP(0xf2200640, m, n, d)
#define VMLA_32(m, n, d)      OP(0xf2200940, m, n, d)
#define VAND(m, n, d)         OP(0xf2000150, m, n, d)
#define VEOR(m, n, d)         OP(0xf3000150, m, n, d)
#define VPADDL_U8(m, d)       OP(0xf3b002c0, m, 0, d)
#define VPADAL_U8(m, d)       OP(0xf3b006c0, m, 0, d)
#define VSHL_16(bits, m, d)   OP(0xf2900550|(bits<<16), m, 0, d)
#define VSHL_32(bits, m, d)   OP(0xf2a00550|(bits<<16), m, 0, d)
#define VSHR_U8(bits, m, d)   OP(0xf3800050|((16-bits)<<16), m, 0, d)
#define VSRI_8(bits, m, d)    OP(0xf3800450|((16-bits)<<16), m, 0, d)
#define VSHR_U32(bits, m, d)  OP(0xf3800050|((64-bits)<<16), m, 0, d)

// From doublewords to a quadword.
#define VMULL_U8(m, n, d) OP(0xf3800c00, m, n, d)
#define VMLAL_U8(m, n, d) OP(0xf3800800, m, n, d)
#define VSUBL_U8(m, n, d) OP(0xf3800200, m, n, d)
#define VMOVL_S8(m, d)    OP(0xf2880a10, m, 0, d)

// From a quadword to a doubleword. VTBL looks doubleword m up in quadword n.
#define VRSHRN_16(bits, m, d) OP(0xf2800850|((16-bits)<<16), m, 0, d)
#define VSHRN_32(bits, m, d)  OP(0xf2800810|((32-bits)<<16), m, 0, d)
#define VMOVN_16(m, d)        OP(0xf3b20200, m, 0, d)
#define VQMOVUN_S16(m, d)     OP(0xf3b20240, m, 0, d)
#define VTBL(m, n, d)         OP(0xf3b00900, m, n, d)

// Between core registers r and s and vector registers.
#define VDUP_8(r, d)  WORD $(0xeee00b10 | (r<<12) | VN(d))
#define VDUP_16(r, d) WORD $(0xeea00b30 | (r<<12) | VN(d))
#define VDUP_32(r, d) WORD $(0xeea00b10 | (r<<12) | VN(d))
#define VMOV(m, r, s) WORD $(0xec500b10 | (s<<16) | (r<<12) | VM(m))

// Memory at core register r, which then stays, moves past the data, or has
// another core register added.
#define STAY 15
#define NEXT 13
#define MEMORY(code, r, then, d) WORD $((code) | (r<<16) | (then) | VD(d))
#define LOAD16(r, then, d)           MEMORY(0xf4200a00, r, then, d)
#define LOAD32(r, then, d)           MEMORY(0xf4200200, r, then, d)
#define LOAD_WORD_ALL(r, then, d)    MEMORY(0xf4a00ca0, r, then, d)
#define LOAD_PAIRS(r, then, d)       MEMORY(0xf4200800, r, then, d)
#define LOAD_PAIRS32(r, then, d)     MEMORY(0xf4200300, r, then, d)
#define LOAD_PAIR(lane, r, then, d)  MEMORY(0xf4a00100|((lane)<<5), r, then, d)
#define STORE8(d, r, then)           MEMORY(0xf4000700, r, then, d)
#define STORE16(d, r, then)          MEMORY(0xf4000a00, r, then, d)
#define STORE32(d, r, then)          MEMORY(0xf4000200, r, then, d)
