package sensor

import "context"

// opener returns the way to connect to o.Source.
func (o Options) opener() (Opener, error) {
	return func(context.Context) (Source, error) { return openFolder(o.Source, o) }, nil
}
