// Package kernel holds the detector's inner loops. Each has a plain Go form,
// which defines it, and vector forms that give the same bytes. The exported
// functions check bounds, so that the assembly need not.
package kernel

// MaxLanes is the highest value of [Lanes] on any CPU.
const MaxLanes = 32

// Lanes is the number of windows that [Scan] scores at once.
var Lanes = lanes()

func lanes() int {
	if useVector {
		return vectorLanes
	}
	return 8
}

// Image is a grey picture.
type Image struct {
	Pix                   []byte
	Width, Height, Stride int
}

func (m Image) size() int { return (m.Height-1)*m.Stride + m.Width }

// Row returns the pixels of row y.
func (m Image) Row(y int) []byte { return m.Pix[y*m.Stride:][:m.Width] }

func average(a, b byte) byte { return byte((uint(a) + uint(b) + 1) >> 1) }
