// Package testkit helps tests wait for what other goroutines and processes do.
package testkit

import (
	"strings"
	"sync"
	"testing"
	"time"
)

// Patience bounds every wait. It is long because test machines can be very busy.
const Patience = time.Minute

// Until waits for done to be true, or fails the test.
func Until(t testing.TB, what string, done func() bool) {
	t.Helper()
	if !poll(done) {
		t.Fatal("timed out waiting for", what)
	}
}

func poll(done func() bool) bool {
	for deadline := time.Now().Add(Patience); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// Transcript is a buffer that may be read while it is written.
type Transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (tr *Transcript) Write(data []byte) (int, error) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return tr.text.Write(data)
}

func (tr *Transcript) String() string {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return tr.text.String()
}

// Await waits for the text to have been written, or fails the test.
func (tr *Transcript) Await(t testing.TB, text string) {
	t.Helper()
	if !poll(func() bool { return strings.Contains(tr.String(), text) }) {
		t.Fatalf("no %q in:\n%s", text, tr)
	}
}
