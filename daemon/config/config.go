// Package config defines the daemon's settings, and reads and checks its YAML file.
package config

import (
	"time"

	"snowface/model"
)

// DefaultPath is read, if it exists, when no file is named.
const DefaultPath = "/etc/snowface/snowface.yaml"

// Version is the newest file format that this release reads.
const Version = 1

// Config is the whole file. configs/snowface.yaml explains every key.
type Config struct {
	Version  int      `yaml:"version"`
	ID       string   `yaml:"id"` // empty: derived from the board
	Camera   Camera   `yaml:"camera"`
	Detector Detector `yaml:"detector"`
	Presence Presence `yaml:"presence"`
	Zones    []Zone   `yaml:"zones"`
	Masks    []Area   `yaml:"masks"`
	MQTT     MQTT     `yaml:"mqtt"`
	Pins     []Pin    `yaml:"pins"`
	Button   Button   `yaml:"button"`
	Web      Web      `yaml:"web"`
	Log      Log      `yaml:"log"`
}

// Camera says where frames come from.
type Camera struct {
	Source       string  `yaml:"source"`
	PasswordFile string  `yaml:"password_file"`
	Width        int     `yaml:"width"`
	Height       int     `yaml:"height"`
	FPS          float64 `yaml:"fps"`
	Rotation     int     `yaml:"rotation"` // degrees clockwise
	Mirror       bool    `yaml:"mirror"`
	Mode         string  `yaml:"mode"` // a Pi camera's sensor mode; empty: the full view
	Loop         bool    `yaml:"loop"` // play a file again when it ends
}

// Detector says what counts as a face.
type Detector struct {
	Model         string        `yaml:"model"` // empty: the embedded one
	Preset        model.Preset  `yaml:"preset"`
	Threshold     float64       `yaml:"threshold"`
	MinFace       int           `yaml:"min_face"`
	MaxFace       int           `yaml:"max_face"` // 0: no limit
	Threads       int           `yaml:"threads"`
	FullScanEvery time.Duration `yaml:"full_scan_every"` // 0: every frame
}

// Presence holds the timers that turn faces into visits.
type Presence struct {
	Hold        time.Duration `yaml:"hold"`         // presence stays on this long after the last face
	Glance      time.Duration `yaml:"glance"`       // a visit survives this long without its face
	StaticAfter time.Duration `yaml:"static_after"` // a motionless face stops counting; 0: never
}

// Area is a rectangle in fractions of the upright picture, from its top left.
type Area struct {
	X float64 `yaml:"x" json:"x"`
	Y float64 `yaml:"y" json:"y"`
	W float64 `yaml:"w" json:"w"`
	H float64 `yaml:"h" json:"h"`
}

// Contains reports whether a point, in the same fractions, is inside.
func (a Area) Contains(x, y float64) bool {
	return x >= a.X && x <= a.X+a.W && y >= a.Y && y <= a.Y+a.H
}

// Zone is an area with a presence and a count of its own.
type Zone struct {
	Name string `yaml:"name" json:"name"`
	Area `yaml:",inline"`
}

// MQTT says how to reach the broker, and what to tell it.
type MQTT struct {
	Broker          string  `yaml:"broker"` // empty: no MQTT
	Username        string  `yaml:"username"`
	Password        Secret  `yaml:"password"`
	PasswordFile    string  `yaml:"password_file"`
	CAFile          string  `yaml:"ca_file"`
	CertFile        string  `yaml:"cert_file"`
	KeyFile         string  `yaml:"key_file"`
	Discovery       bool    `yaml:"discovery"`
	DiscoveryPrefix string  `yaml:"discovery_prefix"`
	FacesPerSecond  float64 `yaml:"faces_per_second"` // 0: no faces topic
	Snapshot        bool    `yaml:"snapshot"`
}

// Follow names what drives an output pin.
type Follow string

// What a pin can follow.
const (
	FollowPresence Follow = "presence" // held presence, of Zone if one is named
	FollowCount    Follow = "count"    // at least MinCount people, in Zone if one is named
	FollowArrival  Follow = "arrival"  // a pulse at each arrival
	FollowHealth   Follow = "health"   // a heartbeat, or a fault blink when it cannot see
)

// Pin is one GPIO output. Start from [DefaultPin].
type Pin struct {
	Pin         string        `yaml:"pin"`  // 17, GPIO17 or BCM17
	Chip        string        `yaml:"chip"` // empty: the header's
	Follow      Follow        `yaml:"follow"`
	Zone        string        `yaml:"zone"`
	MinCount    int           `yaml:"min_count"`
	ActiveLow   bool          `yaml:"active_low"`
	Pulse       time.Duration `yaml:"pulse"`
	Cooldown    time.Duration `yaml:"cooldown"`
	LongestOn   time.Duration `yaml:"longest_on"` // 0: no limit
	ShortestOff time.Duration `yaml:"shortest_off"`
}

// Button is the physical privacy button.
type Button struct {
	Pin       string `yaml:"pin"` // empty: no button
	Chip      string `yaml:"chip"`
	ActiveLow bool   `yaml:"active_low"` // wired to ground
}

// Web configures the page, the metrics and the event stream.
type Web struct {
	Listen       string `yaml:"listen"` // empty: no server
	Password     Secret `yaml:"password"`
	PasswordFile string `yaml:"password_file"`
}

// Log configures standard error.
type Log struct {
	Level  LogLevel  `yaml:"level"`
	Format LogFormat `yaml:"format"`
}

// LogLevel is debug, info, warn or error.
type LogLevel string

// LogFormat says how a log line is written.
type LogFormat string

// The log formats.
const (
	LogText LogFormat = "text"
	LogJSON LogFormat = "json"
)

// Default returns the settings that an empty file gives.
func Default() Config {
	return Config{
		Version: Version,
		Camera:  Camera{Source: "auto", Width: 640, Height: 480, FPS: 15},
		Detector: Detector{
			Threshold: model.DefaultThreshold, MinFace: model.DefaultMinFace,
			Threads: 1, FullScanEvery: time.Second,
		},
		Presence: Presence{Hold: 10 * time.Second, Glance: 3 * time.Second, StaticAfter: 5 * time.Minute},
		MQTT:     MQTT{Discovery: true, DiscoveryPrefix: "homeassistant", FacesPerSecond: 5},
		Button:   Button{ActiveLow: true},
		Web:      Web{Listen: "127.0.0.1:8780"},
		Log:      Log{Level: "info", Format: LogText},
	}
}

// DefaultPin returns the settings of a pin entry that gives only its name.
func DefaultPin() Pin {
	return Pin{Follow: FollowPresence, MinCount: 1, Pulse: 500 * time.Millisecond, Cooldown: 5 * time.Second}
}
