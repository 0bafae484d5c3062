package ui

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"baton/board"
	"baton/ui/api"
)

// A browser sends a host's cookies to all of its ports, so any local server that the user visits
// sees ours. The cookie is therefore not the token, and only opens pages and the event stream.
// The rest of the API also takes a key, which signing in hands to our origin's own storage.
const (
	signInPath = "/signin"
	keyHeader  = "X-Baton-Key"
	cookieAge  = 30 * 24 * 60 * 60
)

// SignInURL is a link that signs a browser in, and goes on to path without the token.
func SignInURL(origin, token, path string) string {
	query := url.Values{"token": {token}}
	if path != "" && path != "/" {
		query.Set("to", path)
	}
	return origin + signInPath + "?" + query.Encode()
}

// secret is a value for one purpose, from which the token cannot be worked out.
func (s *Server) secret(purpose string) string {
	mac := hmac.New(sha256.New, []byte(s.Token))
	mac.Write([]byte(purpose))
	return hex.EncodeToString(mac.Sum(nil))
}

// cookieName differs between hubs, so that two on one host do not sign each other out.
func (s *Server) cookieName() string { return "baton_" + s.secret("name")[:8] }

func (s *Server) matches(given, want string) bool {
	return s.Token != "" && hmac.Equal([]byte(given), []byte(want))
}

func (s *Server) signIn(c echo.Context) error {
	if !s.matches(c.QueryParam("token"), s.Token) {
		return board.Errorf(api.Unauthorized, "this link is not for this hub; run baton to print one that is")
	}
	c.SetCookie(&http.Cookie{
		Name: s.cookieName(), Value: s.secret("cookie"), Path: "/", MaxAge: cookieAge,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: c.Scheme() == "https",
	})
	next := url.URL{Path: "/", Fragment: "key=" + s.secret("key")}
	if to, err := url.Parse(c.QueryParam("to")); err == nil {
		next.Path, next.RawQuery = "/"+strings.TrimLeft(to.Path, `/\`), to.RawQuery
	}
	return c.Redirect(http.StatusSeeOther, next.String())
}

// Private is middleware that refuses a request without the token or what signing in gave for it.
func (s *Server) Private(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if !s.authorized(c.Request()) {
			c.Response().Header().Set("WWW-Authenticate", "Bearer")
			return board.Errorf(api.Unauthorized, "not signed in; open the link that baton prints, or send the token in hub.json as a bearer token")
		}
		return next(c)
	}
}

func (s *Server) authorized(r *http.Request) bool {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return s.matches(token, s.Token)
	}
	signedIn := slices.ContainsFunc(r.CookiesNamed(s.cookieName()), func(c *http.Cookie) bool { return s.matches(c.Value, s.secret("cookie")) })
	onlyLooks := r.Method == http.MethodGet && (!isAPI(r) || r.URL.Path == api.Events.Path)
	return signedIn && (onlyLooks || s.matches(r.Header.Get(keyHeader), s.secret("key")))
}

func isAPI(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/api/") }

// ownHost stops DNS rebinding: a foreign name that resolves to this machine.
func (s *Server) ownHost(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		host := c.Request().Host
		name := (&url.URL{Host: host}).Hostname()
		named := func(h string) bool { return strings.EqualFold(h, name) || strings.EqualFold(h, host) }
		if named("localhost") || net.ParseIP(name).IsLoopback() || slices.ContainsFunc(s.Hosts, named) {
			return next(c)
		}
		return board.Errorf(api.Forbidden, "the hub does not answer to the name %q; use the address that baton prints", name)
	}
}

// ownOrigin lets another origin, even another port of this host, do nothing but link to a page.
func ownOrigin(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r := c.Request()
		origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
		link := r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document" && !isAPI(r)
		if origin != "" && origin != "http://"+r.Host && origin != "https://"+r.Host || strings.HasSuffix(site, "-site") && !link {
			return board.Errorf(api.Forbidden, "the hub takes no requests from other sites")
		}
		return next(c)
	}
}

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; " +
	"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

func secureHeaders(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		h := c.Response().Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		return next(c)
	}
}
