package network

import "encoding/binary"

// migratePresets reads the start of a version 1 payload. That has calibrations
// alone, and these are the presets for which they were made.
func migratePresets(data []byte) (presets [2]Preset, size int, err error) {
	var calibrations [2]Calibration
	size, err = binary.Decode(data, order, &calibrations)
	return [2]Preset{{
		Calibration: calibrations[0],
		Overhang:    30,
		Upright:     Grid{ColumnStep: 1, RowStep: 3, TrunkHaste: 96},
		Steps:       [...]Step{{0, 1, 0, -110}, {1, 2, 0.3, -100}, {2, 4, 0.5, -400}, {}},
	}, {
		Calibration: calibrations[1],
		Overhang:    30,
		Upright:     Grid{ColumnStep: 1, RowStep: 2, TrunkHaste: 48},
		Turned:      Grid{ColumnStep: 1, RowStep: 4, TrunkHaste: 115},
		TurnedDoubt: 300,
		Steps:       [...]Step{{0, 1, 0, -140}, {1, 2, 0.3, -150}, {2, 2, 0.5, -230}, {2, 8, 0.4, -600}},
	}}, size, err
}
