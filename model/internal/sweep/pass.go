package sweep

import (
	"math"

	"snowface/model/internal/kernel"
	"snowface/model/internal/network"
)

// Pass is one run over every second column of a tile. The trunk sees every
// window, and each branch goes on with those that are left.
type Pass struct {
	trunk    kernel.Program
	branches []branch
	column   int // the first: 0 or 1
	rowStep  int
}

// leastWeight is that of a window that only just passed.
const leastWeight = 20

type branch struct {
	program kernel.Program
	roll    float32 // of the faces that it finds
	base    float32 // the score at which a window weighs nothing
}

// Passes compiles a network's sweep for a grid, and for faces that are turned
// clockwise by quarter turns.
func Passes(n *network.Network, grid network.Grid, quarters int) (passes []Pass) {
	if grid.RowStep == 0 {
		return nil
	}
	trunk := n.Trunk.Hastened(grid.TrunkHaste)
	for column := 0; column < 2; column += int(grid.ColumnStep) {
		stance := network.Stance{Quarters: quarters, Right: column}
		pass := Pass{trunk: trunk.CompileFor(stance, layout), column: column, rowStep: int(grid.RowStep)}
		for pose, sieve := range n.Branches {
			pass.branches = append(pass.branches, branches(trunk, sieve.Hastened(grid.BranchHaste[pose]), pose, stance)...)
		}
		passes = append(passes, pass)
	}
	return passes
}

func branches(trunk, stages network.Cascade, pose int, stance network.Stance) []branch {
	last := trunk[len(trunk)-1].Threshold
	if len(stages) > 0 {
		last = stages[len(stages)-1].Threshold
	} else if pose != network.Frontal {
		return nil
	}
	plain := branch{stages.CompileFor(stance, layout), float32(stance.Quarters) * math.Pi / 2, float32(last) - leastWeight}
	if pose == network.Frontal {
		return []branch{plain}
	}
	stance.Mirrored = true
	mirrored := branch{stages.CompileFor(stance, layout), plain.roll, plain.base}
	if pose == network.Rolled {
		plain.roll, mirrored.roll = plain.roll+network.RolledBy, mirrored.roll-network.RolledBy
	}
	return []branch{plain, mirrored}
}

// Unbranched returns a pass of one cascade, which may have no stages yet.
func Unbranched(cascade network.Cascade, rowStep int) Pass {
	return Pass{trunk: cascade.Compile(layout), branches: []branch{{}}, rowStep: rowStep}
}
