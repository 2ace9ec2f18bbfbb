package mjpeg

// runPlain gives the same pixels as the vector code, a block at a time. Only
// the low 16 bits of a sum count, as in a vector's lane.
func (t *transform) runPlain(pixels []byte, stride int, b *batch, blocks int) {
	side := t.side
	var in [blockSize]int32
	for i := range blocks {
		block, out := b.lane(uint(i)%lanes), pixels[i*side:]
		in[0] = bias
		var used uint32 // the indexes of the inputs that were added to, ORed
		for k := range uint(b.last[uint(i)%lanes])%blockSize + 1 {
			if coefficient := block[k*lanes]; coefficient != 0 {
				s := &t.steps[k]
				in[s.input%blockSize] += scale(int32(coefficient)*int32(s.quantum), int32(s.weight))
				used |= s.input
				block[k*lanes] = 0
			}
		}
		switch {
		case used == 0:
			fill(out, stride, side, pixel(in[0]))
		case side == 2:
			transform2(out, stride, (*[4]int32)(in[:]))
		case side == 4:
			transform4(out, stride, (*[16]int32)(in[:]))
		default:
			transform8(out, stride, &in)
		}
	}
}

// scale multiplies by a fraction of 1<<15 and rounds, like VPMULHRSW and SQRDMULH.
func scale(value, fraction int32) int32 { return (int32(int16(value))*fraction + 1<<14) >> 15 }

func pixel(value int32) byte {
	level := value << 16 >> (16 + fractionBits)
	if uint32(level) > 255 {
		level = ^level >> 31
	}
	return byte(level)
}

func fill(out []byte, stride, side int, level byte) {
	for y := range side {
		row := out[y*stride:][:side]
		for x := range row {
			row[x] = level
		}
	}
}

// Each transformN leaves its inputs zero for the next block.

func transform2(out []byte, stride int, in *[4]int32) {
	a, b, c, d := in[0]+in[2], in[1]+in[3], in[0]-in[2], in[1]-in[3]
	out[0], out[1], out[stride], out[stride+1] = pixel(a+b), pixel(a-b), pixel(c+d), pixel(c-d)
	clear(in[:])
}

func transform4(out []byte, stride int, in *[16]int32) {
	for x := range 4 {
		in[x], in[x+4], in[x+8], in[x+12] = points4(in[x], in[x+4], in[x+8], in[x+12])
	}
	for y := range 4 {
		row := (*[4]byte)(out[y*stride:])
		a, b, c, d := points4(in[4*y], in[4*y+1], in[4*y+2], in[4*y+3])
		row[0], row[1], row[2], row[3] = pixel(a), pixel(b), pixel(c), pixel(d)
	}
	clear(in[:])
}

func transform8(out []byte, stride int, in *[blockSize]int32) {
	var rows [blockSize]int32
	for x := range blockSide {
		c, r := (*[57]int32)(in[x:]), (*[57]int32)(rows[x:])
		if c[8]|c[16]|c[24]|c[32]|c[40]|c[48]|c[56] == 0 {
			r[0], r[8], r[16], r[24], r[32], r[40], r[48], r[56] = c[0], c[0], c[0], c[0], c[0], c[0], c[0], c[0]
			continue
		}
		o0, o1, o2, o3 := oddPoints(c[8], c[24], c[40], c[56])
		e0, e1, e2, e3 := points4(c[0], c[16], c[32], c[48])
		r[0], r[8], r[16], r[24], r[32], r[40], r[48], r[56] = e0+o0, e1+o1, e2+o2, e3+o3, e3-o3, e2-o2, e1-o1, e0-o0
	}
	for y := range blockSide {
		r, row := (*[blockSide]int32)(rows[blockSide*y:]), (*[blockSide]byte)(out[y*stride:])
		o0, o1, o2, o3 := oddPoints(r[1], r[3], r[5], r[7])
		e0, e1, e2, e3 := points4(r[0], r[2], r[4], r[6])
		row[0], row[7] = pixel(e0+o0), pixel(e0-o0)
		row[1], row[6] = pixel(e1+o1), pixel(e1-o1)
		row[2], row[5] = pixel(e2+o2), pixel(e2-o2)
		row[3], row[4] = pixel(e3+o3), pixel(e3-o3)
	}
	clear(in[:])
}

// points4 is the transform of four points, and the even half of that of eight.
func points4(a, b, c, d int32) (_, _, _, _ int32) {
	odd := scale(b-d, sqrt2Less1) - 2*d
	return a + c + b + d, a - c + odd, a - c - odd, a + c - b - d
}

// oddPoints is what the odd inputs add to the first four of eight outputs, and
// take from the last four.
func oddPoints(in1, in3, in5, in7 int32) (o0, o1, o2, o3 int32) {
	outer, inner, between := in1-in7, in5-in3, in1+in7-in5-in3
	o0 = in1 + in7 + in5 + in3
	o1 = outer + scale(outer, twoCosLess1) - scale(inner, twoSinEighth) - o0
	o2 = between + scale(between, sqrt2Less1) - o1
	o3 = inner + scale(inner, twoCosLess1) + scale(outer, twoSinEighth) - o2
	return o0, o1, o2, o3
}
