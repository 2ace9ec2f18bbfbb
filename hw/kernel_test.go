package hw

import (
	"testing"

	"snowface/internal/qemutest"
)

func TestOnAnEmulatedPi(t *testing.T) {
	if testing.Short() {
		return
	}
	qemutest.Guest{Machine: qemutest.Pi3}.RunTests(t)
}
