package providers

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"charm.land/catwalk/pkg/catwalk"
	"charm.land/catwalk/pkg/embedded"

	"baton/activities/llm/wire"
)

// The windows of models that the catalogue does not know.
const (
	defaultWindow = 128_000
	claudeWindow  = 200_000
	ollamaWindow  = 32_768
)

// catalog is built into the binary, and parsed when first needed.
var catalog = sync.OnceValue(embedded.GetAll)

var dateSuffix = regexp.MustCompile(`-\d{4}-?\d\d-?\d\d$`)

// traits are the user's settings for a model, then the catalogue's, then defaults.
func (p *provider) traits(providerName, model string) wire.Traits {
	t := wire.Traits{Window: defaultWindow}
	if known, ok := p.lookUp(model); ok {
		t = p.knownTraits(known)
	} else if providerName == "ollama" {
		t.Window = ollamaWindow
	} else if strings.Contains(model, "claude") {
		t.Window = claudeWindow
	}
	own := p.Models[model]
	t.Window, t.MaxOutput = cmp.Or(own.Window, t.Window, defaultWindow), cmp.Or(own.MaxOutput, t.MaxOutput)
	if c := own.Prices; c != nil {
		t.Price = &wire.Price{Input: c.Input, Output: c.Output, CacheRead: cmp.Or(c.CacheRead, c.Input), CacheWrite: cmp.Or(c.CacheWrite, c.Input)}
	}
	return t
}

// lookUp searches the provider with the same base URL. Behind a gateway, it goes by the vendor
// whose API is spoken; Chat Completions has no vendor, so a name there says nothing about the price.
func (p *provider) lookUp(model string) (catwalk.Model, bool) {
	vendor := map[string]catwalk.InferenceProvider{"anthropic": "anthropic", "responses": "openai"}[p.API]
	if p.BaseURL == openaiURL {
		vendor = "openai"
	}
	if vendor == "" && !strings.HasPrefix(p.BaseURL, "https:") {
		return catwalk.Model{}, false // a local server: spare the parsing
	}
	var models []catwalk.Model
	for _, c := range catalog() {
		if c.APIEndpoint == p.BaseURL || c.ID == vendor {
			models = append(models, c.Models...)
		}
	}
	i := slices.IndexFunc(models, func(m catwalk.Model) bool { return m.ID == model })
	if i < 0 {
		undated := dateSuffix.ReplaceAllString(model, "")
		i = slices.IndexFunc(models, func(m catwalk.Model) bool { return dateSuffix.ReplaceAllString(m.ID, "") == undated })
	}
	if i < 0 {
		return catwalk.Model{}, false
	}
	return models[i], true
}

func (p *provider) knownTraits(m catwalk.Model) wire.Traits {
	t := wire.Traits{Window: int(m.ContextWindow), Price: price(m), Reasoning: wire.ByEffort}
	switch {
	case !m.CanReason:
		t.Reasoning = wire.NoReasoning
	case p.API == "anthropic" && !slices.Contains(m.ReasoningLevels, "max"): // that level came with adaptive thinking
		t.Reasoning = wire.ByBudget
	}
	if p.API == "anthropic" { // the only API that demands a limit
		t.MaxOutput = int(min(m.DefaultMaxTokens, m.ContextWindow/6))
	}
	return t
}

// price sorts out the catalogue's two cache prices, whose fields swap meaning between
// entries: reading is the one that is cheaper than input, and writing the one that is dearer.
func price(m catwalk.Model) *wire.Price {
	if m.CostPer1MIn <= 0 || m.CostPer1MOut <= 0 {
		return nil
	}
	in, a, b := m.CostPer1MIn, m.CostPer1MInCached, m.CostPer1MOutCached
	return &wire.Price{Input: in, Output: m.CostPer1MOut, CacheRead: min(in, cmp.Or(a, in), cmp.Or(b, in)), CacheWrite: max(in, a)}
}
