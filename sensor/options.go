package sensor

import (
	"errors"
	"fmt"
	"regexp"
	"time"

	"snowface/internal/orient"
)

// Options configure a [Camera]. Start from [DefaultOptions]. They can be
// compared with ==.
type Options struct {
	// Source is "auto", a device, "rpicam:", a URL, a file, a folder or "-".
	// It may hold a password: show it only through [Redact].
	Source string
	// PasswordFile holds the password of the user named in Source. It is read
	// at every connection.
	PasswordFile string

	Width, Height int     // asked of V4L2 and Pi cameras, before rotation
	FPS           float64 // most frames a second; 0 for no cap
	Rotate        int     // degrees clockwise: 0, 90, 180 or 270
	Mirror        bool    // swap left and right, after rotation
	// Mode is a Pi camera's sensor mode, such as "1640:1232". Empty picks one
	// with the full field of view.
	Mode string
	// MinFace is the smallest face wanted, in pixels. JPEG frames are decoded
	// at the smallest scale that leaves it 20 px; 0 keeps them full size.
	MinFace int

	// Replay hands over every frame of a recording, whatever FPS says, as fast
	// as they are taken.
	Replay bool
	// Loop plays a recording again when it ends. A replay never loops.
	Loop bool

	// Stall is how long a Source may be silent before it is reopened; 0 means
	// 3 s. It gets five times as long to start.
	Stall time.Duration
}

// DefaultOptions asks the first camera that works for 640×480 at 15 fps.
func DefaultOptions() Options {
	return Options{Source: "auto", Width: 640, Height: 480, FPS: 15}
}

// Validate names the first option that is wrong. It opens nothing.
func (o Options) Validate() error {
	if err := o.validatePicture(); err != nil {
		return err
	}
	_, _, err := o.resolve()
	return err
}

var sensorModeSyntax = regexp.MustCompile(`(?i)^(\d+[:x]\d+(:\d+(:[PU])?)?)?$`)

func (o Options) validatePicture() error {
	const minFPS, maxFPS = 0.1, 1000
	switch {
	case o.FPS != 0 && !(o.FPS >= minFPS && o.FPS <= maxFPS):
		return fmt.Errorf("frame rate %v: must be from %v to %v, or 0 for no cap", o.FPS, minFPS, maxFPS)
	case o.Rotate < 0 || o.Rotate > 270 || o.Rotate%90 != 0:
		return fmt.Errorf("rotation %d: must be 0, 90, 180 or 270", o.Rotate)
	case !sensorModeSyntax.MatchString(o.Mode):
		return fmt.Errorf("sensor mode %q: write width:height, such as 1640:1232", o.Mode)
	case o.Stall < 0:
		return errors.New("the stall time must not be negative")
	}
	return checkSize(o.Width, o.Height)
}

// interval is the time between frames at the cap, or 0 if every frame counts.
func (o Options) interval() time.Duration {
	if o.FPS == 0 || o.Replay {
		return 0
	}
	return time.Duration(float64(time.Second) / o.FPS)
}

func (o Options) orientation() orient.Orientation {
	switch o.Rotate {
	case 90:
		return orient.Orientation{FlipY: !o.Mirror, Transpose: true}
	case 180:
		return orient.Orientation{FlipX: !o.Mirror, FlipY: true}
	case 270:
		return orient.Orientation{FlipX: true, FlipY: o.Mirror, Transpose: true}
	}
	return orient.Orientation{FlipX: o.Mirror}
}
