// Package api declares each operation of the JSON API once. The server's routes, the client's
// requests and the OpenAPI file are all made from these declarations.
package api

import (
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"strings"

	"baton/board"
)

// Prefix starts the path of every operation.
const Prefix = "/api/v1"

// MaxBody is the most bytes in the body of a request.
const MaxBody = 64 << 20

// Op is an operation. In is a struct: its fields tagged param fill the path's :names, those tagged
// query make the query string, and a field named Body travels as JSON. Out is the JSON reply.
type Op[In, Out any] struct {
	Name    string
	Method  string
	Path    string
	Summary string
}

// None is the input of an operation that takes nothing, and the output of one that answers 204.
type None struct{}

// Get declares an operation that changes nothing.
func Get[In, Out any](name, path, summary string) Op[In, Out] {
	return Op[In, Out]{name, http.MethodGet, Prefix + path, summary}
}

// Post declares an operation that acts.
func Post[In, Out any](name, path, summary string) Op[In, Out] {
	return Op[In, Out]{name, http.MethodPost, Prefix + path, summary}
}

// Put declares an operation that replaces something.
func Put[In, Out any](name, path, summary string) Op[In, Out] {
	return Op[In, Out]{name, http.MethodPut, Prefix + path, summary}
}

// URL is the path and query that carry in.
func (op Op[In, Out]) URL(in In) string {
	segments, query := strings.Split(op.Path, "/"), url.Values{}
	for field, value := range reflect.ValueOf(in).Fields() {
		if name := field.Tag.Get("query"); name != "" && !value.IsZero() {
			query[name] = texts(value)
		}
		for i, segment := range segments {
			if segment == ":"+field.Tag.Get("param") {
				segments[i] = url.PathEscape(fmt.Sprint(value))
			}
		}
	}
	return strings.TrimSuffix(strings.Join(segments, "/")+"?"+query.Encode(), "?")
}

func texts(v reflect.Value) []string {
	if list, ok := v.Interface().([]string); ok {
		return list
	}
	return []string{fmt.Sprint(reflect.Indirect(v))}
}

// BodyOf points to the Body field of in, or is nil if it has none.
func BodyOf[In any](in *In) any {
	if body := reflect.ValueOf(in).Elem().FieldByName("Body"); body.IsValid() {
		return body.Addr().Interface()
	}
	return nil
}

// The codes that only HTTP adds to those of package board.
const (
	Unauthorized board.Code = "unauthorized"
	Forbidden    board.Code = "forbidden"
	Stopping     board.Code = "stopping"
	Internal     board.Code = "internal"
)

// Status is the HTTP status of an error with this code.
func Status(code board.Code) int {
	switch code {
	case board.Invalid:
		return http.StatusBadRequest
	case board.NotFound:
		return http.StatusNotFound
	case board.Conflict:
		return http.StatusConflict
	case Unauthorized:
		return http.StatusUnauthorized
	case Forbidden:
		return http.StatusForbidden
	case Stopping:
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}
