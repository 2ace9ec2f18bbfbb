// Package soak runs the real snowface program for a long time among failing
// parts, and measures what it takes from the machine. Run it with make soak.
package soak
