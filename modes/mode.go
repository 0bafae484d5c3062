// Package modes decides what a worker may do. A mode grants tools and files, the user's profile
// and permissions narrow them, and the Gate answers for every call. It does no I/O.
package modes

import "slices"

// SourceBuiltin is the Source of the modes that ship with Baton.
const SourceBuiltin = "built-in"

// Mode is a prompt and the rights that go with it. It is complete in itself, with its base mode
// and shorthands resolved, so that a board can store it and never look at the file again.
type Mode struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Prompt      string `json:"prompt,omitempty"`
	// Source is SourceBuiltin, or the file that the mode was read from.
	Source string `json:"source,omitempty"`
	// Model, as provider/name, is the model that the mode prefers.
	Model  string  `json:"model,omitempty"`
	Groups []Group `json:"groups,omitempty"`
	// Extra and Without name tools granted beyond the groups, and tools withheld despite them.
	Extra   []string `json:"extra_tools,omitempty"`
	Without []string `json:"without_tools,omitempty"`
	// Read and Edit limit the files that the mode may read and change. Empty means all.
	Read Patterns `json:"read_patterns,omitempty"`
	Edit Patterns `json:"edit_patterns,omitempty"`
	// MCP lists the server/tool patterns that the mcp group grants.
	MCP []string `json:"mcp,omitempty"`
}

// Has reports whether the mode has a group. Every mode has GroupRead.
func (m Mode) Has(g Group) bool {
	return g == GroupRead || slices.Contains(m.Groups, g)
}

// Tools names the built-in tools that the mode grants, in matrix order. Where it runs, the
// profile and the user's permissions may take some away: ask a Gate for those on offer.
func (m Mode) Tools() []string {
	return slices.DeleteFunc(AllTools(), func(name string) bool { return !m.Grants(name) })
}

// Grants reports whether the mode grants a built-in tool.
func (m Mode) Grants(name string) bool {
	t, known := lookup(name)
	switch {
	case !known:
		return false
	case name == Handoff:
		return !m.Grants(SubmitReview)
	case name == ReadHandoff:
		return true
	case slices.Contains(m.Without, name), t.is(seesAll) && len(m.Read) > 0:
		return false
	case name == Browser:
		return m.Has(GroupBrowser) && m.Has(GroupCommand) && m.Grants(RunCommand)
	}
	return slices.Contains(m.Extra, name) || t.group != "" && m.Has(t.group)
}

// Writes reports whether the mode may change files in its workspace.
func (m Mode) Writes() bool {
	return slices.ContainsFunc(GroupEdit.Tools(), m.Grants)
}

// ShellWrites reports whether the mode has a shell that may change the workspace. That takes the
// whole edit group: a mode that was only handed write_file gets no more through its shell.
func (m Mode) ShellWrites() bool {
	return m.Grants(RunCommand) && m.Has(GroupEdit) && m.Writes()
}
