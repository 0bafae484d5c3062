package ui

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryRouteNeedsTheToken(t *testing.T) {
	t.Parallel()
	s := sample().server()
	for _, r := range s.Echo().Routes() {
		if strings.HasPrefix(r.Path, "/static/") {
			continue
		}
		method := pick(r.Method == echo.RouteNotFound, http.MethodGet, r.Method)
		for _, header := range []string{"", "Bearer", "Bearer wrong", "Basic " + token} {
			assert.Equal(t, http.StatusUnauthorized, ask(s, method, r.Path, nil, "Authorization", header).Code, r.Path)
		}
	}
}

func TestAServerWithNoTokenOpensToNobody(t *testing.T) {
	t.Parallel()
	s := New(Options{Hub: sample()})
	assert.Equal(t, http.StatusUnauthorized, ask(s, http.MethodGet, "/", nil, "Authorization", "Bearer ").Code)
	assert.Equal(t, http.StatusUnauthorized, ask(s, http.MethodGet, "/signin?token=", nil).Code)
}

// signIn returns the cookie, as a header's value, and where the browser is sent.
func signIn(t *testing.T, s *Server, path string) (cookie string, to *url.URL) {
	w := ask(s, http.MethodGet, SignInURL("", token, path), nil, "Accept", "text/html")
	require.Equal(t, http.StatusSeeOther, w.Code)
	to, err := url.Parse(w.Header().Get("Location"))
	require.NoError(t, err)
	cookie, attributes, _ := strings.Cut(w.Header().Get("Set-Cookie"), ";")
	assert.Contains(t, attributes, "HttpOnly")
	assert.NotContains(t, cookie+to.String(), token)
	return cookie, to
}

func TestTheCookieAloneOnlyLooks(t *testing.T) {
	t.Parallel()
	cookie, to := signIn(t, sample().server(), "/boards/export?q=csv")
	assert.Equal(t, "/boards/export?q=csv", to.RequestURI())
	restarted, key := sample().server(), strings.TrimPrefix(to.Fragment, "key=")

	for _, path := range []string{"/boards/export", "/settings"} {
		w := ask(restarted, http.MethodGet, path, nil, "Cookie", cookie)
		assert.Equal(t, http.StatusOK, w.Code)
		for _, secret := range []string{key, token, "hooks.example"} {
			assert.NotContains(t, w.Body.String(), secret)
		}
	}
	assert.Equal(t, http.StatusUnauthorized, ask(restarted, http.MethodGet, "/api/v1/settings", nil, "Cookie", cookie).Code)
	assert.Equal(t, http.StatusUnauthorized, ask(restarted, http.MethodPost, "/api/v1/demo", nil, "Cookie", cookie).Code)
	assert.Equal(t, http.StatusUnauthorized, ask(restarted, http.MethodPost, "/api/v1/demo", nil, keyHeader, key).Code)
	assert.Equal(t, http.StatusOK, ask(restarted, http.MethodPost, "/api/v1/demo", nil, "Cookie", cookie, keyHeader, key).Code)
}

func TestSigningInLeadsNowhereElse(t *testing.T) {
	t.Parallel()
	for _, path := range []string{"https://other.example/x", "//other.example", `/\other.example`, "/%2Fother.example", "/\t/other.example", "javascript:go()"} {
		_, to := signIn(t, sample().server(), path)
		assert.Regexp(t, `^/(#|[\w%])`, to.String(), path)
	}
}

func TestForeignHostsAndOriginsAreRefused(t *testing.T) {
	t.Parallel()
	s := sample().server()
	for _, c := range []struct {
		want    int
		path    string
		headers []string
	}{
		{200, "/", []string{"Host", "LOCALHOST:9"}},
		{200, "/", []string{"Host", "[::1]:7420"}},
		{200, "/", []string{"Host", "hub.example:443"}},
		{403, "/", []string{"Host", "other.example"}},
		{403, "/", []string{"Host", "localhost.other.example:7420"}},
		{200, "/api/v1/boards", []string{"Origin", "http://127.0.0.1:7420", "Sec-Fetch-Site", "same-origin"}},
		{403, "/api/v1/boards", []string{"Origin", "http://127.0.0.1:3000"}},
		{403, "/api/v1/boards", []string{"Origin", "null"}},
		{403, "/api/v1/boards", []string{"Sec-Fetch-Site", "same-site", "Sec-Fetch-Dest", "document"}},
		{403, "/", []string{"Sec-Fetch-Site", "same-site", "Sec-Fetch-Dest", "iframe"}},
		{200, "/", []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document"}},
	} {
		w := ask(s, http.MethodGet, c.path, nil, append(c.headers, "Authorization", "Bearer "+token)...)
		assert.Equal(t, c.want, w.Code, c.headers)
		assert.Contains(t, w.Header().Get("Content-Security-Policy"), "script-src 'self';")
	}
}
