package modes

import (
	"fmt"
	"slices"
	"strings"
)

// The built-in tools.
const (
	ReadFile      = "read_file"
	ListFiles     = "list_files"
	Search        = "search"
	GitHistory    = "git_history"
	CodeIntel     = "code_intel"
	Skill         = "skill"
	Recall        = "recall"
	WriteFile     = "write_file"
	EditFile      = "edit_file"
	MoveFile      = "move_file"
	DeleteFile    = "delete_file"
	RunCommand    = "run_command"
	WebFetch      = "web_fetch"
	WebSearch     = "web_search"
	Browser       = "browser"
	Debate        = "debate"
	TodoWrite     = "todo_write"
	Remember      = "remember"
	Issues        = "issues"
	SpawnSubAgent = "spawn_sub_agent"
	Diagnostics   = "diagnostics"
	Settings      = "settings"
	Manual        = "manual"
	ReadHandoff   = "read_handoff"
	DelegateTasks = "delegate_tasks"
	SubmitReview  = "submit_review"
	Handoff       = "handoff"
)

// Group is a set of tools that modes and permissions name together.
type Group string

// The six groups.
const (
	GroupRead    Group = "read"
	GroupEdit    Group = "edit"
	GroupCommand Group = "command"
	GroupBrowser Group = "browser"
	GroupMCP     Group = "mcp"
	GroupDebate  Group = "debate"
)

// trait is a fact about a tool that a rule of the gate turns on.
type trait uint8

const (
	acts      trait = 1 << iota // changes or runs something
	seesAll                     // can show any file's content, whatever the read patterns say
	ownMode                     // is part of the acting mode's method, not a right that others limit
	endsStage                   // a stage could never end without it
	boardOnly
	spawns // starts more workers
)

type tool struct {
	name   string
	group  Group
	traits trait
}

func (t tool) is(tr trait) bool { return t.traits&tr != 0 }

// catalogue is in matrix order.
var catalogue = [...]tool{
	{ReadFile, GroupRead, 0},
	{ListFiles, GroupRead, 0},
	{Search, GroupRead, 0},
	{GitHistory, GroupRead, seesAll},
	{CodeIntel, GroupRead, seesAll},
	{Skill, GroupRead, 0},
	{Recall, GroupRead, seesAll},
	{WriteFile, GroupEdit, acts},
	{EditFile, GroupEdit, acts},
	{MoveFile, GroupEdit, acts},
	{DeleteFile, GroupEdit, acts},
	{RunCommand, GroupCommand, acts | seesAll},
	{WebFetch, GroupBrowser, 0},
	{WebSearch, GroupBrowser, 0},
	{Browser, GroupBrowser, acts | seesAll},
	{Debate, GroupDebate, spawns},
	{TodoWrite, "", ownMode},
	{Remember, "", acts},
	{Issues, "", acts},
	{SpawnSubAgent, "", spawns},
	{Diagnostics, "", seesAll},
	{Settings, "", acts},
	{Manual, "", 0},
	{ReadHandoff, "", boardOnly},
	{DelegateTasks, "", ownMode | endsStage | boardOnly},
	{SubmitReview, "", ownMode | endsStage},
	{Handoff, "", ownMode | endsStage | boardOnly},
}

// lookup finds a built-in tool.
func lookup(name string) (tool, bool) {
	for _, t := range catalogue {
		if t.name == name {
			return t, true
		}
	}
	return tool{}, false
}

// describe finds a built-in tool or makes up the entry of an MCP one, which is taken to act:
// a server's own word that a tool only reads proves nothing.
func describe(name string) (tool, bool) {
	if server, rest, _ := strings.Cut(name, "/"); server != "" && rest != "" {
		return tool{name, GroupMCP, acts}, true
	}
	return lookup(name)
}

// AllTools names every built-in tool, in matrix order.
func AllTools() []string {
	names := make([]string, len(catalogue))
	for i, t := range catalogue {
		names[i] = t.name
	}
	return names
}

// AllGroups lists the groups, in matrix order.
func AllGroups() []Group {
	return []Group{GroupRead, GroupEdit, GroupCommand, GroupBrowser, GroupMCP, GroupDebate}
}

// Tools names the group's built-in tools.
func (g Group) Tools() []string {
	var names []string
	for _, t := range catalogue {
		if t.group == g {
			names = append(names, t.name)
		}
	}
	return names
}

// ParseGroups expands group names and shorthands into groups, in matrix order and with GroupRead.
func ParseGroups(names ...string) ([]Group, error) {
	var wanted []Group
	for _, name := range names {
		groups := expand(Group(fold(name)))
		if groups == nil {
			return nil, fmt.Errorf("unknown group %q: use read, edit, command, browser, mcp or debate, "+
				"or a shorthand: readonly, developer or full", name)
		}
		wanted = append(wanted, groups...)
	}
	return slices.DeleteFunc(AllGroups(), func(g Group) bool { return !Mode{Groups: wanted}.Has(g) }), nil
}

func expand(g Group) []Group {
	switch {
	case g == "readonly":
		return []Group{GroupRead, GroupBrowser}
	case g == "developer":
		return []Group{GroupRead, GroupEdit, GroupCommand}
	case g == "full":
		return AllGroups()
	case slices.Contains(AllGroups(), g):
		return []Group{g}
	}
	return nil
}

// fold gives the one spelling of a name that a person typed.
func fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }
