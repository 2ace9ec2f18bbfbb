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
	Looks     [2]LookRecipe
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
}

// DefaultRecipe makes the shipped model.
func DefaultRecipe() Recipe {
	return Recipe{
		Seed: 1, Pool: 100_000, Draw: 16384, Candidates: 2048, Lessons: 200_000,
		Sweep:     JudgeRecipe{Stages: 96, Radius: 12.5, Strictness: 1, Hopeless: 99, Unit: 20, Caution: 0.6, Loss: 0.004, RefillEvery: 32, Shots: 3000},
		HastyLoss: 0.01,
		Looks: [2]LookRecipe{
			{JudgeRecipe{Stages: 128, Radius: 17, Strictness: 1, Hopeless: 99, Unit: 48, Caution: 0.5, Loss: 0.0008, RefillEvery: 64, Mined: 100_000, Shots: 3000}, 40},
			{JudgeRecipe{Stages: 400, Radius: 17, Strictness: 1, Hopeless: 99, Unit: 64, Caution: 0.5, Loss: 0.0003, RefillEvery: 100, Mined: 100_000, Shots: 4000}, 20},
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
	for _, judge := range []*JudgeRecipe{&r.Sweep, &r.Looks[0].Judge, &r.Looks[1].Judge} {
		scale(&judge.Stages, 12)
		scale(&judge.Mined, 0)
		scale(&judge.Shots, 32)
	}
	for i := range r.Looks {
		scale(&r.Looks[i].CorrectorStages, 2)
	}
	return r
}
