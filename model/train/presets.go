package train

import "snowface/model/internal/network"

// These numbers were tuned on FDDB. Floors are in the judges' units of log odds.

var fast = network.Preset{
	Overhang: network.MaxOverhang,
	Upright:  network.Grid{ColumnStep: 2, RowStep: 3, TrunkHaste: 100, BranchHaste: [...]uint8{70, 150, 200}},
	Steps: [4]network.Step{
		{Look: 0, Views: 1, Floor: -110},
		{Look: 1, Views: 2, Carry: 0.3, Floor: -100},
		{Look: 2, Views: 4, Carry: 0.5, Floor: -400},
	},
}

var thorough = network.Preset{
	Overhang:    network.MaxOverhang,
	Upright:     network.Grid{ColumnStep: 2, RowStep: 2, TrunkHaste: 50, BranchHaste: [...]uint8{30, 100, 140}},
	Turned:      network.Grid{ColumnStep: 2, RowStep: 3, TrunkHaste: 150, BranchHaste: [...]uint8{140, 250, 200}},
	TurnedDoubt: 300,
	Steps: [4]network.Step{
		{Look: 0, Views: 1, Floor: -140},
		{Look: 1, Views: 2, Carry: 0.3, Floor: -150},
		{Look: 2, Views: 2, Carry: 0.5, Floor: -230},
		{Look: 2, Views: 8, Carry: 0.4, Floor: -600},
	},
}

// mining is the sweep that feeds the looks in training: a little more lenient
// than any preset's.
var mining = network.Grid{ColumnStep: 2, RowStep: 2, BranchHaste: [...]uint8{0, 50, 100}}
