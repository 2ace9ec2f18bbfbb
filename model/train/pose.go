package train

import (
	"math"
	"math/rand/v2"

	"snowface/model/internal/network"
)

// pose is the faces that a part of the network learns.
type pose struct {
	leastYaw, mostYaw float64
	oneWay            bool // those that are turned aside all look to the right
	// window returns the roll of a sweep's window, given that of the face in it.
	window func(r *rand.Rand, roll float32) float32
}

var anyPose = pose{mostYaw: math.Inf(1), window: func(r *rand.Rand, _ float32) float32 { return tilt(r) }}

// branchPoses overlap, so that no face falls between them.
var branchPoses = [network.Poses]pose{
	network.Frontal: {mostYaw: 0.1, window: slightTilt},
	network.Aside:   {leastYaw: 0.08, mostYaw: math.Inf(1), oneWay: true, window: slightTilt},
	network.Rolled: {mostYaw: math.Inf(1), window: func(r *rand.Rand, roll float32) float32 {
		return roll - network.RolledBy + radians(between(r, -16, 16))
	}},
}

func slightTilt(r *rand.Rand, _ float32) float32 { return radians(8 * r.NormFloat64()) }

// tilt is the roll of a face against an upright window: mostly slight, but up
// to where a quarter-turned window takes over.
func tilt(r *rand.Rand) float32 {
	if chance(r, 0.2) {
		return radians(between(r, -48, 48))
	}
	return slightTilt(r, 0)
}

// cast is faces to stage, and how.
type cast struct {
	pose
	faces []*face
}

func (d *Data) cast(p pose) cast {
	c := cast{pose: p}
	for i := range d.faces {
		if yaw := math.Abs(d.faces[i].label.Yaw); yaw >= p.leastYaw && yaw <= p.mostYaw {
			c.faces = append(c.faces, &d.faces[i])
		}
	}
	return c
}
