// What the two ARM files share. Vector registers go by number, to be put into
// encoded instructions.
#define X_0 0
#define X_1 1
#define X_2 2
#define X_3 3
#define X_4 4
#define X_5 5
#define X_6 6
#define X_7 7
#define T_0 8
#define T_1 9
#define T_2 10
#define T_3 11
#define T_4 12
#define SQRT2 13
#define COS 14
#define SIN 15

// TRANSFORM takes the side of a block in R3, and returns.
#define TRANSFORM \
	FACTOR(SQRT2, const_sqrt2Less1); FACTOR(COS, const_twoCosLess1); FACTOR(SIN, const_twoSinEighth); \
	CMP $4, R3; BGT side8; BEQ side4; CMP $2, R3; BEQ side2; \
	TRANSFORM1; RET; \
side2: \
	TRANSFORM2; RET; \
side4: \
	TRANSFORM4; RET; \
side8: \
	TRANSFORM8; RET
