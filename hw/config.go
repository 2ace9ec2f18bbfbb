// Package hw drives GPIO outputs, such as LEDs and relays, from the state of a
// room, and reads a push button.
//
// [Open] a [Panel] and call [Panel.Update] on every frame.
package hw

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Pin is a line's number on its chip. On a Pi's header it is the BCM number.
type Pin uint16

var pinName = regexp.MustCompile(`^(?i:gpio|bcm)?[ _-]?([0-9]+)$`)

// ParsePin reads a pin as people write it: 17, GPIO17 or BCM17, in any case.
func ParsePin(name string) (Pin, error) {
	name = strings.TrimSpace(name)
	if match := pinName.FindStringSubmatch(name); match != nil && !strings.HasPrefix(name, "-") {
		if number, err := strconv.ParseUint(match[1], 10, 16); err == nil {
			return Pin(number), nil
		}
	}
	return 0, fmt.Errorf("%q is not a pin: give its GPIO number, as 17, GPIO17 or BCM17 (not its position on the header)", name)
}

func (p Pin) String() string { return "GPIO" + strconv.Itoa(int(p)) }

// Simulated is the name of a chip that needs no hardware.
const Simulated = "simulated"

// Wire is a pin and its polarity.
type Wire struct {
	// Chip is a label, a name such as gpiochip0, a path or [Simulated]. Empty
	// means the chip behind a Pi's header.
	Chip      string `json:"chip"`
	Pin       Pin    `json:"pin"`
	ActiveLow bool   `json:"active_low"`
}

func (w Wire) String() string {
	if w.Chip == "" {
		return w.Pin.String()
	}
	return w.Pin.String() + " on " + w.Chip
}

// Follow names what drives an output.
type Follow string

// What an output can follow.
const (
	Presence Follow = "presence"
	Count    Follow = "count"
	Arrival  Follow = "arrival"
	Health   Follow = "health"
)

// Output describes one LED or relay.
type Output struct {
	Wire
	Follow      Follow
	Zone        string        // empty: the whole picture
	MinCount    int           // Count: active from this many people
	Pulse       time.Duration // Arrival: how long it is active
	Cooldown    time.Duration // Arrival: how long after a pulse ends arrivals are ignored
	LongestOn   time.Duration // then it is off until its cause has ended; 0: no limit
	ShortestOff time.Duration // least rest between two activations
}

// Button describes a push button. An active-low one is wired to ground.
type Button = Wire

// Config is everything that a [Panel] drives and reads.
type Config struct {
	Outputs []Output
	Button  *Button // nil: none
}

// Wires returns the outputs' wires.
func (c Config) Wires() []Wire {
	wires := make([]Wire, len(c.Outputs))
	for i, output := range c.Outputs {
		wires[i] = output.Wire
	}
	return wires
}

// Sight says whether the room can be seen.
type Sight uint8

// The kinds of sight. Unless it is Seeing, only health outputs can be active.
const (
	Starting Sight = iota // nothing is known yet; health outputs are dark
	Seeing                // health outputs beat
	Blind                 // the camera is down or shows nothing; health outputs blink fast
	Private               // the camera was shut on purpose; health outputs are dark
)

// Area is the occupancy of a zone, or of the whole picture if Zone is empty.
type Area struct {
	Zone    string
	Present bool
	Count   int
}

// State is what outputs follow.
type State struct {
	Sight Sight
	Areas []Area
}

func (s State) area(zone string) Area {
	for _, area := range s.Areas {
		if area.Zone == zone {
			return area
		}
	}
	return Area{}
}
