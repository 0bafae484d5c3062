package lsp

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Server is one entry of `language_servers:` in the user's config. Under a built-in server's
// name, it changes only the fields that it sets.
type Server struct {
	Command    string   `yaml:"command"` // a name on PATH, or a full path
	Args       []string `yaml:"args"`
	Extensions []string `yaml:"extensions"`

	options json.RawMessage // sent as it starts
	// announces is set for a server that answers with nothing until it says that it has loaded the project.
	announces bool
}

var builtIn = map[string]Server{
	"go": {Command: "gopls", Extensions: []string{".go"}, options: json.RawMessage(`{"pullDiagnostics":true,"symbolScope":"workspace","linksInHover":false}`)},
	"typescript": {Command: "typescript-language-server", Args: []string{"--stdio"}, Extensions: strings.Fields(".ts .tsx .mts .cts .js .jsx .mjs .cjs"),
		options: json.RawMessage(`{"disableAutomaticTypingAcquisition":true,"tsserver":{"useSyntaxServer":"never"}}`)},
	"python": {Command: "pyright-langserver", Args: []string{"--stdio"}, Extensions: []string{".py", ".pyi"}},
	"rust":   {Command: "rust-analyzer", Extensions: []string{".rs"}, options: json.RawMessage(`{"checkOnSave":false}`), announces: true},
}

// languages names those that are not called by their extension.
var languages = map[string]string{
	"ts": "typescript", "mts": "typescript", "cts": "typescript", "tsx": "typescriptreact",
	"js": "javascript", "mjs": "javascript", "cjs": "javascript", "jsx": "javascriptreact",
	"py": "python", "pyi": "python", "rs": "rust", "rb": "ruby", "cs": "csharp", "kt": "kotlin", "h": "c", "cc": "cpp", "hpp": "cpp", "sh": "shellscript",
}

func extension(file string) string { return strings.ToLower(strings.TrimPrefix(path.Ext(file), ".")) }

func language(file string) string { return cmp.Or(languages[extension(file)], extension(file)) }

func (s Server) handles(file string) bool {
	return slices.ContainsFunc(s.Extensions, func(e string) bool { return extension("."+e) == extension(file) })
}

func (s Server) over(name string) Server {
	base := builtIn[strings.ToLower(name)]
	if s.Command != "" && filepath.Base(s.Command) != base.Command { // another program, for the same files
		base = Server{Extensions: base.Extensions}
	}
	base.Command = cmp.Or(s.Command, base.Command)
	if s.Args != nil {
		base.Args = s.Args
	}
	if s.Extensions != nil {
		base.Extensions = s.Extensions
	}
	return base
}

// Validate names a wrong setting and its fix.
func (s Server) Validate(name string) error {
	switch s = s.over(name); {
	case s.Command == "" || len(s.Extensions) == 0:
		return errors.New("the server needs a command and extensions; write them as in {command: clangd, extensions: [.c, .h]}")
	case !filepath.IsAbs(s.Command) && strings.ContainsAny(s.Command, " /"):
		return errors.New("the command is not a program's name or full path; put its arguments in args")
	}
	return nil
}

// Find splits the user's servers, and then the built-in ones, by whether they are installed.
func Find(configured map[string]Server) (installed, missing []Server) {
	var seen []string
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(configured)), slices.Sorted(maps.Keys(builtIn))) {
		if slices.Contains(seen, strings.ToLower(name)) {
			continue
		}
		seen = append(seen, strings.ToLower(name))
		server := configured[name].over(name)
		if _, err := exec.LookPath(server.Command); err == nil {
			installed = append(installed, server)
		} else {
			missing = append(missing, server)
		}
	}
	return installed, missing
}
