package model

import (
	"snowface/model/internal/finder"
	"snowface/model/internal/modelfile"
	"snowface/model/internal/papernet"
	"snowface/model/internal/search"
)

var decoders = map[modelfile.Kind]func(modelfile.File) (search.Network, error){
	modelfile.Conjunctive: finder.Decode,
	modelfile.Primitive:   papernet.Open,
	modelfile.Multiscale:  papernet.Open,
}
