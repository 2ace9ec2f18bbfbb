// Instructions that Go's assembler lacks, or that macros need by number. Operands
// are register numbers, in Go's order: the destination comes last.

#define OP(code, m, n, d) WORD $((code) | ((m)<<16) | ((n)<<5) | (d))

#define URHADD_B(m, n, d)   OP(0x6e201400, m, n, d)
#define UABD_B(m, n, d)     OP(0x6e207400, m, n, d)
#define UQADD_B(m, n, d)    OP(0x6e200c00, m, n, d)
#define UQSUB_B(m, n, d)    OP(0x6e202c00, m, n, d) // n - m
#define CMGT_B(m, n, d)     OP(0x4e203400, m, n, d) // n > m
#define CMGE_H(m, n, d)     OP(0x4e603c00, m, n, d) // n >= m
#define SUB_B(m, n, d)      OP(0x6e208400, m, n, d) // n - m
#define SRI_B(bits, n, d)   OP(0x6f004400, 16-bits, n, d)
#define ADDHN_H(m, n, d)    OP(0x0e204000, m, n, d)
#define SMIN_H(m, n, d)     OP(0x4e606c00, m, n, d)
#define SQADD_H(m, n, d)    OP(0x4e600c00, m, n, d)
#define SQRDMULH_H(m, n, d) OP(0x6e60b400, m, n, d)
#define SMIN_S(m, n, d)     OP(0x4ea06c00, m, n, d)
#define SMAX_S(m, n, d)     OP(0x4ea06400, m, n, d)
#define MUL_S(m, n, d)      OP(0x4ea09c00, m, n, d)
#define MLA_S(m, n, d)      OP(0x4ea09400, m, n, d)
#define UMULL_B(m, n, d)    OP(0x2e20c000, m, n, d)
#define UMLAL_B(m, n, d)    OP(0x2e208000, m, n, d)
#define UADDLP_B(n, d)      OP(0x6e202800, 0, n, d)
#define UADALP_B(n, d)      OP(0x6e206800, 0, n, d)
#define XTN_H(n, d)         OP(0x0e212800, 0, n, d)

// These widen from, or narrow into, the LOW or the HIGH half of a register.
#define LOW  0
#define HIGH 0x40000000
#define USUBL_B(half, m, n, d)     OP(0x2e202000|half, m, n, d) // n - m
#define SXTL_B(half, n, d)         OP(0x0f08a400|half, 0, n, d)
#define SQXTUN_H(half, n, d)       OP(0x2e212800|half, 0, n, d)
#define RSHRN_H(half, bits, n, d)  OP(0x0f008c00|half, 16-bits, n, d)
#define SHRN_S(half, bits, n, d)   OP(0x0f008400|half, 32-bits, n, d)

// Two bytes at Rn go to one lane of d and d+1. The first form adds Rm to Rn.
#define LD2_STEP(lane, m, n, d) OP(0x0de00000|(lane<<10), m, n, d)
#define LD2_LANE(lane, n, d)    OP(0x0d600000|(lane<<10), 0, n, d)

// Sixteen bytes at Rn + Rm go to d.
#define LDR_Q(m, n, d) OP(0x3ce06800, m, n, d)
