package sensor

import (
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"
)

const hidden = "xxxxx"

var (
	schemePrefix = regexp.MustCompile(`^\s*\w+://`)
	// Many cameras take their login in the query or the path.
	secretParameter = regexp.MustCompile(`(?i)(?:pas|psw|pw|token|key|secret|auth|sig)[a-z]*=([^&]+)`)
)

// Redact returns a source string without its password, fit for a log. It
// hides too much rather than too little, and takes strings that are no URL.
func Redact(source string) string {
	// A password may look like a parameter, and a parameter like a login, so
	// both are marked before either is taken out.
	secret := make([]bool, len(source)+1)
	mark := func(from, to int) {
		for i := from; i < to; i++ {
			secret[i] = true
		}
	}
	for _, match := range secretParameter.FindAllStringSubmatchIndex(source, -1) {
		mark(match[2], match[3])
	}
	login := len(schemePrefix.FindString(source))
	if colon := strings.Index(source[login:], ":"); colon >= 0 {
		mark(login+colon+1, strings.LastIndex(source, "@"))
	}
	var shown strings.Builder
	for i := range len(source) {
		if !secret[i] {
			shown.WriteByte(source[i])
		} else if !secret[i+1] {
			shown.WriteString(hidden)
		}
	}
	return shown.String()
}

// address is the URL of a network camera.
type address struct {
	url          url.URL // without the login
	shown        string
	user         string
	password     string
	passwordFile string
}

// What is a host, and not the start of a login.
var (
	plainHost     = regexp.MustCompile(`^(localhost|[\w-]+(\.[\w-]+)*\.[a-zA-Z]{2,}|\d+(\.\d+){3}|\[[^]]+\])(:\d+)?$`)
	portThenQuery = regexp.MustCompile(`^[\w-]+:\d+/[^@]*\?\w+=`)
)

// parseAddress takes a password as people paste it: percent-encoded or not.
func parseAddress(source, passwordFile string) (address, error) {
	a := address{shown: Redact(source), passwordFile: passwordFile}
	scheme, rest, _ := strings.Cut(source, "://")
	at := strings.LastIndex(rest, "@")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 && end < at {
		// The last @ is in the path, unless the password holds one of /?#.
		first := strings.LastIndex(rest[:end], "@")
		if plainHost.MatchString(rest[first+1:end]) || !strings.Contains(rest[:end], ":") || portThenQuery.MatchString(rest[:at]) {
			at = first
		}
	}
	if at >= 0 {
		user, password, _ := strings.Cut(rest[:at], ":")
		a.user, a.password = unescape(user), unescape(password)
	}
	parsed, err := url.Parse(scheme + "://" + rest[at+1:])
	switch {
	case err != nil || parsed.Hostname() == "": // err would quote the URL
		return a, fmt.Errorf("source %q is not a valid URL: write %s://user:password@host:port/path", a.shown, scheme)
	case passwordFile != "" && a.user == "":
		return a, fmt.Errorf("a camera password file needs a user name in the source, as in %s://admin@%s/", scheme, parsed.Host)
	case passwordFile != "" && a.password != "":
		return a, errors.New("the camera's password is both in the source and in a file: keep one")
	}
	a.url = *parsed
	return a, nil
}

func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

// withPassword returns a with the password file read.
func (a address) withPassword() (address, error) {
	if a.passwordFile == "" {
		return a, nil
	}
	text, err := os.ReadFile(a.passwordFile)
	if err != nil {
		return a, fmt.Errorf("reading the camera's password: %w", err)
	}
	a.password = string(bytes.Trim(bytes.TrimPrefix(text, []byte("\ufeff")), "\r\n"))
	return a, nil
}

// withLogin returns the whole URL, secrets included.
func (a address) withLogin() string {
	if a.user != "" {
		a.url.User = url.UserPassword(a.user, a.password)
	}
	return a.url.String()
}

// scrub takes the secrets out of a text that another program or a server wrote.
func (a address) scrub(text string) string {
	text = strings.ReplaceAll(text, a.withLogin(), a.shown)
	encoded := strings.TrimPrefix(url.UserPassword("", a.password).String(), ":")
	secrets := []string{encoded, a.password}
	for _, match := range secretParameter.FindAllStringSubmatch(a.url.RequestURI(), -1) {
		secrets = append(secrets, match[1], unescape(match[1]))
	}
	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, hidden)
		}
	}
	return text
}
