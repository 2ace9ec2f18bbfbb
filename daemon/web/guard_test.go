package web

import (
	"encoding/base64"
	"errors"
	"net/http"
	"strconv"
	"testing"
	"time"
)

var privatePaths = []string{"/", "/main.js", "/status", "/metrics", "/events", "/picture.jpg"}

func basic(password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte("anyone:"+password))
}

func TestWithoutAPasswordOnlyNamesFreeOfDNSAreServed(t *testing.T) {
	f := start(t, "")
	for _, host := range []string{"localhost", "LOCALHOST:9000", "127.0.0.1:8780", "[::1]:8780"} {
		if got := f.get("/status", "Host", host); got.status != http.StatusOK {
			t.Errorf("%s: status %d", host, got.status)
		}
	}
	for _, host := range []string{"other.example:8780", "localhost.other.example", "127.0.0.1.other.example"} {
		for _, path := range append(privatePaths, "/healthz") {
			if got := f.get(path, "Host", host); got.status != http.StatusForbidden {
				t.Errorf("%s%s: status %d", host, path, got.status)
			}
		}
	}
}

func TestOtherSitesMayOnlyLinkToThePage(t *testing.T) {
	f := start(t, "")
	for _, site := range []string{"cross-site", "same-site"} {
		for _, path := range privatePaths {
			if got := f.get(path, "Sec-Fetch-Site", site, "Sec-Fetch-Dest", "iframe"); got.status != http.StatusForbidden {
				t.Errorf("%s %s: status %d", site, path, got.status)
			}
		}
		if got := f.get("/", "Sec-Fetch-Site", site, "Sec-Fetch-Dest", "document"); got.status != http.StatusOK {
			t.Errorf("%s link: status %d", site, got.status)
		}
	}
	if got := f.ask(http.MethodPatch, "/settings", `{"threshold": 1}`, "Origin", "http://other.example"); got.status != http.StatusForbidden {
		t.Errorf("a change from another origin: status %d", got.status)
	}
}

func TestPassword(t *testing.T) {
	const password = "pä:ss word"
	f := start(t, password)
	for _, path := range privatePaths {
		if none, wrong := f.get(path), f.get(path, "Authorization", basic("guess")); none.status != 401 || wrong.status != 401 {
			t.Errorf("%s: status %d without a password, %d with a wrong one", path, none.status, wrong.status)
		}
	}
	if got := f.get("/status", "Authorization", basic(password), "Host", "pi.example"); got.status != http.StatusOK {
		t.Errorf("right password: status %d", got.status)
	}
	if direct, named := f.get("/healthz"), f.get("/healthz", "Host", "other.example"); direct.status != 503 || named.status != 401 {
		t.Errorf("/healthz: status %d by address, %d by name", direct.status, named.status)
	}
	client := f.client()
	if _, err := client.Report(t.Context()); !errors.Is(err, ErrRefused) {
		t.Errorf("client without a password: %v", err)
	}
	client.Password = password
	if report, err := client.Report(t.Context()); err != nil || report.Device != "hall" {
		t.Errorf("client with the password: %+v, %v", report, err)
	}
}

func TestGuessesAreLimitedForEachClient(t *testing.T) {
	g, now := newGuard("secret", http.NotFoundHandler()), time.Now()
	for i := range maxGuesses {
		if right, allowed := g.try("a", strconv.Itoa(i), now); right || !allowed {
			t.Fatalf("guess %d: right %v, allowed %v", i, right, allowed)
		}
	}
	if right, allowed := g.try("a", "secret", now); right || allowed {
		t.Error("one guess too many was judged")
	}
	if right, _ := g.try("b", "secret", now); !right {
		t.Error("another client was locked out")
	}
	if right, _ := g.try("a", "secret", now.Add(guessPeriod)); !right {
		t.Error("the limit did not end")
	}
	for i := range 2 * maxGuessers {
		g.try(strconv.Itoa(i), "guess", now.Add(guessPeriod))
	}
	if len(g.guesses) > maxGuessers {
		t.Errorf("%d clients remembered", len(g.guesses))
	}
}
