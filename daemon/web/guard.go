package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"snowface/daemon/config"
)

// Wrong passwords are limited for each client address.
const (
	maxGuesses  = 10
	guessPeriod = time.Minute
	maxGuessers = 1024
)

const contentPolicy = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// guard keeps out strangers, and other sites open in the user's browser.
type guard struct {
	next     http.Handler
	password config.Secret

	mu      sync.Mutex
	since   time.Time
	guesses map[string]int
}

func newGuard(password config.Secret, next http.Handler) *guard {
	return &guard{password: password, next: http.NewCrossOriginProtection().Handler(next)}
}

func (g *guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Cache-Control", "no-store")
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	// Browsers send no Sec-Fetch-Site over plain HTTP to another machine, but
	// still obey this, so no other site can embed the picture.
	header.Set("Cross-Origin-Resource-Policy", "same-origin")

	switch direct := isDirect(r.Host); {
	case fromOtherSite(r):
		http.Error(w, "other sites may not use this page", http.StatusForbidden)
	case direct && (g.password == "" || r.URL.Path == "/healthz"):
		g.next.ServeHTTP(w, r)
	case g.password == "":
		http.Error(w, "without web.password, this page answers only at localhost or an IP address", http.StatusForbidden)
	case g.login(w, r):
		g.next.ServeHTTP(w, r)
	}
}

// isDirect reports whether a Host header involves no DNS. Any other name may
// be another site's, pointed at this machine to pass the same-origin rule.
func isDirect(hostAndPort string) bool {
	host := (&url.URL{Host: hostAndPort}).Hostname()
	return isLocalhost(host) || net.ParseIP(host) != nil
}

func isLocalhost(host string) bool { return strings.EqualFold(host, "localhost") }

// fromOtherSite lets a link to the page through, and nothing else that another origin starts.
func fromOtherSite(r *http.Request) bool {
	switch r.Header.Get("Sec-Fetch-Site") {
	case "", "none", "same-origin":
		return false
	}
	return r.URL.Path != "/" || r.Header.Get("Sec-Fetch-Dest") != "document"
}

// login checks the password under any user name, and answers a failure itself.
func (g *guard) login(w http.ResponseWriter, r *http.Request) bool {
	if _, password, given := r.BasicAuth(); given {
		client, _, _ := net.SplitHostPort(r.RemoteAddr)
		switch right, allowed := g.try(client, password, time.Now()); {
		case !allowed:
			w.Header().Set("Retry-After", "60")
			http.Error(w, "too many wrong passwords: wait a minute", http.StatusTooManyRequests)
			return false
		case right:
			return true
		}
	}
	w.Header().Set("WWW-Authenticate", `Basic realm="Snowface", charset="UTF-8"`)
	http.Error(w, "this page needs its password, with any user name", http.StatusUnauthorized)
	return false
}

func (g *guard) try(client, password string, now time.Time) (right, allowed bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if now.Sub(g.since) >= guessPeriod {
		g.since, g.guesses = now, map[string]int{}
	}
	if g.guesses[client] >= maxGuesses || len(g.guesses) >= maxGuessers {
		return false, false
	}
	got, want := sha256.Sum256([]byte(password)), sha256.Sum256([]byte(g.password))
	if subtle.ConstantTimeCompare(got[:], want[:]) == 1 {
		return true, true
	}
	g.guesses[client]++
	return false, true
}
