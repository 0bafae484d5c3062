package custom

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"baton/modes"
	"baton/modes/internal/document"
)

// parseAgent reads a Claude Code agent. Its model is left out: the names are Claude Code's own.
func parseAgent(stem, text string) (modes.Mode, error) {
	front, body, err := document.Split(text)
	if err != nil {
		return modes.Mode{}, err
	}
	var written map[string]any // the keys vary in spelling, and their values in shape
	if err := document.YAML(quoteProse(front), &written, document.AnyKeys); err != nil {
		return modes.Mode{}, err
	}
	fields, err := foldKeys(written)
	if err != nil {
		return modes.Mode{}, err
	}
	name, _ := fields["name"].(string)
	description, _ := fields["description"].(string)
	m := modes.Mode{Name: cmp.Or(slug(name), stem), Description: strings.TrimSpace(description), Prompt: body}
	tools, err := agentTools(fields)
	grant(&m, tools)
	return m, cmp.Or(err, m.Validate())
}

// quoteProse makes YAML of a one-line description that holds ": ", as Claude Code's own files do.
func quoteProse(front string) string {
	lines := strings.Split(front, "\n")
	for i, line := range lines[:len(lines)-1] {
		prose, found := strings.CutPrefix(line, "description: ")
		prose = strings.TrimSpace(prose)
		if found && prose != "" && !strings.ContainsAny(prose[:1], `"'|>`) && !strings.HasPrefix(lines[i+1], " ") {
			lines[i] = "description: '" + strings.ReplaceAll(prose, "'", "''") + "'"
		}
	}
	return strings.Join(lines, "\n")
}

// foldKeys makes one key of disallowedTools, disallowed-tools and their like, so that a limit
// holds however it is spelt.
func foldKeys(written map[string]any) (map[string]any, error) {
	fields := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(written)) {
		folded := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(key))
		if folded == "allowedtools" {
			folded = "tools"
		}
		if _, repeated := fields[folded]; repeated {
			return nil, fmt.Errorf("%.80q repeats another key: keep one", key)
		}
		fields[folded] = written[key]
	}
	return fields, nil
}

// equivalents gives the tools that stand for one of Claude Code's. Others have none here.
func equivalents(name string) []string {
	switch name {
	case "read":
		return []string{modes.ReadFile, modes.GitHistory, modes.CodeIntel, modes.Recall}
	case "grep":
		return []string{modes.Search}
	case "glob":
		return []string{modes.ListFiles}
	case "write":
		return []string{modes.WriteFile, modes.MoveFile, modes.DeleteFile}
	case "edit", "multiedit":
		return []string{modes.EditFile}
	case "bash":
		return []string{modes.RunCommand}
	case "webfetch":
		return []string{modes.WebFetch}
	case "websearch":
		return []string{modes.WebSearch}
	case "todowrite":
		return []string{modes.TodoWrite}
	case "*":
		return slices.Concat(modes.GroupRead.Tools(), modes.GroupEdit.Tools(),
			[]string{modes.RunCommand, modes.WebFetch, modes.WebSearch, modes.TodoWrite})
	}
	return nil
}

// agentTools lists the tools that an agent gets. A scope, as in Bash(git diff:*), cannot be kept
// here, so it is read the strict way: it grants nothing, and it disallows the whole tool.
func agentTools(fields map[string]any) ([]string, error) {
	allowed, err := toolNames(fields, "tools", "*")
	disallowed, disallowedErr := toolNames(fields, "disallowedtools")
	if mode, _ := fields["permissionmode"].(string); slug(mode) == "plan" {
		disallowed = append(disallowed, "write", "edit")
	}
	if fields["hooks"] != nil {
		err = errors.New("its hooks may limit what it does, and Baton does not run them: remove them, or write it as a Baton mode")
	}
	tools := modes.GroupRead.Tools()
	for _, name := range allowed {
		tools = append(tools, equivalents(strings.TrimSuffix(name, "(*)"))...)
	}
	for _, name := range disallowed {
		name, _, _ = strings.Cut(name, "(")
		tools = slices.DeleteFunc(tools, func(tool string) bool { return slices.Contains(equivalents(name), tool) })
	}
	return tools, cmp.Or(err, disallowedErr)
}

// toolNames reads a string or list of tools, separated by commas or spaces.
func toolNames(fields map[string]any, key string, ifAbsent ...string) ([]string, error) {
	value, present := fields[key]
	if !present {
		return ifAbsent, nil
	}
	items, isList := value.([]any)
	if !isList && value != nil {
		items = []any{value}
	}
	var names []string
	for _, item := range items {
		if server, _ := item.(map[string]any); len(server) == 1 && server["mcp"] != nil {
			continue // only the user's config grants MCP tools
		}
		text, isText := item.(string)
		if !isText {
			return nil, fmt.Errorf("%s cannot be read: write names with commas between, such as Read, Grep, Bash", key)
		}
		names = append(names, splitOutsideBrackets(strings.ToLower(text))...)
	}
	return names, nil
}

func splitOutsideBrackets(text string) []string {
	var names []string
	depth, start := 0, 0
	for i, c := range text + "," {
		switch {
		case c == '(':
			depth++
		case c == ')':
			depth--
		case i == len(text), depth <= 0 && strings.ContainsRune(", \t\n", c):
			names, start = append(names, text[start:i]), i+1
		}
	}
	return names
}

// grant gives a mode exactly these tools, as groups where it has any of a group's.
func grant(m *modes.Mode, tools []string) {
	has := func(tool string) bool { return slices.Contains(tools, tool) }
	for _, group := range modes.AllGroups() {
		if members := group.Tools(); group == modes.GroupRead || slices.ContainsFunc(members, has) {
			m.Groups = append(m.Groups, group)
			m.Without = append(m.Without, slices.DeleteFunc(members, has)...)
		}
	}
	if has(modes.TodoWrite) {
		m.Extra = []string{modes.TodoWrite}
	}
}
