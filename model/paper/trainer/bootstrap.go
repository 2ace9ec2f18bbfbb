package trainer

import (
	"context"
	"errors"

	"snowface/model/internal/modelfile"
	"snowface/model/internal/papernet"
	"snowface/model/snow"
)

// plan is how long a bootstrap goes on.
type plan struct {
	rounds int
	scenes int // scanned in each round
}

// bootstrap trains on the faces and on random windows of the scenes, then
// again and again with the network's own false alarms added.
func bootstrap(ctx context.Context, kind modelfile.Kind, data *Data, p plan, roundDone func()) (*Model, error) {
	faces, err := data.Faces(ctx, variations)
	if err != nil {
		return nil, err
	}
	// As in the paper, training starts with about half as many non-faces as faces.
	background, err := data.NonFaces(ctx, Search{Scenes: 2 * p.scenes, Step: 8, PerScene: len(faces)/(4*p.scenes) + 1})
	if err != nil {
		return nil, err
	}
	if len(background) == 0 {
		return nil, errors.New("no non-faces to train on: the pictures without faces have no 20×20 window clear of ignore boxes")
	}
	examples := Examples{snow.Face: faces, snow.NonFace: background}
	winnows, example := NewWinnows(papernet.Blocks(kind)), examples.eitherWayRound(kind, data.random)
	for round := 0; ; round++ {
		Teach(winnows, data.random, examples.Count(), Alpha, example)
		network := quantise(kind, &winnows.Network)
		setEarlyExit(network, faces, background)
		if round == p.rounds {
			return &Model{Network: network, Links: &winnows.Network}, nil
		}
		cascade := network.Compile()
		alarms, err := data.NonFaces(ctx, Search{
			Scenes: p.scenes, Step: papernet.FastStep, PerScene: 2*len(faces)/(3*p.scenes) + 1,
			Accepts: func(v *papernet.View) bool { return cascade.Score(v) > 0 },
		})
		if err != nil {
			return nil, err
		}
		examples[snow.NonFace] = append(examples[snow.NonFace], alarms...)
		roundDone()
	}
}
