package network

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"

	"snowface/model/internal/kernel"
	"snowface/model/internal/modelfile"
)

// MaxStages is the most stages in one cascade.
const MaxStages = 4096

const stageSize = kernel.TablesPerStage*tableSize + 2

var order = binary.LittleEndian

func (n *Network) sieves() []*Sieve {
	return []*Sieve{&n.Trunk, &n.Branches[Frontal], &n.Branches[Aside], &n.Branches[Rolled]}
}

// cascades lists some sieves' and all looks' cascades in the order of the file.
func (n *Network) cascades(sieves []*Sieve) (all []*Cascade) {
	for _, sieve := range sieves {
		all = append(all, &sieve.Stages)
	}
	for i := range n.Looks {
		all = append(all, &n.Looks[i].Judge)
		for c := range n.Looks[i].Correctors {
			all = append(all, &n.Looks[i].Correctors[c])
		}
	}
	return all
}

// Encode returns the bytes of a model file.
func (n *Network) Encode() []byte {
	out, _ := binary.Append(nil, order, [...]Preset{n.Fast, n.Thorough}) // it fails only on types without a fixed size
	for i := range n.Looks {
		out = order.AppendUint16(append(out, n.Looks[i].Face), uint16(n.Looks[i].Pivot))
	}
	for _, cascade := range n.cascades(n.sieves()) {
		out = order.AppendUint16(out, uint16(len(*cascade)))
		for _, stage := range *cascade {
			for _, table := range stage.Tables {
				out = table.appendTo(out)
			}
			out = order.AppendUint16(out, uint16(stage.Threshold))
		}
	}
	for _, sieve := range n.sieves() {
		for _, threshold := range sieve.Hasty {
			out = order.AppendUint16(out, uint16(threshold))
		}
	}
	return modelfile.File{Kind: modelfile.Conjunctive, Window: kernel.PatchSide, Payload: out}.Encode()
}

var errShort = errors.New("it ends early")

func (c *Cascade) decode(data []byte) (rest []byte, err error) {
	if len(data) < 2 {
		return nil, errShort
	}
	count, data := int(order.Uint16(data)), data[2:]
	if count > MaxStages {
		return nil, fmt.Errorf("a cascade has %d stages, and the most is %d", count, MaxStages)
	}
	if len(data) < count*stageSize {
		return nil, errShort
	}
	*c = make(Cascade, count)
	for s := range *c {
		stage := &(*c)[s]
		for t := range stage.Tables {
			if err := stage.Tables[t].decode(data[t*tableSize:]); err != nil {
				return nil, err
			}
		}
		stage.Threshold, data = int16(order.Uint16(data[stageSize-2:])), data[stageSize:]
	}
	return data, nil
}

// Decode reads and checks the payload of a model file.
func Decode(file modelfile.File) (*Network, error) {
	if file.Window != kernel.PatchSide {
		return nil, fmt.Errorf("its window is %d pixels, not %d", file.Window, kernel.PatchSide)
	}
	n := &Network{}
	readPresets, sieves := decodePresets, n.sieves()
	if file.Version == 1 {
		readPresets, sieves = migratePresets, sieves[:1]
	}
	presets, size, err := readPresets(file.Payload)
	if err != nil {
		return nil, errShort
	}
	n.Fast, n.Thorough = presets[0], presets[1]
	if err := cmp.Or(n.Fast.validate(), n.Thorough.validate(), n.decodeWeights(file.Payload[size:], sieves)); err != nil {
		return nil, err
	}
	return n, nil
}

func decodePresets(data []byte) (presets [2]Preset, size int, err error) {
	size, err = binary.Decode(data, order, &presets)
	return presets, size, err
}

func (n *Network) decodeWeights(data []byte, sieves []*Sieve) (err error) {
	for i := range n.Looks {
		if len(data) < 3 || data[0] < kernel.PatchSide/4 || data[0] > kernel.PatchSide {
			return errors.New("the size of a look is out of range")
		}
		n.Looks[i].Face, n.Looks[i].Pivot, data = data[0], int16(order.Uint16(data[1:])), data[3:]
	}
	for _, cascade := range n.cascades(sieves) {
		if data, err = cascade.decode(data); err != nil {
			return err
		}
	}
	if len(n.Trunk.Stages) == 0 {
		return errors.New("its sweep has no stages")
	}
	for _, sieve := range sieves {
		sieve.Hasty = make([]int16, len(sieve.Stages))
		size, err := binary.Decode(data, order, sieve.Hasty)
		if err != nil {
			return errShort
		}
		data = data[size:]
	}
	if len(data) > 0 {
		return fmt.Errorf("%d bytes follow its end", len(data))
	}
	return nil
}
