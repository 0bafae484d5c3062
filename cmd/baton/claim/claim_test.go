package claim_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/cmd/baton/claim"
	"baton/ui/client"
)

func take(t *testing.T, state string) *claim.Claim {
	c, err := claim.Take(state)
	require.NoError(t, err)
	return c
}

func TestOneClaimAtATimeAndOneTokenForAll(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	first := take(t, state)
	token, err := first.Token()
	require.NoError(t, err)
	assert.Nil(t, take(t, state))
	first.Release()
	second := take(t, state)
	defer second.Release()
	again, err := second.Token()
	require.NoError(t, err)
	assert.Equal(t, token, again)
}

func TestADeadHubsAddressIsIgnoredEvenWhileAnotherStarts(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(state, "hub.json"), []byte(`{"url": "http://127.0.0.1:1", "token": "t"}`), 0o600))
	defer take(t, state).Release()
	_, running := claim.Find(state)
	assert.False(t, running)
}

func TestTheTokenIsNotSentOnceItsHubHasGone(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	port := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = w.Write([]byte("{}"))
	}))
	defer port.Close()
	state := t.TempDir()
	c := take(t, state)
	require.NoError(t, c.Publish(claim.Address{URL: port.URL, Token: "secret"}))
	address, running := claim.Find(state)
	require.True(t, running)
	hub, ctx := client.New(address.URL, address.Token), address.Guard(t.Context(), state)
	_, err := hub.Overview(ctx)
	require.NoError(t, err)

	c.Release()
	_, err = hub.Overview(ctx)
	assert.ErrorIs(t, err, client.ErrGone)
	assert.EqualValues(t, 1, requests.Load())
}

func TestOnlyLoopbackIsListenedOn(t *testing.T) {
	t.Parallel()
	for _, setting := range []string{":7420", "0.0.0.0:7420", "[::]:1", "example.com:80", "7420", "127.0.0.1:99999"} {
		_, err := claim.ParseListen(setting)
		assert.ErrorContains(t, err, "BATON_LISTEN", setting)
	}
	for _, setting := range []string{"", "localhost:0", "[::1]:80"} {
		_, err := claim.ParseListen(setting)
		assert.NoError(t, err, setting)
	}
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer taken.Close()
	_, err = claim.Listen(taken.Addr().String())
	assert.ErrorContains(t, err, "set BATON_LISTEN to another port")
}
