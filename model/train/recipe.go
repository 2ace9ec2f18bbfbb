package train

import "snowface/model/train/conjunction"

// Recipe holds the sizes and rates of a training run.
type Recipe struct {
	Seed       uint64
	Pool       int // examples of each class in memory
	Draw       int // examples of each class on which tests are chosen
	Candidates int // tests tried on each draw
	Lessons    int // examples shown to the learner for each stage

	Sweep     JudgeRecipe
	HastyLoss float64 // Sweep.Loss for the fast preset
	Looks     [3]LookRecipe
}

// JudgeRecipe describes a cascade that tells faces from non-faces.
type JudgeRecipe struct {
	Stages               int
	Radius               float64
	Strictness, Hopeless float64
	Unit                 float64 // score for one unit of log odds
	Caution              float64 // the share of its learnt weights that a late stage keeps
	Loss                 float64 // the share of faces that each early stage gives up
	RefillEvery          int     // most stages between refills of the pools
	Mined                int     // least non-faces considered in a refill
	Shots                int     // most pictures searched in a refill
}

// LookRecipe describes one look.
type LookRecipe struct {
	Judge           JudgeRecipe
	CorrectorStages int
	Face            uint8
	OneWay          bool
}

// DefaultRecipe makes the shipped model.
func DefaultRecipe() Recipe {
	return Recipe{
		Seed: 1, Pool: 100_000, Draw: 16384, Candidates: 2048, Lessons: 200_000,
		Sweep:     JudgeRecipe{Stages: 192, Radius: 12.5, Strictness: 1, Hopeless: 3, Unit: 24, Caution: 0.5, Loss: 0.007, RefillEvery: 32, Shots: 3000},
		HastyLoss: 0.015,
		Looks: [3]LookRecipe{
			{JudgeRecipe{Stages: 96, Radius: 17, Strictness: 1, Hopeless: 4, Unit: 64, Caution: 0.5, Loss: 0.002, RefillEvery: 64, Mined: 100_000, Shots: 3000}, 48, 18, false},
			{JudgeRecipe{Stages: 96, Radius: 17, Strictness: 1, Hopeless: 4, Unit: 64, Caution: 0.5, Loss: 0.001, RefillEvery: 64, Mined: 100_000, Shots: 3000}, 48, 20, false},
			{JudgeRecipe{Stages: 250, Radius: 17, Strictness: 1, Hopeless: 4, Unit: 96, Caution: 0.35, Loss: 0.0005, RefillEvery: 100, Mined: 100_000, Shots: 3000}, 12, 20, true},
		},
	}
}

// Scaled returns a recipe with a share of the stages and of the examples.
func (r Recipe) Scaled(share float64) Recipe {
	scale := func(n *int, least int) { *n = max(int(float64(*n)*share), least) }
	scale(&r.Pool, 2000)
	scale(&r.Lessons, 8000)
	scale(&r.Candidates, 256)
	scale(&r.Draw, conjunction.DrawMultiple)
	r.Draw -= r.Draw % conjunction.DrawMultiple
	for _, judge := range []*JudgeRecipe{&r.Sweep, &r.Looks[0].Judge, &r.Looks[1].Judge, &r.Looks[2].Judge} {
		scale(&judge.Stages, 12)
		scale(&judge.Mined, 0)
		scale(&judge.Shots, 32)
	}
	for i := range r.Looks {
		scale(&r.Looks[i].CorrectorStages, 2)
	}
	return r
}
