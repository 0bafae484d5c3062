package remote

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"baton/board"
)

// ErrUnreachable is wrapped by every failure to reach the hub.
var ErrUnreachable = errors.New("the hub cannot be reached")

// Link is a runner's connection to its hub.
type Link struct {
	origin string
	header http.Header
	http   *http.Client
}

// Pin is the part of a token that names the hub's own certificate.
func Pin(certificate *x509.Certificate) string {
	return fmt.Sprintf("%x", sha256.Sum256(certificate.RawSubjectPublicKeyInfo))
}

// NewLink checks an address and a token, and sends nothing yet.
func NewLink(address, token, runner, version string) (*Link, error) {
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https":
		return nil, fmt.Errorf("%q is not the address of a hub; write it like https://hub.example.com:7443", address)
	case u.Scheme == "http" && u.Hostname() != "localhost" && !net.ParseIP(u.Hostname()).IsLoopback():
		return nil, fmt.Errorf("%s would carry code and the token unencrypted; start the hub with --listen-tls, and use https", address)
	}
	secret, pin, _ := strings.Cut(strings.TrimSpace(token), ".")
	transport := &http.Transport{MaxIdleConnsPerHost: 64, IdleConnTimeout: time.Minute, TLSHandshakeTimeout: 10 * time.Second, TLSClientConfig: pinned(pin),
		// Keep-alives are how a call notices that the hub's machine has gone.
		DialContext: (&net.Dialer{Timeout: 5 * time.Second, KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 5 * time.Second, Interval: 2 * time.Second, Count: 5}}).DialContext}
	header := http.Header{"Authorization": {"Bearer " + secret}, runnerHeader: {runner}, versionHeader: {version}}
	return &Link{u.Scheme + "://" + u.Host, header, &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}, nil
}

// pinned trusts only the key that the token names. With no pin, it trusts the system's authorities.
func pinned(pin string) *tls.Config {
	if pin == "" {
		return nil
	}
	return &tls.Config{InsecureSkipVerify: true, VerifyConnection: func(state tls.ConnectionState) error {
		if Pin(state.PeerCertificates[0]) != pin {
			return fmt.Errorf("%w: the certificate at that address is not the one that the token names", ErrRejected)
		}
		return nil
	}}
}

// post sends one request, and has read take in a successful reply.
func (l *Link) post(ctx context.Context, path string, body []byte, read func(io.Reader) error) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, l.origin+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header = l.header
	res, err := l.http.Do(req)
	if _, distrusted := errors.AsType[*tls.CertificateVerificationError](err); distrusted {
		return fmt.Errorf("%w: %w; a token made while the hub runs with --listen-tls names its certificate", ErrRejected, err)
	} else if errors.Is(err, ErrRejected) {
		return err
	} else if err != nil {
		return fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	defer res.Body.Close()
	reply, err := io.ReadAll(res.Body)
	var e board.Error
	switch {
	case err != nil:
		return fmt.Errorf("%w: %w", ErrUnreachable, err)
	case res.StatusCode == http.StatusOK:
		return read(bytes.NewReader(reply))
	case json.Unmarshal(reply, &e) != nil || e.Code == "":
		return fmt.Errorf("%w: something at %s answered %s", ErrUnreachable, l.origin, res.Status)
	}
	return unpack(e)
}

func ignore(io.Reader) error { return nil }

// patiently waits for a hub that is down. Every call is safe to repeat.
func patiently(ctx context.Context, try func() error) error {
	for {
		if err := try(); !errors.Is(err, ErrUnreachable) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(500 * time.Millisecond):
		}
	}
}

// once calls a method of the hub.
func once[T any](ctx context.Context, l *Link, method string, args ...any) (out T, err error) {
	body, err := json.Marshal(args)
	if err == nil {
		err = l.post(ctx, callPath+method, body, func(reply io.Reader) error { return json.NewDecoder(reply).Decode(&out) })
	}
	return out, err
}

// call is once, for as long as it takes.
func call[T any](ctx context.Context, l *Link, method string, args ...any) (out T, err error) {
	err = patiently(ctx, func() (err error) {
		out, err = once[T](ctx, l, method, args...)
		return err
	})
	return out, err
}

// do is call for a method that returns only an error.
func do(ctx context.Context, l *Link, method string, args ...any) error {
	_, err := call[struct{}](ctx, l, method, args...)
	return err
}
