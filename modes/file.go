package modes

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"baton/modes/internal/document"
)

// header is the front matter of a mode file. A key that is left out keeps the base mode's value.
type header struct {
	Name        string        `yaml:"name"`
	Description string        `yaml:"description"`
	Base        string        `yaml:"base"`
	Model       string        `yaml:"model"`
	Groups      document.List `yaml:"groups"`
	Tools       document.List `yaml:"tools"`
	Without     document.List `yaml:"without"`
	Read        document.List `yaml:"read"`
	Edit        document.List `yaml:"edit"`
	MCP         document.List `yaml:"mcp"`
}

// Parse reads a mode file: YAML front matter, then the prompt. The mode is called name unless the
// file says otherwise, and its base mode, if it has one, comes from bases.
func Parse(name, text string, bases *Registry) (Mode, error) {
	var h header
	body, err := document.Markdown(text, &h, document.KnownKeys)
	if err != nil {
		return Mode{}, err
	}
	if err := refuseBlankLimits(text); err != nil {
		return Mode{}, err
	}
	var m Mode
	if h.Base != "" {
		if m, err = bases.Get(h.Base); err != nil {
			return Mode{}, fmt.Errorf("base: %w", err)
		}
	}
	m.Name, m.Source = fold(cmp.Or(h.Name, name)), ""
	m.Description, m.Model = cmp.Or(strings.TrimSpace(h.Description), m.Description), cmp.Or(h.Model, m.Model)
	m.Prompt = strings.TrimSpace(m.Prompt + "\n\n" + body)
	if err := h.applyRights(&m); err != nil {
		return Mode{}, err
	}
	return m, m.Validate()
}

// refuseBlankLimits catches a key with nothing after it, which would otherwise read as no limit.
func refuseBlankLimits(text string) error {
	var written map[string]any
	if _, err := document.Markdown(text, &written, document.AnyKeys); err != nil {
		return err
	}
	for _, key := range []string{"groups", "read", "edit", "mcp"} {
		if value, present := written[key]; present && value == nil {
			return fmt.Errorf("%s has no value: give it one, or remove the key", key)
		}
	}
	return nil
}

func (h header) applyRights(m *Mode) (err error) {
	if h.Groups != nil || h.Base == "" {
		// The base's extra tools go with its groups, or `groups: read` on plan would keep a shell.
		m.Extra = slices.DeleteFunc(m.Extra, func(name string) bool { t, _ := lookup(name); return t.group != "" })
		if m.Groups, err = ParseGroups(h.Groups.Names()...); err != nil {
			return err
		}
	}
	m.Extra = orNil(append(m.Extra, h.Tools.Names()...))
	m.Without = append(m.Without, h.Without.Names()...)
	if h.MCP != nil {
		m.MCP = h.MCP.Names()
	}
	return errors.Join(setPatterns("read", &m.Read, h.Read), setPatterns("edit", &m.Edit, h.Edit))
}

func setPatterns(key string, patterns *Patterns, given document.List) error {
	if given == nil {
		return nil
	}
	if len(given) == 0 {
		return fmt.Errorf("%s lists no pattern, which could mean every file or none: give one, or remove the key", key)
	}
	*patterns = Patterns(given)
	return nil
}

func orNil(names []string) []string {
	if len(names) == 0 {
		return nil
	}
	return names
}

// Validate checks a mode that was read from a file.
func (m Mode) Validate() error {
	errs := []error{validateName(m.Name), validateTools(m), m.Read.Validate(), m.Edit.Validate()}
	for _, pattern := range m.MCP {
		errs = append(errs, ValidateMCP(pattern))
	}
	if m.Prompt == "" {
		errs = append(errs, errors.New("the mode has no prompt: say what its worker is to do"))
	}
	return errors.Join(errs...)
}

// validateName keeps names fit for a command line, a URL and an HTTP header.
func validateName(name string) error {
	const maxBytes = 64
	alphanumeric := func(r rune) bool { return r <= unicode.MaxASCII && (unicode.IsLower(r) || unicode.IsDigit(r)) }
	other := func(r rune) bool { return !alphanumeric(r) && !strings.ContainsRune("-_.", r) }
	if name == "" || len(name) > maxBytes || !alphanumeric(rune(name[0])) || strings.ContainsFunc(name, other) {
		return fmt.Errorf("%.80q cannot name a mode: use up to %d letters (a to z), digits, dots, dashes and "+
			"underscores, starting with a letter or digit", name, maxBytes)
	}
	return nil
}

func validateTools(m Mode) error {
	for _, name := range slices.Concat(m.Extra, m.Without) {
		if _, known := lookup(name); !known {
			return fmt.Errorf("unknown tool %.80q: use one of %s", name, strings.Join(AllTools(), ", "))
		}
	}
	for _, name := range []string{Handoff, ReadHandoff} {
		if slices.Contains(m.Without, name) {
			return fmt.Errorf("a board cannot work without %s: remove it from without", name)
		}
	}
	return nil
}
