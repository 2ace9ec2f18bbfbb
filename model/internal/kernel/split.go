package kernel

// Split moves each row's even bytes to the start of that row in dst, and its odd
// bytes to half a stride further on. The two must not overlap.
func Split(dst, src []byte, b Block) {
	b.check(dst, src, 0)
	_ = dst[(b.Rows-1)*b.Stride+b.Stride/2+b.Width/2-1]
	if useVector {
		splitVector(&dst[0], &src[0], b.Width, b.Rows, b.Stride)
		return
	}
	splitPlain(dst, src, b)
}

func splitPlain(dst, src []byte, b Block) {
	for row := 0; row < b.Rows*b.Stride; row += b.Stride {
		for i := 0; i < b.Width/2; i += 4 {
			even, odd, in := (*[4]byte)(dst[row+i:]), (*[4]byte)(dst[row+b.Stride/2+i:]), (*[8]byte)(src[row+2*i:])
			even[0], even[1], even[2], even[3] = in[0], in[2], in[4], in[6]
			odd[0], odd[1], odd[2], odd[3] = in[1], in[3], in[5], in[7]
		}
	}
}
