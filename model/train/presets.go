package train

import "snowface/model/internal/network"

// These numbers were tuned on FDDB. Floors are in the judges' units of log odds.

var fast = network.Preset{
	Overhang: network.MaxOverhang,
	Upright:  network.Grid{ColumnStep: 2, RowStep: 3, TrunkHaste: 120, BranchHaste: [...]uint8{95, 160, 175}},
	Steps: [4]network.Step{
		{Look: 0, Views: 1, Floor: -110},
		{Look: 1, Views: 2, Carry: 0.5, Floor: -170},
		{Look: 2, Views: 8, Carry: 0.5, Floor: -400},
	},
}

var thorough = network.Preset{
	Overhang:    network.MaxOverhang,
	Upright:     network.Grid{ColumnStep: 2, RowStep: 2, TrunkHaste: 60, BranchHaste: [...]uint8{40, 115, 130}},
	Turned:      network.Grid{ColumnStep: 2, RowStep: 3, TrunkHaste: 150, BranchHaste: [...]uint8{140, 255, 200}},
	TurnedDoubt: 400,
	Steps: [4]network.Step{
		{Look: 0, Views: 1, Floor: -150},
		{Look: 1, Views: 2, Carry: 0.3, Floor: -200},
		{Look: 1, Views: 8, Floor: -300},
		{Look: 2, Views: 8, Carry: 0.7, Floor: -900},
	},
}

// mining is the sweep that feeds the looks in training: a little more lenient
// than any preset's.
var mining = network.Grid{ColumnStep: 2, RowStep: 2, BranchHaste: [...]uint8{0, 50, 100}}
