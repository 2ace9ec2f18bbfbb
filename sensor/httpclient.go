package sensor

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/icholy/digest"
)

// pinPrefix starts a URL fragment that names the one certificate to trust.
const pinPrefix = "sha256="

// newClient returns a client that logs in, and uses no proxy.
func newClient(a address) *http.Client {
	transport := &http.Transport{DialContext: dial, DisableCompression: true, MaxResponseHeaderBytes: 64 << 10}
	if pin, ok := strings.CutPrefix(a.url.Fragment, pinPrefix); ok {
		transport.TLSClientConfig = &tls.Config{
			InsecureSkipVerify: true, // the pin takes the place of the usual check
			VerifyConnection: func(state tls.ConnectionState) error {
				if shown := fingerprint(state.PeerCertificates[0]); !strings.EqualFold(shown, strings.ReplaceAll(pin, ":", "")) {
					return fmt.Errorf("the camera's certificate is not the one in the URL, but %s%s", pinPrefix, shown)
				}
				return nil
			},
		}
	}
	return &http.Client{
		Transport: &login{Transport: transport, address: a},
		CheckRedirect: func(request *http.Request, via []*http.Request) error {
			request.Header.Del("Referer") // the query may hold a secret
			if len(via) > 5 {
				return errors.New("too many redirects")
			}
			return nil
		},
	}
}

func fingerprint(c *x509.Certificate) string { return fmt.Sprintf("%x", sha256.Sum256(c.Raw)) }

// certificateAdvice is for the certificates that cameras sign themselves.
func certificateAdvice(err error) string {
	failure, ok := errors.AsType[*tls.CertificateVerificationError](err)
	if !ok || len(failure.UnverifiedCertificates) == 0 {
		return ""
	}
	return "; if this is the camera's own certificate, trust it by ending the URL with #" + pinPrefix + fingerprint(failure.UnverifiedCertificates[0])
}

// login answers Basic and Digest challenges. It waits for the first, so that a
// camera that offers Digest is never sent the password itself.
type login struct {
	*http.Transport
	address address

	basic     bool
	challenge *digest.Challenge
	answered  int // times, for this challenge
}

func (l *login) RoundTrip(request *http.Request) (*http.Response, error) {
	// A redirect must not lead the password to another host, or out of TLS.
	home := &l.address.url
	if l.address.user == "" || request.URL.Hostname() != home.Hostname() || home.Scheme == "https" && request.URL.Scheme != "https" {
		return l.Transport.RoundTrip(request)
	}
	response, err := l.send(request)
	if err != nil || response.StatusCode != http.StatusUnauthorized {
		return response, err
	}
	response.Body.Close()
	l.challenge, err = digest.FindChallenge(response.Header)
	l.basic, l.answered = err != nil && !digest.IsDigest(response.Header.Get("WWW-Authenticate")), 0
	return l.send(request)
}

func (l *login) send(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	switch a := &l.address; {
	case l.challenge != nil:
		l.answered++
		answer, err := digest.Digest(l.challenge, digest.Options{
			Method: request.Method, URI: request.URL.RequestURI(), Count: l.answered, Username: a.user, Password: a.password,
		})
		if err != nil {
			return nil, err
		}
		request.Header.Set("Authorization", answer.String())
	case l.basic:
		request.SetBasicAuth(a.user, a.password)
	}
	return l.Transport.RoundTrip(request)
}
