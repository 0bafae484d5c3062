package ui

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/board"
	"baton/ui/api"
)

var update = flag.Bool("update", false, "rewrite docs/openapi.json")

const openAPIPath = "../docs/openapi.json"

func TestOpenAPIFileIsCurrent(t *testing.T) {
	t.Parallel()
	want, err := json.MarshalIndent(describe(t, sample().server().operations), "", "  ")
	require.NoError(t, err)
	if *update {
		require.NoError(t, os.WriteFile(openAPIPath, append(want, '\n'), 0o644))
	}
	got, err := os.ReadFile(openAPIPath)
	require.NoError(t, err)
	assert.True(t, string(want)+"\n" == string(got), "the API has changed; run: go test ./ui -run OpenAPI -update")
}

func TestEveryAPIRouteIsADeclaredOperation(t *testing.T) {
	t.Parallel()
	s := sample().server()
	routes := slices.DeleteFunc(s.Echo().Routes(), func(r *echo.Route) bool { return !strings.HasPrefix(r.Path, "/api/") })
	assert.Len(t, routes, len(s.operations))
}

func TestRepliesAboutBoardsFitTheirSchemas(t *testing.T) {
	t.Parallel()
	s, schemas := sample().server(), newSchemas(t)
	for _, op := range s.operations {
		if op.method != "GET" || !strings.HasPrefix(op.path, api.Boards.Path) {
			continue
		}
		path := strings.NewReplacer(":id", "export", ":task", "encoder", ":n", "1").Replace(op.path)
		var reply any
		require.NoError(t, json.Unmarshal(ask(s, op.method, path, nil).Body.Bytes(), &reply), path)
		var schema jsonschema.Schema
		whole := asJSON(object{"allOf": []any{schemas.of(op.out)}, "$defs": schemas.components()})
		require.NoError(t, json.Unmarshal([]byte(strings.ReplaceAll(whole, "components/schemas", "$defs")), &schema))
		resolved, err := schema.Resolve(nil)
		require.NoError(t, err)
		assert.NoError(t, resolved.Validate(reply), path)
	}
}

type object = map[string]any

func describe(t *testing.T, operations []operation) object {
	schemas, paths := newSchemas(t), map[string]object{}
	for _, op := range operations {
		path := regexp.MustCompile(`:(\w+)`).ReplaceAllString(op.path, "{$1}")
		if paths[path] == nil {
			paths[path] = object{}
		}
		paths[path][strings.ToLower(op.method)] = schemas.operation(op)
	}
	failure := object{"description": "A refusal or a failure.", "content": schemas.content("application/json", reflect.TypeFor[board.Error]())}
	return object{
		"openapi":  "3.1.0",
		"info":     object{"title": "Baton", "version": "1", "description": "Durations are in nanoseconds. docs/api.md has examples."},
		"servers":  []object{{"url": "http://127.0.0.1:7420"}},
		"security": []object{{"token": []string{}}},
		"paths":    paths,
		"components": object{
			"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}},
			"responses":       object{"Error": failure},
			"schemas":         schemas.components(),
		},
	}
}

// schemas describes each struct once, and refers to it by name from then on.
type schemas struct {
	t     *testing.T
	named []reflect.Type
	refs  map[reflect.Type]*jsonschema.Schema
}

func newSchemas(t *testing.T) *schemas {
	return &schemas{t: t, refs: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[time.Time]():       {Type: "string", Format: "date-time"},
		reflect.TypeFor[[]byte]():          {Type: "string", ContentEncoding: "base64"},
		reflect.TypeFor[json.RawMessage](): {Description: "Any JSON."},
	}}
}

func (s *schemas) operation(op operation) object {
	responses := object{"default": object{"$ref": "#/components/responses/Error"}}
	if op.out == reflect.TypeFor[api.None]() {
		responses["204"] = object{"description": "Done."}
	} else {
		responses["200"] = object{"description": "Done.", "content": s.content(pick(op.path == api.Events.Path, "text/event-stream", "application/json"), op.out)}
	}
	described := object{"operationId": op.name, "summary": op.summary, "responses": responses}
	var parameters []object
	for field := range op.in.Fields() {
		if name := field.Tag.Get("param"); name != "" {
			parameters = append(parameters, object{"name": name, "in": "path", "required": true, "schema": s.of(field.Type)})
		} else if name := field.Tag.Get("query"); name != "" {
			parameters = append(parameters, object{"name": name, "in": "query", "schema": s.of(field.Type)})
		} else {
			described["requestBody"] = object{"required": true, "content": s.content("application/json", field.Type)}
		}
	}
	if parameters != nil {
		described["parameters"] = parameters
	}
	return described
}

func (s *schemas) content(mediaType string, t reflect.Type) object {
	return object{mediaType: object{"schema": s.of(t)}}
}

func (s *schemas) of(t reflect.Type) *jsonschema.Schema {
	s.name(t)
	return s.infer(t, s.refs)
}

func (s *schemas) name(t reflect.Type) {
	switch kind := t.Kind(); {
	case s.refs[t] != nil:
	case kind == reflect.Slice || kind == reflect.Pointer || kind == reflect.Map:
		s.name(t.Elem())
	case kind == reflect.Struct:
		s.named, s.refs[t] = append(s.named, t), &jsonschema.Schema{Type: "object", Ref: "#/components/schemas/" + t.Name()}
		for _, field := range reflect.VisibleFields(t) {
			if !field.Anonymous {
				s.name(field.Type)
			}
		}
	}
}

func (s *schemas) components() map[string]*jsonschema.Schema {
	all := map[string]*jsonschema.Schema{}
	for _, t := range s.named {
		require.NotContains(s.t, all, t.Name(), "two types of the API share a name")
		others := maps.Clone(s.refs)
		delete(others, t)
		for _, field := range reflect.VisibleFields(t) {
			if field.Anonymous {
				delete(others, field.Type)
			}
		}
		all[t.Name()] = s.infer(t, others)
	}
	return all
}

func (s *schemas) infer(t reflect.Type, known map[reflect.Type]*jsonschema.Schema) *jsonschema.Schema {
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: known})
	require.NoError(s.t, err)
	return schema
}
