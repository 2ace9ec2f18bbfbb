package config

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"snowface/daemon/mqtt/address"
	"snowface/hw"
	"snowface/model"
)

// Limits of the lists.
const (
	MaxZones    = 32
	MaxMasks    = 32
	maxZoneName = 64
)

const longestTime = 24 * time.Hour

// Validate returns an [*Error] for the first value that cannot work.
func (c Config) Validate() error {
	if c.Version > Version {
		return keyError("version", "format %d is newer than this release reads (%d): upgrade snowface", c.Version, Version)
	}
	return cmp.Or(
		within("version", c.Version, 1, Version),
		unlessZero(c.ID, at("id", address.ValidateID(c.ID))),
		c.Camera.validate(), c.Detector.validate(), c.Presence.validate(), c.validateAreas(),
		c.MQTT.validate(), c.validatePins(), c.Web.validate(),
	)
}

func (c Camera) validate() error {
	return cmp.Or(
		require(c.Source != "", "camera.source", "is empty: use auto, a device, a URL or a file"),
		within("camera.width", c.Width, 32, 8192),
		within("camera.height", c.Height, 32, 8192),
		within("camera.fps", c.FPS, 0.5, 240),
		require(slices.Contains([]int{0, 90, 180, 270}, c.Rotation), "camera.rotation",
			"%d is not 0, 90, 180 or 270: the nearest valid value is %d", c.Rotation, (c.Rotation%360+360+45)/90%4*90),
		at("camera.source", c.Options().Validate()),
	)
}

func (d Detector) validate() error {
	return cmp.Or(
		within("detector.threshold", d.Threshold, 0, 1),
		within("detector.min_face", d.MinFace, model.SmallestFace, model.MaxSide),
		unlessZero(d.MaxFace, within("detector.max_face", d.MaxFace, d.MinFace, model.MaxSide)),
		within("detector.threads", d.Threads, 1, model.MaxThreads),
		within("detector.full_scan_every", d.FullScanEvery, 0, time.Second),
	)
}

func (p Presence) validate() error {
	return cmp.Or(
		within("presence.hold", p.Hold, 0, longestTime),
		within("presence.glance", p.Glance, 0, 10*time.Minute),
		unlessZero(p.StaticAfter, within("presence.static_after", p.StaticAfter, time.Second, longestTime)),
	)
}

func (c Config) validateAreas() error {
	if err := cmp.Or(
		require(len(c.Zones) <= MaxZones, "zones", "there are %d, and at most %d are allowed", len(c.Zones), MaxZones),
		require(len(c.Masks) <= MaxMasks, "masks", "there are %d, and at most %d are allowed", len(c.Masks), MaxMasks),
	); err != nil {
		return err
	}
	var err error
	for i, zone := range c.Zones {
		key := indexKey("zones", i)
		err = cmp.Or(err,
			require(strings.TrimSpace(zone.Name) != "" && utf8.RuneCountInString(zone.Name) <= maxZoneName,
				key+".name", "a zone needs a name of 1 to %d characters", maxZoneName),
			require(slices.Index(c.zoneNames(), zone.Name) == i, key+".name", "another zone is named %q", zone.Name),
			zone.validate(key),
		)
	}
	for i, mask := range c.Masks {
		err = cmp.Or(err, mask.validate(indexKey("masks", i)))
	}
	return err
}

func (c Config) zoneNames() []string {
	names := make([]string, len(c.Zones))
	for i, zone := range c.Zones {
		names[i] = zone.Name
	}
	return names
}

func (a Area) validate(key string) error {
	const smallest, rounding = 0.001, 0.002
	return cmp.Or(
		require(max(a.X, a.Y, a.W, a.H) <= 1+rounding, key, "x, y, w and h are fractions of the picture, from 0 to 1, not pixels"),
		within(key+".x", a.X, 0, 1-smallest), within(key+".y", a.Y, 0, 1-smallest),
		within(key+".w", a.W, smallest, 1), within(key+".h", a.H, smallest, 1),
		require(a.X+a.W <= 1+rounding, key+".w", "%v reaches past the right edge: the nearest valid value is %.3g", a.W, 1-a.X),
		require(a.Y+a.H <= 1+rounding, key+".h", "%v reaches past the bottom edge: the nearest valid value is %.3g", a.H, 1-a.Y),
	)
}

func (m MQTT) validate() error {
	broker, err := address.ParseBroker(m.Broker)
	return cmp.Or(
		unlessZero(m.Broker, at("mqtt.broker", err)),
		unlessZero(m.Broker, require(broker.TLS || m.CAFile+m.CertFile == "", "mqtt.broker",
			"certificates are set but the connection would be plain text: start the URL with mqtts://")),
		require(m.Password == "" || m.PasswordFile == "", "mqtt.password_file", "set either password or password_file"),
		require(m.CertFile == "" || m.KeyFile != "", "mqtt.cert_file", "needs key_file too"),
		require(m.KeyFile == "" || m.CertFile != "", "mqtt.key_file", "needs cert_file too"),
		at("mqtt.discovery_prefix", address.ValidatePrefix(m.DiscoveryPrefix)),
		within("mqtt.faces_per_second", m.FacesPerSecond, 0, 240),
	)
}

func (c Config) validatePins() error {
	users := map[hw.Wire]string{}
	claim := func(key, name, chip string) error {
		pin, err := hw.ParsePin(name)
		if err != nil {
			return at(key+".pin", err)
		}
		wire := hw.Wire{Chip: chip, Pin: pin}
		if user, taken := users[wire]; taken {
			return keyError(key+".pin", "%v is already used by %s", wire, user)
		}
		users[wire] = key
		return nil
	}
	for i, pin := range c.Pins {
		key := indexKey("pins", i)
		if err := cmp.Or(
			claim(key, pin.Pin, pin.Chip),
			unlessZero(pin.Zone, at(key+".zone", c.findZone(pin.Zone))),
			within(key+".min_count", pin.MinCount, 1, 100),
			within(key+".pulse", pin.Pulse, time.Millisecond, longestTime),
			within(key+".cooldown", pin.Cooldown, 0, longestTime),
			within(key+".longest_on", pin.LongestOn, 0, longestTime),
			within(key+".shortest_off", pin.ShortestOff, 0, longestTime),
		); err != nil {
			return err
		}
	}
	return unlessZero(c.Button.Pin, claim("button", c.Button.Pin, c.Button.Chip))
}

func (c Config) findZone(name string) error {
	names := c.zoneNames()
	switch {
	case slices.Contains(names, name):
		return nil
	case len(names) == 0:
		return fmt.Errorf("there is no zone named %q: add it under zones", name)
	}
	return fmt.Errorf("there is no zone named %q: did you mean %q?", name, nearest(name, names))
}

func (w Web) validate() error {
	if w.Listen == "" {
		return nil
	}
	host, port, err := net.SplitHostPort(w.Listen)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return keyError("web.listen", `%q is not an address and port such as %s; "" turns the page off`, w.Listen, Default().Web.Listen)
	}
	if w.PasswordFile != "" {
		return require(w.Password == "", "web.password_file", "set either password or password_file")
	}
	if ip, _ := netip.ParseAddr(host); ip.IsLoopback() || strings.EqualFold(host, "localhost") {
		return nil
	}
	password, err := w.ReadPassword()
	return cmp.Or(at("web.password", err),
		require(password != "", "web.listen", "%s shows the camera to the network: set web.password or web.password_file", w.Listen))
}

func within[T int | float64 | time.Duration](key string, value, low, high T) error {
	return require(value >= low && value <= high, key,
		"%v is not from %v to %v: the nearest valid value is %v", value, low, high, min(max(value, low), high))
}

func require(holds bool, key, format string, args ...any) error {
	if holds {
		return nil
	}
	return keyError(key, format, args...)
}

// unlessZero waives a check for the value that turns a setting off.
func unlessZero[T comparable](value T, err error) error {
	var zero T
	if value == zero {
		return nil
	}
	return err
}

func at(key string, err error) error {
	if err == nil {
		return nil
	}
	return &Error{Key: key, Err: err}
}
