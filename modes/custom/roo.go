package custom

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"baton/modes"
	"baton/modes/internal/document"
)

// rooMode is an entry of a .roomodes or .kilocodemodes file, which is YAML or JSON.
type rooMode struct {
	Slug               string `yaml:"slug"`
	Name               string `yaml:"name"`
	Description        string `yaml:"description"`
	RoleDefinition     string `yaml:"roleDefinition"`
	CustomInstructions string `yaml:"customInstructions"`
	// Groups has three shapes of item, so it is taken apart by hand: see rooGroup.
	Groups any `yaml:"groups"`
	// FileRegex means nothing here. It is read so that a wrongly indented one is not lost.
	FileRegex any `yaml:"fileRegex"`
}

func (l *loader) roo(f folder, file string) (found []modes.Mode) {
	entries, err := readRoo(f, file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.refuse(file, err)
	}
	for _, entry := range entries {
		m, err := entry.mode()
		if err != nil {
			l.refuse(file, fmt.Errorf("mode %.80q: %w", entry.Slug, err))
			continue
		}
		m.Source = file
		found = append(found, m)
	}
	return found
}

func readRoo(f folder, file string) ([]rooMode, error) {
	text, err := f.read(file)
	if err != nil || strings.TrimSpace(text) == "" {
		return nil, err
	}
	var parsed struct {
		CustomModes *[]rooMode `yaml:"customModes"`
	}
	switch err := document.YAML(text, &parsed, document.AnyKeys); {
	case err != nil:
		return nil, err
	case parsed.CustomModes == nil:
		return nil, errors.New("it has no customModes list: put the modes under that key")
	case len(*parsed.CustomModes) > maxModes:
		return nil, errTooMany
	}
	return *parsed.CustomModes, nil
}

func (r rooMode) mode() (modes.Mode, error) {
	m := modes.Mode{
		Name:        slug(r.Slug),
		Description: strings.TrimSpace(cmp.Or(r.Description, r.Name)),
		Prompt:      strings.TrimSpace(strings.TrimSpace(r.RoleDefinition) + "\n\n" + r.CustomInstructions),
	}
	items, isList := r.Groups.([]any)
	if !isList && r.Groups != nil || r.FileRegex != nil {
		return m, errGroupShape
	}
	var names []string
	for _, item := range items {
		name, regex, err := rooGroup(item)
		if err = cmp.Or(err, restrict(&m, name, regex)); err != nil {
			return m, err
		}
		names = append(names, name)
	}
	// Roo's "modes" group switches mode, which no worker here may do.
	groups, err := modes.ParseGroups(slices.DeleteFunc(names, func(name string) bool { return name == "modes" })...)
	m.Groups, m.Extra = groups, []string{modes.TodoWrite}
	return m, cmp.Or(err, m.Validate())
}

var errGroupShape = errors.New(`groups cannot be read: make it a list of names such as read, or of pairs such as ["edit", {"fileRegex": "..."}]`)

// rooGroup reads `edit`, `[edit, {fileRegex: ...}]` or `edit: {fileRegex: ...}`.
func rooGroup(item any) (name, regex string, err error) {
	var options any = map[string]any{}
	switch item := item.(type) {
	case string:
		name = item
	case []any:
		if len(item) == 2 {
			name, _ = item[0].(string)
			options = item[1]
		}
	case map[string]any:
		if len(item) == 1 {
			name = slices.Collect(maps.Keys(item))[0]
			options = item[name]
		}
	}
	fields, isMap := options.(map[string]any)
	if name == "" || !isMap {
		return "", "", errGroupShape
	}
	regex, err = fileRegex(fields)
	return slug(name), regex, err
}

// fileRegex refuses an option that it does not know, which may be a restriction misspelt.
func fileRegex(options map[string]any) (regex string, err error) {
	for _, key := range slices.Sorted(maps.Keys(options)) {
		switch strings.ToLower(key) {
		case "description":
		case "fileregex":
			if regex, _ = options[key].(string); regex == "" {
				return "", errors.New("fileRegex is empty or not text: give a pattern, in quotes")
			}
		default:
			return "", fmt.Errorf("unknown group option %.80q: only fileRegex and description can be read", key)
		}
	}
	return strings.TrimSuffix(regex, "\n"), nil
}

func restrict(m *modes.Mode, group, regex string) error {
	patterns := map[string]*modes.Patterns{"read": &m.Read, "edit": &m.Edit}[group]
	switch {
	case regex == "":
		return nil
	case patterns == nil:
		return fmt.Errorf("fileRegex cannot limit the %.80q group: move it to edit or read", group)
	case len(*patterns) > 0:
		return fmt.Errorf("the %s group has two fileRegex patterns: join them into one", group)
	}
	*patterns = modes.Patterns{modes.RegexPrefix + regex}
	return nil
}
