package engine

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
)

// Dial connects to an outside cluster, and checks that the namespace exists.
// It reads the variables that Temporal's own tools read:
//
//	TEMPORAL_NAMESPACE                         "default" if unset
//	TEMPORAL_API_KEY                           turns TLS on
//	TEMPORAL_TLS                               true or false
//	TEMPORAL_TLS_CLIENT_CERT_PATH or _DATA     each TEMPORAL_TLS_* turns TLS on
//	TEMPORAL_TLS_CLIENT_KEY_PATH or _DATA
//	TEMPORAL_TLS_SERVER_CA_CERT_PATH or _DATA
//	TEMPORAL_TLS_SERVER_NAME
//	TEMPORAL_TLS_DISABLE_HOST_VERIFICATION     true or false
func Dial(ctx context.Context, hostPort string, o Options) (*Engine, error) {
	if _, port, err := net.SplitHostPort(hostPort); err != nil || port == "" || strings.Contains(hostPort, "/") {
		return nil, fmt.Errorf("the Temporal address %q is not HOST:PORT, such as localhost:7233", hostPort)
	}
	options := o.client(hostPort, cmp.Or(os.Getenv("TEMPORAL_NAMESPACE"), defaultNamespace))
	if err := secure(&options); err != nil {
		return nil, err
	}
	c, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("connect to Temporal at %s (check the address, TEMPORAL_TLS* and TEMPORAL_API_KEY): %w", hostPort, err)
	}
	if err := checkNamespace(ctx, c, options.Namespace); err != nil {
		c.Close()
		return nil, fmt.Errorf("connect to Temporal at %s: %w", hostPort, err)
	}
	return &Engine{Client: c, Namespace: options.Namespace, identity: o.Identity}, nil
}

func checkNamespace(ctx context.Context, c client.Client, name string) error {
	_, err := c.WorkflowService().DescribeNamespace(ctx, &workflowservice.DescribeNamespaceRequest{Namespace: name})
	if is[*serviceerror.NamespaceNotFound](err) {
		return fmt.Errorf("it has no namespace %q: create it, or set TEMPORAL_NAMESPACE", name)
	}
	if err != nil {
		return fmt.Errorf("open namespace %q (check TEMPORAL_NAMESPACE and TEMPORAL_API_KEY): %w", name, err)
	}
	return nil
}

// secure sets the API key and TLS from the environment.
func secure(options *client.Options) error {
	key := strings.TrimSpace(os.Getenv("TEMPORAL_API_KEY"))
	if key != "" {
		options.Credentials = client.NewAPIKeyStaticCredentials(key)
	}
	config, err := tlsFromEnv()
	if err != nil {
		return err
	}
	implied := key != "" || config.Certificates != nil || config.RootCAs != nil || config.ServerName != "" || config.InsecureSkipVerify
	on, err := boolFromEnv("TEMPORAL_TLS", implied)
	if on {
		options.ConnectionOptions.TLS = config
	}
	options.ConnectionOptions.TLSDisabled = !on
	return err
}

func tlsFromEnv() (*tls.Config, error) {
	cert, certErr := pemFromEnv("TEMPORAL_TLS_CLIENT_CERT")
	key, keyErr := pemFromEnv("TEMPORAL_TLS_CLIENT_KEY")
	authority, authorityErr := pemFromEnv("TEMPORAL_TLS_SERVER_CA_CERT")
	unverified, flagErr := boolFromEnv("TEMPORAL_TLS_DISABLE_HOST_VERIFICATION", false)
	if err := errors.Join(certErr, keyErr, authorityErr, flagErr); err != nil {
		return nil, err
	}
	config := &tls.Config{ServerName: os.Getenv("TEMPORAL_TLS_SERVER_NAME"), InsecureSkipVerify: unverified}
	if cert != nil || key != nil {
		pair, err := tls.X509KeyPair(cert, key)
		if err != nil {
			return nil, fmt.Errorf("TEMPORAL_TLS_CLIENT_CERT_* and TEMPORAL_TLS_CLIENT_KEY_* must give a PEM certificate and its key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	if authority != nil {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(authority) {
			return nil, errors.New("TEMPORAL_TLS_SERVER_CA_CERT_* must give a PEM certificate")
		}
	}
	return config, nil
}

// pemFromEnv returns name_DATA, or the file at name_PATH, or nil if neither is set.
func pemFromEnv(name string) ([]byte, error) {
	path, data := os.Getenv(name+"_PATH"), os.Getenv(name+"_DATA")
	switch {
	case path != "" && data != "":
		return nil, fmt.Errorf("set %s_PATH or %[1]s_DATA, not both", name)
	case data != "":
		return []byte(data), nil
	case path == "":
		return nil, nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read %s_PATH: %w", name, err)
	}
	return []byte(strings.TrimPrefix(string(content), "\ufeff")), nil
}

func boolFromEnv(name string, unset bool) (bool, error) {
	text := os.Getenv(name)
	if text == "" {
		return unset, nil
	}
	value, err := strconv.ParseBool(text)
	if err != nil {
		return false, fmt.Errorf("%s is %q: set it to true or false", name, text)
	}
	return value, nil
}
