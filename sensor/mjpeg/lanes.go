//go:build !amd64

package mjpeg

// lanes is the number of 16-bit values in a vector.
const lanes = 8
