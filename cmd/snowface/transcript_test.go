package main

import (
	"testing"

	"snowface/internal/testkit"
)

// transcript collects what a child process prints.
type transcript struct{ testkit.Transcript }

func (tr *transcript) await(t *testing.T, text string) {
	t.Helper()
	tr.Await(t, text)
}
