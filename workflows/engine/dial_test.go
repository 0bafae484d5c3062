package engine

import (
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
)

func clearEnv(t *testing.T) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "TEMPORAL_") {
			t.Setenv(name, "")
		}
	}
}

// outside starts a server, and sets the variables that reach it.
func outside(t *testing.T) (address string) {
	clearEnv(t)
	s := start(t, t.TempDir()).server
	key, err := x509.MarshalPKCS8PrivateKey(s.tls.Certificates[0].PrivateKey)
	require.NoError(t, err)
	cert := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.tls.Certificates[0].Leaf.Raw}))
	savedOnWindows := filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(savedOnWindows, []byte("\ufeff"+strings.ReplaceAll(cert, "\n", "\r\n")), 0o600))
	t.Setenv("TEMPORAL_TLS_SERVER_CA_CERT_PATH", savedOnWindows)
	t.Setenv("TEMPORAL_TLS_CLIENT_CERT_DATA", cert)
	t.Setenv("TEMPORAL_TLS_CLIENT_KEY_DATA", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	t.Setenv("TEMPORAL_TLS_SERVER_NAME", serverName)
	return s.ports.frontend.String()
}

func TestDialRecoversOnlyItsOwnActivities(t *testing.T) {
	ctx, address := testContext(t), outside(t)
	dial := func(identity string) *Engine {
		e, err := Dial(ctx, address, Options{Identity: identity})
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, e.Close()) })
		return e
	}
	a := dial("a")
	w := work(t, a, hang)
	launch(t, a, "w", oneStep)
	awaitActivity(t, a, "w", enumspb.PENDING_ACTIVITY_STATE_STARTED, 1)

	require.NoError(t, dial("b").Recover(ctx, []string{"w"}))
	assert.EqualValues(t, 1, pendingActivity(t, a, "w").GetAttempt())
	require.NoError(t, dial("a").Recover(ctx, []string{"w"}))
	assert.EqualValues(t, 2, pendingActivity(t, a, "w").GetAttempt())
	w.Stop()

	t.Setenv("TEMPORAL_NAMESPACE", "missing")
	_, err := Dial(ctx, address, Options{})
	assert.ErrorContains(t, err, `no namespace "missing"`)
	t.Setenv("TEMPORAL_TLS", "false")
	_, err = Dial(ctx, address, Options{})
	assert.ErrorContains(t, err, "check the address, TEMPORAL_TLS*")
}

func TestDialRefusesBadAddresses(t *testing.T) {
	t.Parallel()
	for _, address := range []string{"", "localhost", "localhost:", "http://localhost", "http://localhost:7233"} {
		_, err := Dial(t.Context(), address, Options{})
		assert.ErrorContains(t, err, "is not HOST:PORT", address)
	}
}

func TestSecuritySettings(t *testing.T) {
	for _, c := range []struct {
		env, err string
		tls      bool
	}{
		{env: ""},
		{env: "TLS=true", tls: true},
		{env: "API_KEY=k", tls: true},
		{env: "API_KEY=k TLS=false"},
		{env: "TLS_SERVER_NAME=n", tls: true},
		{env: "TLS=maybe", err: "true or false"},
		{env: "TLS_CLIENT_CERT_DATA=x", err: "certificate and its key"},
		{env: "TLS_CLIENT_KEY_DATA=x TLS_CLIENT_KEY_PATH=y", err: "not both"},
		{env: "TLS_SERVER_CA_CERT_DATA=x", err: "must give a PEM certificate"},
		{env: "TLS_SERVER_CA_CERT_PATH=missing.pem", err: "read TEMPORAL_TLS_SERVER_CA_CERT_PATH"},
	} {
		t.Run(c.env, func(t *testing.T) {
			clearEnv(t)
			for setting := range strings.FieldsSeq(c.env) {
				name, value, _ := strings.Cut(setting, "=")
				t.Setenv("TEMPORAL_"+name, value)
			}
			var options client.Options
			err := secure(&options)
			if c.err != "" {
				assert.ErrorContains(t, err, c.err)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, c.tls, options.ConnectionOptions.TLS != nil)
			assert.Equal(t, strings.Contains(c.env, "API_KEY"), options.Credentials != nil)
		})
	}
}
