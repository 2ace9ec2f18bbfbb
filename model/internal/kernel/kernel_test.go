package kernel

import (
	"bytes"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"testing"

	"golang.org/x/sys/cpu"
	"golang.org/x/sys/unix"
)

const rounds = 300

// fenced returns random bytes that touch an unreadable page at one end, so
// that a kernel which strays past that end crashes.
func fenced(t *testing.T, r *rand.Rand, size int) []byte {
	t.Helper()
	page := os.Getpagesize()
	inner := (size + page - 1) / page * page
	all, err := unix.Mmap(-1, 0, inner+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(all) })
	if err := unix.Mprotect(all[page:page+inner], unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	start := page + r.IntN(2)*(inner-size)
	data := all[start : start+size : start+size]
	for i := range data {
		data[i] = byte(r.Uint32())
	}
	return data
}

func fencedImage(t *testing.T, r *rand.Rand, width, height int) Image {
	t.Helper()
	m := Image{Width: width, Height: height, Stride: width + r.IntN(2)*r.IntN(40)}
	m.Pix = fenced(t, r, m.size())
	return m
}

func levels(data []byte) []byte {
	for i := range data {
		data[i] &= MaxLevel
	}
	return data
}

func clone(m Image) Image {
	m.Pix = slices.Clone(m.Pix)
	return m
}

func eachSeed(t *testing.T, equal func(r *rand.Rand) bool) {
	t.Helper()
	for seed := range uint64(rounds) {
		if !equal(rand.New(rand.NewPCG(seed, 1))) {
			t.Fatalf("seed %d: the kernel differs from its plain twin (%d lanes)", seed, Lanes)
		}
	}
}

func TestFiltersEqualTheirTwins(t *testing.T) {
	type filter func(dst, src []byte, step int, b Block)
	for name, pair := range map[string][2]filter{
		"blur": {Blur, blurPlain},
		"edge": {Edge, edgePlain},
		"tone": {
			func(dst, _ []byte, black int, b Block) { Tone(dst, byte(black), b) },
			func(dst, _ []byte, black int, b Block) { tonePlain(dst, byte(black), b) },
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachSeed(t, func(r *rand.Rand) bool {
				got := fencedImage(t, r, BlockAlign*(1+r.IntN(5)), 1+r.IntN(6))
				want, step := clone(got), r.IntN(200)
				src := levels(fenced(t, r, got.size()+2*step))
				block := Block{got.Width, got.Height, got.Stride}
				pair[0](got.Pix, src, step, block)
				pair[1](want.Pix, src, step, block)
				return bytes.Equal(got.Pix, want.Pix)
			})
		})
	}
}

func TestFiltersOnEveryPairOfLevels(t *testing.T) {
	const width = MaxLevel + 1
	src, blurred, edges := make([]byte, 3*width), make([]byte, width), make([]byte, width)
	for a := range width {
		for b := range width {
			src[b], src[width+b], src[2*width+b] = byte(a), byte(b/2), byte(b)
		}
		Blur(blurred, src, width, Block{width, 1, width})
		Edge(edges, src, width, Block{width, 1, width})
		for b := range width {
			if int(blurred[b]) != ((a+b+1)/2+b/2+1)/2 || int(edges[b]) != min(2*max(a-b, b-a), MaxLevel) {
				t.Fatalf("levels %d and %d: blur %d, edge %d", a, b, blurred[b], edges[b])
			}
		}
	}
}

// Without this, a build that lost its assembly would compare each twin with itself.
func TestVectorKernelsRunWhereTheCPUHasThem(t *testing.T) {
	if want := vectorLanes > 0 && (cpu.X86.HasAVX2 || cpu.ARM.HasNEON || runtime.GOARCH == "arm64"); useVector != want {
		t.Errorf("vector kernels in use: %v, want %v", useVector, want)
	}
	t.Logf("%d lanes", Lanes)
}

func TestSplitEqualsItsTwin(t *testing.T) {
	eachSeed(t, func(r *rand.Rand) bool {
		src := fencedImage(t, r, BlockAlign*(1+r.IntN(5)), 1+r.IntN(6))
		got, block := fenced(t, r, src.size()+src.Stride/2-src.Width/2), Block{src.Width, src.Height, src.Stride}
		want := slices.Clone(got)
		Split(got, src.Pix, block)
		splitPlain(want, src.Pix, block)
		return bytes.Equal(got, want) && got[3] == src.Pix[6] && got[src.Stride/2+3] == src.Pix[7]
	})
}

func TestHalveEqualsItsTwin(t *testing.T) {
	eachSeed(t, func(r *rand.Rand) bool {
		src := fencedImage(t, r, 2+r.IntN(200), 2+r.IntN(9))
		got := fencedImage(t, r, src.Width/2, src.Height/2)
		want := clone(got)
		Halve(got, src)
		halvePlain(want, src)
		return bytes.Equal(got.Pix, want.Pix)
	})
}

func position(r *rand.Rand, side int) int32 {
	return r.Int32N(int32(side+20)<<PositionBits) - 15<<PositionBits
}

func TestResampleEqualsItsTwin(t *testing.T) {
	eachSeed(t, func(r *rand.Rand) bool {
		src := fencedImage(t, r, 2+r.IntN(60), 2+r.IntN(60))
		got := fencedImage(t, r, StripWidth, 1+r.IntN(50))
		want := clone(got)
		step := min(r.Int32N(3<<PositionBits), 2<<PositionBits-1)
		x, y := Axis{position(r, src.Width), step}, Axis{position(r, src.Height), step}
		Resample(got, src, x, y)
		var warped Patch
		warpPlain(&warped, src, Affine{X: x.Start, Y: y.Start, RightX: step, DownY: step})
		var s strip
		src.Pix = src.Pix[s.plan(x, src.Width):]
		resamplePlain(want, src, &s, y)
		return bytes.Equal(got.Pix, want.Pix) && bytes.Equal(got.Row(0), warped[:StripWidth])
	})
}

func TestWarpEqualsItsTwin(t *testing.T) {
	eachSeed(t, func(r *rand.Rand) bool {
		src := fencedImage(t, r, 2+r.IntN(80), 2+r.IntN(80))
		step := func() int32 { return r.Int32N(4<<PositionBits) - 2<<PositionBits }
		a := Affine{position(r, src.Width), position(r, src.Height), step(), step(), step(), step()}
		got, want := (*Patch)(fenced(t, r, len(Patch{}))), new(Patch)
		Warp(got, src, a)
		warpPlain(want, src, a)
		return *got == *want
	})
}

func TestWarpInterpolatesAndRepeatsEdges(t *testing.T) {
	src := Image{Pix: []byte{0, 64, 128, 192}, Width: 2, Height: 2, Stride: 2}
	const half = 1 << (PositionBits - 1)
	var got Patch
	Warp(&got, src, Affine{X: -half, RightX: half, DownY: half})
	if first, second := got[:3], got[PatchSide:][:3]; !bytes.Equal(first, []byte{0, 0, 32}) || !bytes.Equal(second, []byte{64, 64, 96}) {
		t.Errorf("rows start %v and %v", first, second)
	}
}

func randomStages(r *rand.Rand, count, reach int, start int16) []Stage {
	stages := make([]Stage, count)
	for i := range stages {
		stages[i].Threshold = int16(max(int(start)-r.IntN(150), NoThreshold))
		for t := range stages[i].Tables {
			table := &stages[i].Tables[t]
			for test := range table.Offsets {
				margin := int8(r.IntN(128) - 64)
				table.Offsets[test] = [2]uint32{r.Uint32N(uint32(reach + 1)), r.Uint32N(uint32(reach + 1))}
				table.Margins[test] = [4]int8{margin, margin, margin, margin}
			}
			for w := range table.Weights {
				table.Weights[w] = int8(r.IntN(2*MaxWeight+1) - MaxWeight)
			}
		}
	}
	return stages
}

func TestScanEqualsItsTwin(t *testing.T) {
	outcomes := map[bool]int{}
	eachSeed(t, func(r *rand.Rand) bool {
		start := []int16{0, 32760, NoThreshold}[r.IntN(3)]
		program := NewProgram(randomStages(r, 1+r.IntN(40), r.IntN(300), start))
		planes := levels(fenced(t, r, program.reach+Lanes))
		var got Scores
		count := r.IntN(Lanes + 1)
		got.Start(count)
		for lane := range count {
			got[lane] = start
		}
		want := got
		alive := Scan(program, planes, &got)
		outcomes[alive]++
		return alive == scanSingly(program.stages, planes, want[:Lanes], scoreWindowPlain) && got == want
	})
	if min(outcomes[true], outcomes[false]) < rounds/10 {
		t.Errorf("too few blocks of one outcome to prove much: %v", outcomes)
	}
}

func TestScanSumsWeightsAndRejects(t *testing.T) {
	stage := Stage{Threshold: 5}
	stage.Tables[0].Offsets[0] = [2]uint32{1, 0}
	stage.Tables[0].Margins[0] = [4]int8{2, 2, 2, 2}
	stage.Tables[0].Weights[8] = 4 // only the first test passes
	stage.Tables[3].Weights[0] = 1
	planes := append([]byte{0, 3, 5}, make([]byte, MaxLanes)...)
	var scores Scores
	scores.Start(2)
	if !Scan(NewProgram([]Stage{stage}), planes, &scores) || scores[0] != 5 || scores[1] != Rejected {
		t.Errorf("scores %v, want 5 and then Rejected", scores[:2])
	}
}

func BenchmarkWarp(b *testing.B) {
	src := Image{Pix: make([]byte, 100*100), Width: 100, Height: 100, Stride: 100}
	var dst Patch
	for b.Loop() {
		Warp(&dst, src, Affine{20 << PositionBits, 20 << PositionBits, 6000, 500, -500, 6000})
	}
}

func BenchmarkScanThousandTables(b *testing.B) {
	const reach = 20_000
	program := NewProgram(randomStages(rand.New(rand.NewPCG(1, 1)), 250, reach, NoThreshold))
	planes := make([]byte, reach+MaxLanes)
	var scores Scores
	for b.Loop() {
		scores.Start(Lanes)
		Scan(program, planes, &scores)
	}
}

func TestStretchEqualsItsTwin(t *testing.T) {
	eachSeed(t, func(r *rand.Rand) bool {
		got := (*Patch)(fenced(t, r, len(Patch{})))
		want, mean, gain := *got, int16(r.IntN(256)), int16(r.IntN(8<<GainBits))
		Stretch(got, mean, gain)
		stretchPlain(&want, mean, gain)
		return *got == want
	})
}
