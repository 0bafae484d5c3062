package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"

	"baton/activities/tools"
	"baton/board"
	"baton/modes"
)

const (
	searxng    = "searxng"
	brave      = "brave"
	braveURL   = "https://api.search.brave.com/res/v1/web"
	maxResults = 10
	maxQuery   = 400
)

// Search is `search:` in the user's config.
type Search struct {
	Service string `yaml:"service"` // searxng or brave
	URL     string `yaml:"url"`
	KeyEnv  string `yaml:"key_env"` // for Brave
}

// Result is one page that a search found.
type Result struct{ Title, URL, Snippet string }

func (s Search) is(service string) bool { return strings.EqualFold(s.Service, service) }

func (s Search) keyEnv() string { return cmp.Or(s.KeyEnv, "BRAVE_API_KEY") }

// Validate names a wrong setting and its fix.
func (s Search) Validate() error {
	address, err := url.Parse(s.URL)
	switch {
	case s == Search{}:
		return nil
	case !s.is(searxng) && !s.is(brave):
		return fmt.Errorf("search.service: %q is unknown; use searxng or brave", s.Service)
	case s.URL == "" && s.is(brave):
		return nil
	case err != nil || address.Host == "" || address.User != nil || defaultPorts[address.Scheme] == "":
		return errors.New("search.url: the service needs a web address, with no password; write one such as http://localhost:8888")
	}
	return nil
}

// Missing says why there can be no search, and how to get it. It is nil if there can.
func (s Search) Missing(getenv func(string) string) error {
	switch {
	case s.Service == "":
		return errors.New("no search service is set; set search.service in config.yaml to searxng, with its url, or to brave")
	case s.is(brave) && getenv(s.keyEnv()) == "":
		return errors.New("there is no key for Brave; export it as BRAVE_API_KEY, or as the variable that search.key_env names")
	}
	return nil
}

type searchArgs struct {
	Query string `json:"query"`
}

// Tool is web_search.
func (s Search) Tool(getenv func(string) string) tools.Tool {
	return tools.Simple(modes.WebSearch, "Search the web. The query leaves this machine, so put no secret or private code in it.", func(ctx context.Context, args searchArgs) (board.Entry, error) {
		if strings.TrimSpace(args.Query) == "" || len(args.Query) > maxQuery {
			return board.Entry{}, tools.Mistakef("The query must have 1 to %d characters.", maxQuery)
		}
		results, err := s.Find(ctx, getenv, args.Query)
		if err != nil {
			return board.Entry{}, cmp.Or(ctx.Err(), tools.Mistakef("The search failed: %v", err))
		}
		var text strings.Builder
		for i, r := range results {
			fmt.Fprintf(&text, "%d. %.200s\n%s\n%.500s\n\n", i+1, r.Title, r.URL, r.Snippet)
		}
		return tools.Say("%s", cmp.Or(strings.TrimSpace(text.String()), "Nothing was found."))
	})
}

// Find asks the service, which the user named and which so needs no place on the list of hosts.
func (s Search) Find(ctx context.Context, getenv func(string) string, query string) ([]Result, error) {
	address, err := url.Parse(strings.TrimSuffix(strings.TrimRight(cmp.Or(s.URL, braveURL), "/"), "/search") + "/search")
	if err != nil {
		return nil, err
	}
	header, values := http.Header{"Accept": {"application/json"}}, url.Values{"q": {query}}
	if s.is(brave) {
		header.Set("X-Subscription-Token", getenv(s.keyEnv()))
		values.Set("text_decorations", "false")
	} else {
		values.Set("format", "json")
	}
	address.RawQuery = values.Encode()
	r, err := get(ctx, http.DefaultTransport, address, header)
	switch {
	case err != nil:
		return nil, err
	case r.status == http.StatusForbidden && s.is(searxng):
		return nil, errors.New("SearXNG refused it; the user must add json to search.formats in its settings.yml")
	case r.status != http.StatusOK:
		return nil, fmt.Errorf("%s answered %d %s", address.Host, r.status, http.StatusText(r.status))
	}
	return resultsOf(r.body)
}

// resultsOf reads either service's answer: SearXNG's results are at the top, and Brave's under web.
func resultsOf(body []byte) (results []Result, err error) {
	type list []struct{ Title, URL, Content, Description string }
	var answer struct {
		Results list
		Web     struct{ Results list }
	}
	if err := json.Unmarshal(body, &answer); err != nil {
		return nil, fmt.Errorf("the answer is not a list of results: %w", err)
	}
	for _, r := range append(answer.Results, answer.Web.Results...) {
		results = append(results, Result{html.UnescapeString(r.Title), r.URL, html.UnescapeString(r.Content + r.Description)})
	}
	return results[:min(len(results), maxResults)], nil
}
