package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"snowface/internal/qemutest"
)

// countedPhotos keeps the emulator to about half a minute.
const countedPhotos = 24

func countInstructions(w *workshop) error {
	guest := qemutest.Guest{Machine: qemutest.Counter, Files: map[string]string{"/cascade": w.cascade}}
	args := []string{"/cascade"}
	if w.Model != "" {
		guest.Files["/model"], args = w.Model, []string{"-model=/model", "/cascade"}
	}
	photos := w.photos((len(w.fddb.Images)/countedPhotos + 1) * w.Every).Images
	for i, photo := range photos {
		name := fmt.Sprintf("/%d.jpg", i)
		guest.Files[name], args = photo.Path, append(args, name)
	}
	targets := []qemutest.Target{qemutest.ARM64, qemutest.ARMv7, qemutest.ARMv6}
	for _, target := range targets {
		program := "/counter-" + string(target)
		guest.Files[program] = w.path("%s", program)
		if err := qemutest.Build(w.ctx, target, "./counter", guest.Files[program]); err != nil {
			return err
		}
		guest.Commands = append(guest.Commands, slices.Concat([]string{program, fmt.Sprint("-no-neon=", target == qemutest.ARMv6)}, args))
	}
	counts, err := runCounters(w, guest)
	if err != nil {
		return err
	}

	table := func(method, peer string, ours ...string) {
		columns := []string{"Target", peer}
		for _, name := range ours {
			columns = append(columns, name, "Fewer by")
		}
		printHeader(method, columns...)
		for i, target := range targets {
			row := []string{string(target), figure(counts[i][peer] / 1e6)}
			for _, name := range ours {
				row = append(row, figure(counts[i][name]/1e6), ratio(counts[i][peer], counts[i][name]))
			}
			printRow(row...)
		}
	}
	table(fmt.Sprintf("Millions of instructions for an image, over %d evenly spaced FDDB images at a smallest face of 40 px, counted by QEMU. "+
		"Both detectors are built for the target, and armv6 runs without NEON. These are counts, not times.", len(photos)),
		"pigo", "fast", "thorough")
	table("The same for decoding those JPEG files: all of the picture with image/jpeg, and its luma at full and half size.",
		"image/jpeg", "full", "half")
	return nil
}

// runCounters returns the named counts that each command prints on its last line.
func runCounters(w *workshop, guest qemutest.Guest) ([]map[string]float64, error) {
	results, err := guest.Run(w.ctx)
	if err != nil {
		return nil, err
	}
	counts := make([]map[string]float64, len(results))
	for i, result := range results {
		lines := strings.Split(strings.TrimSpace(result.Output), "\n")
		if err := json.Unmarshal([]byte(lines[len(lines)-1]), &counts[i]); err != nil || result.ExitCode != 0 {
			return nil, fmt.Errorf("%s: %s", guest.Commands[i][0], result.Output)
		}
	}
	return counts, nil
}
