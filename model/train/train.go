// Package train builds a conjunctive model from labelled pictures.
// docs/training.md describes the method.
package train

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"snowface/model/internal/finder"
	"snowface/model/internal/network"
	"snowface/model/internal/parallel"
	"snowface/model/train/conjunction"
)

type trainer struct {
	ctx     context.Context
	data    *Data
	recipe  Recipe
	random  *rand.Rand
	studios []*studio
	pools   [2]pool // faces and non-faces
}

// part is a piece of the network that is trained in one go, from its own seed
// and the parts before it.
type part struct {
	name  string
	steps int
	train func(n *network.Network, step func())
}

func (t *trainer) parts() []part {
	r := t.recipe
	parts := []part{{"sweep", r.Sweep.Stages, func(n *network.Network, step func()) {
		n.Trunk = t.sieve(r.Sweep.Stages, network.Sieve{}, t.data.cast(anyPose), step)
	}}}
	for i, name := range [...]string{network.Frontal: "frontal", network.Aside: "turned aside", network.Rolled: "rolled"} {
		parts = append(parts, part{"sweep, " + name, r.BranchStages[i], func(n *network.Network, step func()) {
			n.Branches[i] = t.sieve(r.BranchStages[i], n.Trunk, t.data.cast(branchPoses[i]), step)
		}})
	}
	for i, name := range []string{"first look", "second look", "third look"} {
		recipe := r.Looks[i]
		parts = append(parts, part{name + ", correcting", network.Corrections * recipe.CorrectorStages, func(n *network.Network, step func()) {
			faces := lookFaces(t.data.cast(anyPose), finder.Before(n, mining, i).Steps, recipe.Face, 1.2)
			n.Looks[i].Face = recipe.Face
			n.Looks[i].Correctors = t.correctors(recipe.CorrectorStages, conjunction.Space{Radius: recipe.Judge.Radius}, faces, step)
		}}, part{name + ", judging", recipe.Judge.Stages, func(n *network.Network, step func()) {
			earlier, all := finder.Before(n, mining, i), t.data.cast(anyPose)
			all.oneWay = recipe.OneWay
			nonFaces := func(network.Cascade) source { return lookNonFaces(earlier, recipe.Face) }
			n.Looks[i].Judge = t.judge(recipe.Judge, nil, judgeSources{lookFaces(all, earlier.Steps, recipe.Face, 1), nonFaces}, step)
			n.Looks[i].Pivot = t.pools[0].threshold(0.1)
		}})
	}
	return parts
}

func newTrainer(ctx context.Context, data *Data, recipe Recipe) *trainer {
	t := &trainer{ctx: ctx, data: data, recipe: recipe}
	for range parallel.Workers() {
		t.studios = append(t.studios, newStudio(data))
	}
	return t
}

// Train returns the bytes of a model file. It saves its work in the checkpoint
// file after each part, and resumes from one that it finds there. The result
// depends on the data and the recipe alone.
func Train(ctx context.Context, data *Data, recipe Recipe, checkpointPath string, progress Progress) ([]byte, error) {
	state, err := loadCheckpoint(checkpointPath, fmt.Sprint(data.checksum, recipe))
	if err != nil {
		return nil, err
	}
	t := newTrainer(ctx, data, recipe)
	for parts := t.parts(); state.PartsDone < len(parts); {
		p := parts[state.PartsDone]
		t.random = rand.New(rand.NewPCG(recipe.Seed, uint64(state.PartsDone)))
		p.train(&state.Network, progress.start(p.name, p.steps))
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if len(state.Network.Trunk.Stages) == 0 {
			return nil, errors.New("too few non-faces to train on: add pictures of the kind empty")
		}
		state.PartsDone++
		if err := state.save(checkpointPath); err != nil {
			return nil, err
		}
	}
	state.Network.Fast, state.Network.Thorough = fast, thorough
	if err := calibrate(ctx, &state.Network, data.calibration, progress); err != nil {
		return nil, err
	}
	return state.Network.Encode(), nil
}
