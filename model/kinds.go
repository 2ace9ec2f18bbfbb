package model

import (
	"snowface/model/internal/modelfile"
	"snowface/model/internal/search"
)

var decoders = map[modelfile.Kind]func(modelfile.File) (search.Network, error){}
