package engine

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/server/common/rpc/encryption"
)

const serverName = "temporal.baton.invalid"

// newTLS returns one configuration for both ends of every connection. Each end
// shows, and trusts only, a certificate whose key never leaves this process.
func newTLS() (*tls.Config, error) {
	certificate, err := newCertificate()
	if err != nil {
		return nil, fmt.Errorf("make a certificate: %w", err)
	}
	trusted := x509.NewCertPool()
	trusted.AddCert(certificate.Leaf)
	return &tls.Config{
		MinVersion:   tls.VersionTLS13,
		ServerName:   serverName,
		Certificates: []tls.Certificate{certificate},
		RootCAs:      trusted,
		ClientCAs:    trusted,
		ClientAuth:   tls.RequireAndVerifyClientCert,
	}, nil
}

func newCertificate() (tls.Certificate, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return tls.Certificate{}, err
	}
	template := &x509.Certificate{
		DNSNames:    []string{serverName},
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
		// The key dies with the process. Real dates would only let a wrong clock lock it out.
		NotBefore: time.Unix(0, 0),
		NotAfter:  time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return tls.Certificate{}, err
	}
	leaf, err := x509.ParseCertificate(der)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private, Leaf: leaf}, err
}

// tlsProvider gives the server the same configuration for every port.
type tlsProvider struct{ config *tls.Config }

func (p tlsProvider) GetInternodeServerConfig() (*tls.Config, error) { return p.config, nil }
func (p tlsProvider) GetInternodeClientConfig() (*tls.Config, error) { return p.config, nil }
func (p tlsProvider) GetFrontendServerConfig() (*tls.Config, error)  { return p.config, nil }
func (p tlsProvider) GetFrontendClientConfig() (*tls.Config, error)  { return p.config, nil }

func (tlsProvider) GetRemoteClusterClientConfig(string) (*tls.Config, error) {
	return nil, errors.New("the embedded server has no remote clusters")
}

func (tlsProvider) GetExpiringCerts(time.Duration) (expiring, expired encryption.CertExpirationMap, err error) {
	return nil, nil, nil
}
