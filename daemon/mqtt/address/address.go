// Package address checks the names that say where MQTT messages go. It is apart
// from package mqtt so that the configuration can use it.
package address

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Broker is a parsed broker URL.
type Broker struct {
	HostPort           string
	TLS                bool
	Username, Password string
}

// String leaves out the login.
func (b Broker) String() string {
	if b.TLS {
		return "mqtts://" + b.HostPort
	}
	return "mqtt://" + b.HostPort
}

// ParseBroker reads [scheme://][user[:password]@]host[:port]. The login may be
// percent-encoded or hold punctuation as it is. No error repeats any of it.
func ParseBroker(text string) (Broker, error) {
	var broker Broker
	rest, port := strings.TrimSpace(text), "1883"
	if scheme, after, found := strings.Cut(rest, "://"); found {
		switch strings.ToLower(scheme) {
		case "mqtt", "tcp":
		case "mqtts", "ssl", "tls":
			broker.TLS, port = true, "8883"
		default:
			return Broker{}, errors.New("a broker's URL must start with mqtt:// or, for TLS, mqtts://")
		}
		rest = after
	}
	if at := strings.LastIndexByte(rest, '@'); at >= 0 {
		username, password, _ := strings.Cut(rest[:at], ":")
		broker.Username, broker.Password, rest = unescape(username), unescape(password), rest[at+1:]
	}
	rest = strings.TrimSuffix(rest, "/")
	parsed, err := url.Parse("//" + rest)
	if err != nil || parsed.Hostname() == "" || strings.ContainsAny(rest, "/?#") ||
		strings.Contains(parsed.Hostname(), ":") && !strings.HasPrefix(rest, "[") {
		return Broker{}, errors.New("a broker is written as host, host:1883 or mqtt://user:password@host:1883, with an IPv6 address in brackets")
	}
	port = cmp.Or(parsed.Port(), port)
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		return Broker{}, errors.New("a broker's port must be from 1 to 65535")
	}
	broker.HostPort = net.JoinHostPort(parsed.Hostname(), port)
	return broker, nil
}

// unescape takes text with a stray percent sign as it is.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

var validID = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// ValidateID checks a device id against what Home Assistant allows in a topic.
func ValidateID(id string) error {
	if !validID.MatchString(id) {
		return fmt.Errorf("device id %q: use 1 to 64 letters, digits, _ and -", id)
	}
	return nil
}

// ValidatePrefix checks the start of Home Assistant's topics.
func ValidatePrefix(prefix string) error {
	for level := range strings.SplitSeq(prefix, "/") {
		if level == "" || strings.ContainsFunc(level, reserved) || prefix[0] == '$' || len(prefix) > 200 {
			return fmt.Errorf("topic prefix %q: use a name such as homeassistant, with no +, # or slash at its ends", prefix)
		}
	}
	return nil
}

// Level turns any name into one level of a topic, by percent-encoding what MQTT
// reserves or forbids. Different names give different levels.
func Level(name string) string {
	return Escape(name, '%', func(r rune) bool { return reserved(r) || r == '%' })
}

// Escape writes each byte of the unsafe characters as the mark and two hex digits.
func Escape(name string, mark byte, unsafe func(rune) bool) string {
	var escaped strings.Builder
	for len(name) > 0 {
		r, size := utf8.DecodeRuneInString(name)
		if unsafe(r) {
			for _, b := range []byte(name[:size]) {
				fmt.Fprintf(&escaped, "%c%02X", mark, b)
			}
		} else {
			escaped.WriteString(name[:size])
		}
		name = name[size:]
	}
	return escaped.String()
}

// reserved includes what makes a broker hang up: bad UTF-8, control characters and non-characters.
func reserved(r rune) bool {
	return r == '/' || r == '+' || r == '#' || r == utf8.RuneError ||
		unicode.IsControl(r) || unicode.Is(unicode.Noncharacter_Code_Point, r)
}
