package ui

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"reflect"
	"strings"

	"github.com/labstack/echo/v4"

	"baton/board"
	"baton/ui/api"
)

// operation is an api.Op that is being served, with its types, for the OpenAPI file.
type operation struct {
	name, method, path, summary string
	in, out                     reflect.Type
}

// serve answers an operation with do.
func serve[In, Out any](s *Server, op api.Op[In, Out], do func(context.Context, In) (Out, error)) {
	route(s, op, func(c echo.Context) error {
		var in In
		if err := bind(c, &in); err != nil {
			return err
		}
		out, err := do(c.Request().Context(), in)
		if err != nil {
			return err
		}
		return reply(c, out)
	})
}

func route[In, Out any](s *Server, op api.Op[In, Out], handler echo.HandlerFunc) {
	s.operations = append(s.operations, operation{op.Name, op.Method, op.Path, op.Summary, reflect.TypeFor[In](), reflect.TypeFor[Out]()})
	s.echo.Add(op.Method, op.Path, handler, s.Private)
}

func reply(c echo.Context, out any) error {
	if _, none := out.(api.None); none {
		return c.NoContent(http.StatusNoContent)
	}
	if v := reflect.ValueOf(out); v.Kind() == reflect.Slice && v.IsNil() {
		out = []api.None{}
	}
	return c.JSON(http.StatusOK, out)
}

func bind[In any](c echo.Context, in *In) error {
	var binder echo.DefaultBinder
	if err := errors.Join(binder.BindPathParams(c, in), binder.BindQueryParams(c, in)); err != nil {
		return board.Errorf(board.Invalid, "a parameter of %s must be a whole number", c.Request().URL.RequestURI())
	}
	if body := api.BodyOf(in); body != nil {
		return decode(http.MaxBytesReader(c.Response(), c.Request().Body, api.MaxBody), body)
	}
	return nil
}

func decode(r io.Reader, body any) error {
	decoder := json.NewDecoder(r)
	decoder.DisallowUnknownFields()
	err := decoder.Decode(body)
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case tooLarge:
		return echo.NewHTTPError(http.StatusRequestEntityTooLarge, "the request is larger than 64 MB; send a smaller one")
	case errors.Is(err, io.EOF):
		return board.Errorf(board.Invalid, "the request has no body; send a JSON object")
	case err != nil && strings.HasSuffix(err.Error(), `unknown field "mode"`):
		return board.Errorf(board.Invalid, `there is no field "mode": %s`, modeIsLocked)
	case err != nil:
		return board.Errorf(board.Invalid, "the request cannot be read: %s", strings.TrimPrefix(err.Error(), "json: "))
	case decoder.More():
		return board.Errorf(board.Invalid, "the request goes on after its JSON object; send only one")
	}
	return nil
}
