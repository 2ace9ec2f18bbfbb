package train

import (
	"snowface/model/internal/network"
	"snowface/model/train/conjunction"
)

// Recipe holds the sizes and rates of a training run.
type Recipe struct {
	Seed       uint64
	Pool       int // examples of each class in memory
	Draw       int // examples of each class on which tests are chosen
	Candidates int // tests tried on each draw
	Lessons    int // examples shown to the learner for each stage

	Sweep        JudgeRecipe // its Stages are the trunk's
	BranchStages [network.Poses]int
	HastyLoss    float64 // Sweep.Loss for the hasty thresholds
	Looks        [3]LookRecipe
}

// JudgeRecipe describes a cascade that tells faces from non-faces.
type JudgeRecipe struct {
	Stages      int
	Radius      float64 // of the disc in the patch that tests may use
	Retries     int     // further rounds of choosing for each early stage
	Unit        float64 // score for one unit of log odds
	Caution     float64 // the share of its learnt weights that a late stage keeps
	Hopeless    float64 // log odds against it at which a face starts to count less
	Loss        float64 // the share of faces that each early stage gives up
	RefillEvery int     // most stages between refills of the pools
	Mined       int     // least non-faces considered in a refill
	Shots       int     // most pictures searched in a refill
}

// LookRecipe describes one look.
type LookRecipe struct {
	Face            uint8 // side of the box in the patch
	OneWay          bool  // the judge learns faces turned one way, and meets the others in the mirror
	CorrectorStages int
	Judge           JudgeRecipe
}

// DefaultRecipe makes the shipped model. Its stages fill 256 kB.
func DefaultRecipe() Recipe {
	return Recipe{
		Seed: 1, Pool: 360_000, Draw: 131_072, Candidates: 1536, Lessons: 600_000,
		Sweep: JudgeRecipe{
			// A wider disc would lean on what is around a head, and lose faces in crowds.
			Stages: 8, Radius: 11.5, Retries: 5, Unit: 24, Caution: 0.5, Hopeless: 3,
			Loss: 0.006, RefillEvery: 32, Shots: 9000,
		},
		BranchStages: [...]int{88, 88, 88}, HastyLoss: 0.018,
		Looks: [...]LookRecipe{
			{Face: 20, CorrectorStages: 56, Judge: JudgeRecipe{
				Stages: 128, Radius: 14, Unit: 64, Caution: 0.5, Hopeless: 3,
				Loss: 0.001, RefillEvery: 48, Mined: 400_000, Shots: 8000,
			}},
			{Face: 21, OneWay: true, CorrectorStages: 56, Judge: JudgeRecipe{
				Stages: 510, Radius: 18, Unit: 96, Caution: 0.35, Hopeless: 2,
				Loss: 0.0003, RefillEvery: 48, Mined: 400_000, Shots: 10_000,
			}},
			{Face: 28, OneWay: true, CorrectorStages: 28, Judge: JudgeRecipe{
				Stages: 768, Radius: 18, Unit: 96, Caution: 0.35, Hopeless: 2,
				Loss: 0.0003, RefillEvery: 48, Mined: 500_000, Shots: 14_000,
			}},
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
		scale(&judge.Stages, min(judge.Stages, 12))
		scale(&judge.Retries, 0)
		scale(&judge.Mined, 0)
		scale(&judge.Shots, 32)
	}
	for i := range r.BranchStages {
		scale(&r.BranchStages[i], 8)
	}
	for i := range r.Looks {
		scale(&r.Looks[i].CorrectorStages, 2)
	}
	return r
}
