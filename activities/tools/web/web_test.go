package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/sandbox"
	"baton/activities/tools/tooltest"
	"baton/board"
)

var article = `<html><head><title>Retry policies</title><script>track()</script></head><body>
<nav><a href="/pricing">Pricing</a></nav><article><h2>Backing off</h2>` +
	strings.Repeat("<p>"+strings.Repeat("A client waits longer after each failure, so that a busy server can recover. ", 4)+"</p>", 6) +
	`<p>See <a href="limits">the limits</a>, café.</p><img src="data:image/png;base64,AAAA"><pre><code class="language-go">wait *= 2</code></pre>
<table><tr><th>Try</th><th>Wait</th></tr><tr><td>1</td><td>2 s</td></tr></table></article></body></html>`

type site struct {
	*tooltest.Worker
	url  string
	hits atomic.Int32
}

// newSite serves pages at an address that the user lists. Its other name, localhost, is a new host.
func newSite(t *testing.T, network string) *site {
	s := &site{Worker: tooltest.New(t, tooltest.Gate(t, "architect"))}
	pages := map[string][2]string{
		"/docs/retry": {"text/html", article},
		"/docs/list":  {"text/html; charset=iso-8859-1", "<ul><li><a href='a'>caf\xe9</a></ul>"},
		"/data":       {"application/json", strings.Repeat(" ", 2000) + `{"<b>": "é"}`},
		"/long":       {"text/plain", strings.Repeat("a line of text\n", 4000)},
		"/huge":       {"text/plain", strings.Repeat("x", maxBody+1)},
		"/deep":       {"text/html", strings.Repeat("<div>", 100_000)},
		"/paper":      {"application/pdf", "%PDF-1.7"},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.hits.Add(1)
		if page, ok := pages[r.URL.Path]; ok {
			w.Header().Set("Content-Type", page[0])
			fmt.Fprint(w, page[1])
		} else if r.URL.Path == "/moved" {
			w.Header().Set("Location", "//"+strings.Replace(r.Host, "127.0.0.1", "localhost", 1)+"/docs/retry")
			w.WriteHeader(http.StatusFound)
		} else if r.URL.Path == "/loop" {
			http.Redirect(w, r, "/loop", http.StatusFound)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	s.Add((&Fetcher{Config: sandbox.Config{Network: network, Hosts: []string{server.Listener.Addr().String()}}, Ask: s.Ask}).Tool())
	return s
}

func (s *site) fetch(path string, offset any) board.Entry {
	return s.Use("web_fetch", fmt.Sprintf(`{"url": %q, "offset": %v}`, s.url+path, offset))
}

func TestPagesBecomeMarkdown(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	text := s.fetch("/docs/retry", 0).Text
	for _, part := range []string{"# Retry policies", "## Backing off", "[the limits](" + s.url + "/docs/limits), café", "```go\nwait *= 2", "| Try | Wait |"} {
		assert.Contains(t, text, part)
	}
	assert.NotRegexp(t, "Pricing|track|base64", text)
	assert.Contains(t, s.fetch("/docs/list", 0).Text, "- [café]("+s.url+"/docs/a)")
	assert.Contains(t, s.fetch("/data", 0).Text, `{"<b>": "é"}`)
	assert.Empty(t, s.Asked)

	for path, why := range map[string]string{"/huge": "over 5 MB", "/paper": "not text", "/gone": "404 Not Found", "/loop": "more than 10 times", "/deep": "cannot be shown"} {
		result := s.fetch(path, 0)
		assert.True(t, result.Failed, path)
		assert.Contains(t, result.Text, why)
	}
}

func TestACostlyPageIsPlainText(t *testing.T) {
	t.Parallel()
	for _, page := range []string{
		"<table><tr><th>word<tr><td colspan=2000000000 rowspan=2000000000>word",
		"<table><tr>" + strings.Repeat("<th>word", 5000) + strings.Repeat("<tr><td>word", 5000),
		strings.Repeat("<blockquote>", 500) + strings.Repeat("<p>word", 1000),
	} {
		text, err := markdown("<script>track()</script>"+page, &url.URL{})
		require.NoError(t, err)
		assert.Equal(t, strings.Count(page, "word"), strings.Count(text, "word"))
		assert.False(t, strings.ContainsAny(text, "|>("))
	}
}

func TestALongPageIsFetchedOnceAndReadInParts(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	lines := 0
	for next := []string{"", "0"}; next != nil; {
		text := s.fetch("/long", next[1]).Text
		lines += strings.Count(text, "a line of text\n")
		next = regexp.MustCompile(`offset (\d+)`).FindStringSubmatch(text)
	}
	assert.Equal(t, 4000, lines)
	assert.EqualValues(t, 1, s.hits.Load())
	assert.True(t, s.fetch("/long", 1<<20).Failed)
}

func TestARedirectToANewHostAsks(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	assert.True(t, s.fetch("/moved", 0).Denied)
	assert.EqualValues(t, 1, s.hits.Load(), "the new host was sent nothing")
	require.Len(t, s.Asked, 1)
	assert.Equal(t, board.HostGrant(strings.Replace(s.url, "http://127.0.0.1", "localhost", 1)), s.Asked[0].Grant)

	s.Answer.Yes = true
	assert.Contains(t, s.fetch("/moved", 0).Text, "Retry policies")

	open := newSite(t, sandbox.NetworkOpen)
	assert.Contains(t, open.fetch("/moved", 0).Text, "Retry policies")
	assert.Empty(t, open.Asked)
}

// Nothing here connects: the addresses are only classified.
func TestPrivateAddressesNeedListing(t *testing.T) {
	t.Parallel()
	f := &Fetcher{Config: sandbox.Config{Network: sandbox.NetworkOpen, Hosts: []string{"wiki.example", "*.example.org", "10.1.0.0/16"}}}
	for text, refused := range map[string]bool{
		"http://localhost:3000": true, "http://LOCALHOST.": true, "http://[::1]": true, "http://169.254.169.254": true,
		"http://[::ffff:192.168.0.1]": true, "http://10.2.0.1": true, "http://10.1.0.1": false, "example.com": false,
	} {
		address, err := parse(text)
		require.NoError(t, err)
		assert.Equal(t, refused, f.admit(t.Context(), address) != nil, text)
	}
	for dial, refused := range map[[2]string]bool{
		{"example.com", "203.0.113.5:443"}: false, {"example.com", "10.2.0.1:443"}: true, {"example.com", "127.0.0.1:443"}: true,
		{"wiki.example", "10.2.0.1:443"}: false, {"wiki.example", "169.254.169.254:443"}: true, {"a.example.org", "10.2.0.1:443"}: true,
	} {
		address, err := parse(dial[0])
		require.NoError(t, err)
		assert.Equal(t, refused, f.mayDial(address, dial[1]) != nil, dial)
	}
	for _, text := range []string{"", "file:///etc/hosts", "https://*.com", "https://me:pw@example.com", "https://example.com:0", "https://a b"} {
		_, err := parse(text)
		assert.Error(t, err, text)
	}
}

func TestSearch(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch query := r.FormValue("q"); {
		case r.URL.Path == "/web/search" && r.Header.Get("X-Subscription-Token") == "key of BRAVE_API_KEY":
			fmt.Fprintf(w, `{"web": {"results": [{"title": %q, "url": "https://example.com/", "description": "It&#x27;s here"}]}}`, query)
		case r.URL.Path == "/search" && r.FormValue("format") == "json" && r.Header.Get("X-Subscription-Token") == "":
			fmt.Fprintf(w, `{"results": [{"title": %q, "url": "https://example.com/", "content": "It's here"}]}`, query)
		default:
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	defer server.Close()
	search := func(s Search) board.Entry {
		require.NoError(t, s.Validate())
		w := tooltest.New(t, tooltest.Gate(t, "architect"))
		w.Add(s.Tool(func(name string) string { return "key of " + name }))
		return w.Use("web_search", `{"query": "a & b=c"}`)
	}
	const want = "1. a & b=c\nhttps://example.com/\nIt's here"
	assert.Equal(t, want, search(Search{Service: "SearXNG", URL: server.URL + "/"}).Text)
	assert.Equal(t, want, search(Search{Service: brave, URL: server.URL + "/web/search"}).Text)
	assert.Contains(t, search(Search{Service: searxng, URL: server.URL + "/closed"}).Text, "search.formats")
	assert.Contains(t, search(Search{Service: brave, URL: server.URL + "/web", KeyEnv: "OTHER"}).Text, "403")

	assert.ErrorContains(t, Search{Service: searxng}.Validate(), "search.url")
	assert.ErrorContains(t, Search{Service: brave}.Missing(func(string) string { return "" }), "BRAVE_API_KEY")
}
