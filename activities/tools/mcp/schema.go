package mcp

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

const (
	maxName        = 64
	maxDescription = 1000
	maxSchema      = 32 << 10
)

var (
	unfitForName = regexp.MustCompile(`[^A-Za-z0-9_-]`)
	argumentName = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,64}$`)
)

// modelName is server__tool. A name that had to be changed to suit providers ends in a digest of the real one.
func modelName(server, tool string) string {
	name := server + "__" + tool
	plain := unfitForName.ReplaceAllString(name, "_")
	if plain == name && len(name) <= maxName {
		return name
	}
	digest := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%.*s_%x", maxName-9, plain, digest[:4])
}

// portable rewrites a tool's schema so that every provider takes it, since one that is refused
// fails the whole request. The server still checks the arguments against its own.
func portable(input any) (json.RawMessage, error) {
	data, err := json.Marshal(input)
	if err != nil || len(data) > maxSchema {
		return nil, fmt.Errorf("its schema is over %d KB", maxSchema>>10)
	}
	var s jsonschema.Schema
	if err := json.Unmarshal(data, &s); err != nil {
		return nil, fmt.Errorf("its schema is not valid: %w", err)
	}
	flatten(&s)
	for name := range s.Properties {
		if !argumentName.MatchString(name) {
			return nil, fmt.Errorf("providers refuse an argument named %.80q", name)
		}
	}
	mend(&s)
	return json.Marshal(&s)
}

// flatten makes the top a plain object, with the arguments of all its alternatives.
func flatten(s *jsonschema.Schema) {
	properties := map[string]*jsonschema.Schema{}
	for _, part := range slices.Concat(s.AllOf, s.AnyOf, s.OneOf, []*jsonschema.Schema{s}) {
		if part != nil {
			maps.Copy(properties, part.Properties)
		}
	}
	*s = jsonschema.Schema{Type: "object", Properties: properties, Required: s.Required, Defs: s.Defs, Definitions: s.Definitions}
}

// mend gives every list a schema for its items, and keeps an empty schema from being written as true.
func mend(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	if s.Items == nil && (s.Type == "array" || slices.Contains(s.Types, "array")) {
		s.Items, s.ItemsArray = &jsonschema.Schema{AnyOf: s.ItemsArray}, nil
	}
	if s.Type == "" && s.Description == "" && s.Ref == "" && len(s.Types)+len(s.Enum)+len(s.AnyOf)+len(s.OneOf)+len(s.AllOf) == 0 {
		s.Description = "A value"
	}
	inner := slices.Concat(s.AllOf, s.AnyOf, s.OneOf, s.PrefixItems, []*jsonschema.Schema{s.Items})
	for _, named := range []map[string]*jsonschema.Schema{s.Properties, s.Defs, s.Definitions} {
		inner = slices.AppendSeq(inner, maps.Values(named))
	}
	for _, part := range inner {
		mend(part)
	}
}
