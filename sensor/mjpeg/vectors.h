// The inverse DCT of transform_plain.go for any instruction set, on a block in
// each lane. The including file defines:
//
//	X_0 to X_7, T_0 to T_4            vector registers for points and temporaries
//	SQRT2, COS, SIN                   those that hold the three factors
//	PLUS, MINUS, SCALE (to, a, b)     arithmetic on 16-bit lanes
//	LOAD (to, i), STORE (from, i)     the i-th vector of inputs
//	PIXELS1, PIXELS2, PIXELS4, PIXELS8
//	                                  write a row of pixels from X_0 onwards, and
//	                                  move to the next row

#define POINTS2 \
	PLUS(T_0, X_1, X_1); PLUS(X_0, X_0, X_1); MINUS(X_1, X_0, T_0)

// The second output goes to second, which may be b.
#define POINTS4(a, b, c, d, second) \
	MINUS(T_3, b, d); PLUS(T_2, b, d); SCALE(T_3, T_3, SQRT2); \
	PLUS(T_0, a, c); MINUS(T_1, a, c); PLUS(d, d, d); \
	PLUS(a, T_0, T_2); MINUS(T_3, T_3, d); MINUS(d, T_0, T_2); \
	PLUS(second, T_1, T_3); MINUS(c, T_1, T_3)

// The even half ends up in X_0, T_4, X_4 and X_6, and the odd in T_0 to T_3.
#define POINTS8 \
	POINTS4(X_0, X_2, X_4, X_6, T_4); \
	PLUS(T_0, X_1, X_7); PLUS(T_1, X_5, X_3); MINUS(X_1, X_1, X_7); MINUS(X_5, X_5, X_3); \
	MINUS(X_3, T_0, T_1); PLUS(T_0, T_0, T_1); \
	SCALE(T_1, X_1, COS); SCALE(X_2, X_5, SIN); SCALE(T_2, X_3, SQRT2); SCALE(T_3, X_5, COS); SCALE(X_7, X_1, SIN); \
	PLUS(T_1, T_1, X_1); PLUS(X_2, X_2, T_0); PLUS(T_2, T_2, X_3); PLUS(T_3, T_3, X_5); \
	MINUS(T_1, T_1, X_2); PLUS(T_3, T_3, X_7); MINUS(X_7, X_0, T_0); MINUS(T_2, T_2, T_1); PLUS(X_0, X_0, T_0); \
	PLUS(X_1, T_4, T_1); MINUS(T_3, T_3, T_2); PLUS(X_2, X_4, T_2); MINUS(X_5, X_4, T_2); \
	PLUS(X_3, X_6, T_3); MINUS(X_4, X_6, T_3); MINUS(X_6, T_4, T_1)

// EACHn loads or stores n points that start at i and lie step apart.
#define EACH2(move, i, step) move(X_0, (i)); move(X_1, (i+step))
#define EACH4(move, i, step) EACH2(move, i, step); move(X_2, (i+2*step)); move(X_3, (i+3*step))
#define EACH8(move, i, step) EACH4(move, i, step); move(X_4, (i+4*step)); move(X_5, (i+5*step)); move(X_6, (i+6*step)); move(X_7, (i+7*step))

#define COLUMN2(x) EACH2(LOAD, x, 2); POINTS2; EACH2(STORE, x, 2)
#define COLUMN4(x) EACH4(LOAD, x, 4); POINTS4(X_0, X_1, X_2, X_3, X_1); EACH4(STORE, x, 4)
#define COLUMN8(x) EACH8(LOAD, x, 8); POINTS8; EACH8(STORE, x, 8)

#define ROW2(y) EACH2(LOAD, 2*y, 1); POINTS2; PIXELS2
#define ROW4(y) EACH4(LOAD, 4*y, 1); POINTS4(X_0, X_1, X_2, X_3, X_1); PIXELS4
#define ROW8(y) EACH8(LOAD, 8*y, 1); POINTS8; PIXELS8

#define TIMES2(line) line(0); line(1)
#define TIMES4(line) TIMES2(line); line(2); line(3)
#define TIMES8(line) TIMES4(line); line(4); line(5); line(6); line(7)

#define TRANSFORM1 LOAD(X_0, 0); PIXELS1
#define TRANSFORM2 TIMES2(COLUMN2); TIMES2(ROW2)
#define TRANSFORM4 TIMES4(COLUMN4); TIMES4(ROW4)
#define TRANSFORM8 TIMES8(COLUMN8); TIMES8(ROW8)
