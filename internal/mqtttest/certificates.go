package mqtttest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"time"
)

// Certificates are the PEM files of a private authority, and of one certificate
// from it that serves both a broker on 127.0.0.1 and a client.
type Certificates struct{ CA, Cert, Key string }

// NewCertificates makes certificates that are valid for a day from the given time.
func NewCertificates(t T, from time.Time) Certificates {
	t.Helper()
	folder := t.TempDir()
	write := func(name, kind string, der []byte, err error) string {
		must(t, err)
		path := filepath.Join(folder, name)
		must(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	newKey := func() *ecdsa.PrivateKey {
		key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		must(t, err)
		return key
	}
	authorityKey, key := newKey(), newKey()
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: "authority " + rand.Text()}, NotBefore: from, NotAfter: from.Add(24 * time.Hour),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	leaf := &x509.Certificate{
		Subject: pkix.Name{CommonName: "leaf"}, NotBefore: from, NotAfter: authority.NotAfter,
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	var files Certificates
	der, err := x509.CreateCertificate(rand.Reader, authority, authority, authorityKey.Public(), authorityKey)
	files.CA = write("ca.pem", "CERTIFICATE", der, err)
	der, err = x509.CreateCertificate(rand.Reader, leaf, authority, key.Public(), authorityKey)
	files.Cert = write("cert.pem", "CERTIFICATE", der, err)
	der, err = x509.MarshalPKCS8PrivateKey(key)
	files.Key = write("key.pem", "PRIVATE KEY", der, err)
	return files
}

// Lines make a broker's listener speak TLS. Clients must then use mqtts://.
func (c Certificates) Lines() []string {
	return []string{"cafile " + c.CA, "certfile " + c.Cert, "keyfile " + c.Key}
}
