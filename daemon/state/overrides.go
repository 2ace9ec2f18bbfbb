package state

import (
	"fmt"
	"slices"

	"snowface/daemon/config"
)

// Overrides are the values set at run time. Each wins over the configuration
// file until its key changes there.
type Overrides struct {
	Threshold *Override[float64]       `json:"threshold,omitempty"`
	Rotation  *Override[int]           `json:"rotation,omitempty"`
	Zones     *Override[[]config.Zone] `json:"zones,omitempty"`
	Masks     *Override[[]config.Area] `json:"masks,omitempty"`
}

// Setting is the type of a value that can be set at run time.
type Setting interface {
	float64 | int | []config.Zone | []config.Area
}

// Override is a value, and what the file said when it was set.
type Override[T Setting] struct {
	Value T `json:"value"`
	File  T `json:"file"`
}

// Set returns the override after a request for value; nil is no request.
func (o *Override[T]) Set(value *T, file T) *Override[T] {
	switch {
	case value == nil:
		return o
	case same(*value, file):
		return nil
	}
	return &Override[T]{Value: *value, File: file}
}

// apply replaces a setting, or returns nil if the file has changed it.
func (o *Override[T]) apply(setting *T) *Override[T] {
	if o == nil || !same(o.File, *setting) {
		return nil
	}
	*setting = o.Value
	return o
}

// Apply returns the settings in force, and the overrides that still hold.
func (o Overrides) Apply(file config.Config) (config.Config, Overrides) {
	c := file
	o = Overrides{
		o.Threshold.apply(&c.Detector.Threshold), o.Rotation.apply(&c.Camera.Rotation),
		o.Zones.apply(&c.Zones), o.Masks.apply(&c.Masks),
	}
	// A pin added to the file since may follow a zone that the page had removed.
	for _, zone := range file.Zones {
		followed := slices.ContainsFunc(c.Pins, func(p config.Pin) bool { return p.Zone == zone.Name })
		if followed && !slices.ContainsFunc(c.Zones, func(z config.Zone) bool { return z.Name == zone.Name }) {
			c.Zones = append(slices.Clip(c.Zones), zone)
		}
	}
	return c, o
}

// Keys names the settings that are overridden.
func (o Overrides) Keys() (keys []string) {
	for key, set := range map[string]bool{
		"detector.threshold": o.Threshold != nil, "camera.rotation": o.Rotation != nil, "zones": o.Zones != nil, "masks": o.Masks != nil,
	} {
		if set {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// same takes an empty list for no list.
func same[T Setting](a, b T) bool { return fmt.Sprint(a) == fmt.Sprint(b) }
