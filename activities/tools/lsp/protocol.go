package lsp

import (
	"encoding/json"
	"net/url"
	"strings"
)

// The parts of the Language Server Protocol that the tool uses.

// capabilities asks for no link, progress report or registration that would have to be handled.
const capabilities = `{
	"workspace": {"workspaceFolders": true, "configuration": true, "didChangeWatchedFiles": {"dynamicRegistration": true}},
	"textDocument": {
		"hover": {"contentFormat": ["markdown"]}, "documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
		"publishDiagnostics": {}, "diagnostic": {"dynamicRegistration": true}},
	"experimental": {"serverStatusNotification": true}}`

type initializeParams struct {
	ProcessID    *int            `json:"processId"` // null: the sandbox hides Baton's
	RootURI      string          `json:"rootUri"`
	Folders      []folder        `json:"workspaceFolders"`
	Capabilities json.RawMessage `json:"capabilities"`
	Options      json.RawMessage `json:"initializationOptions,omitempty"`
}

type folder struct {
	URI  string `json:"uri"`
	Name string `json:"name"`
}

type document struct {
	URI      string  `json:"uri"`
	Language string  `json:"languageId,omitempty"`
	Version  int     `json:"version,omitempty"`
	Text     *string `json:"text,omitempty"`
}

// documentParams serves every request about a document. Each uses some of the fields.
type documentParams struct {
	Document document          `json:"textDocument"`
	Position *position         `json:"position,omitempty"`
	Context  *referenceContext `json:"context,omitempty"`
}

type referenceContext struct {
	IncludeDeclaration bool `json:"includeDeclaration"`
}

type fileEvents struct {
	Changes []fileEvent `json:"changes"`
}

type fileEvent struct {
	URI  string `json:"uri"`
	Type int    `json:"type"`
}

// The types of fileEvent. A server that is told of a file's creation also reads it again.
const (
	created = 1
	deleted = 3
)

// position counts from 0, and Character in UTF-16 units.
type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type span struct{ Start position }

type location struct {
	URI   string
	Range span
}

// locations is one location or a list of them.
type locations []location

func (l *locations) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		*l = locations{{}}
		return json.Unmarshal(data, &(*l)[0])
	}
	return json.Unmarshal(data, (*[]location)(l))
}

// symbol has either a Location, or a SelectionRange and Children.
type symbol struct {
	Name, Detail   string
	Kind           int
	Location       location
	SelectionRange span
	Children       []symbol
}

var kinds = strings.Fields(`symbol file module namespace package class method property field constructor enum interface function
	variable constant string number boolean array object key null member struct event operator parameter`)

type diagnostic struct {
	Range    span
	Severity int
	Message  string
}

var severities = []string{"error", "error", "warning", "note", "hint"}

// nameOf takes a number that it does not know for the first.
func nameOf(names []string, number int) string {
	if number < 0 || number >= len(names) {
		number = 0
	}
	return names[number]
}

func uriOf(path string) string { return (&url.URL{Scheme: "file", Path: path}).String() }

// pathOf gives servers' different spellings of a file the same path.
func pathOf(uri string) string {
	if u, err := url.Parse(uri); err == nil && u.Scheme == "file" {
		return u.Path
	}
	return uri
}
