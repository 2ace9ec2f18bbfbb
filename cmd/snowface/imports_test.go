package main

import (
	"os/exec"
	"strings"
	"testing"
)

// These are the import rules of docs/architecture.md.
func TestPackagesKeepApart(t *testing.T) {
	for pkg, forbidden := range map[string][]string{
		"cmd/snowface": {"snowface/model/train", "snowface/model/eval", "snowface/model/paper", "snowface/model/snow", "gonum.org/"},
		"model":        {"snowface/sensor", "snowface/hw", "snowface/daemon"},
		"sensor":       {"snowface/model", "snowface/hw", "snowface/daemon"},
		"hw":           {"snowface/model", "snowface/sensor", "snowface/daemon"},
	} {
		imports, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "snowface/"+pkg).Output()
		if err != nil {
			t.Fatal(err)
		}
		for _, other := range forbidden {
			if strings.Contains("\n"+string(imports), "\n"+other) {
				t.Errorf("%s imports %s", pkg, other)
			}
		}
	}
}
