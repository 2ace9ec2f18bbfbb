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

// Many cameras take their login in the query or the path.
var secretParameter = regexp.MustCompile(`(?i)((?:pass|pwd|pas|psw|pw|token|key|secret|auth|sig)[a-z]*=)([^&]+)`)

// Redact returns a source string without its password, fit for a log. It
// hides too much rather than too little, and takes strings that are no URL.
func Redact(source string) string {
	start := 0
	if i := strings.Index(source, "://"); i >= 0 {
		start = i + len("://")
	}
	if at := strings.LastIndex(source, "@"); at > start {
		if colon := strings.Index(source[start:at], ":"); colon >= 0 {
			source = source[:start+colon+1] + hidden + source[at:]
		}
	}
	return secretParameter.ReplaceAllString(source, "${1}"+hidden)
}

// address is the URL of a network camera.
type address struct {
	url          url.URL // without the login
	shown        string
	user         string
	password     string
	passwordFile string
}

// plainHost matches what can only be a host, and not the start of a login.
var plainHost = regexp.MustCompile(`^(localhost|[\w-]+(\.[\w-]+)+|\[[^]]+\])(:\d+)?$`)

// parseAddress takes a password as people paste it: percent-encoded or not.
func parseAddress(source, passwordFile string) (address, error) {
	a := address{shown: Redact(source), passwordFile: passwordFile}
	scheme, rest, _ := strings.Cut(source, "://")
	at := strings.LastIndex(rest, "@")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 && end < at {
		// The last @ is in the path, unless the password holds one of /?#.
		if first := strings.LastIndex(rest[:end], "@"); plainHost.MatchString(rest[first+1 : end]) {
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
		secrets = append(secrets, match[2], unescape(match[2]))
	}
	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, hidden)
		}
	}
	return text
}
