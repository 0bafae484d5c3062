package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"baton/cmd/baton/console"
	"baton/cmd/baton/machine"
	"baton/modes"
	"baton/modes/custom"
)

func init() { register(groupOther, modesCommand) }

func modesCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "modes [MODE]",
		Short:   "Show which tools each mode has",
		Long:    "Show which tools each mode has: the built-in ones, yours and this repository's.\nYour profile and permissions can take more away. With a mode, show all about it.",
		Example: "  baton modes\n  baton modes reviewer",
		Args:    takes(0, 1), ValidArgsFunction: cobra.FixedCompletions(modes.Builtin().Names(), cobra.ShellCompDirectiveNoFileComp),
		RunE: a.runs(func(ctx context.Context, args []string) error {
			registry, refused := a.modes(machine.Checkout(ctx, a.repo))
			for _, err := range refused {
				defer a.log.Printf("Not loaded: %v\n", err)
			}
			if len(args) > 0 {
				m, err := registry.Get(args[0])
				if err != nil {
					return refusal(err)
				}
				return a.result(listedMode{m, m.Tools()}, func() { a.showMode(m) })
			}
			var listed []listedMode
			for _, m := range registry.All() {
				m.Prompt = ""
				listed = append(listed, listedMode{m, m.Tools()})
			}
			return a.result(listed, func() { a.showMatrix(registry.All()) })
		}),
	}
}

type listedMode struct {
	modes.Mode
	Tools []string `json:"tools"`
}

// modes holds the built-in modes, the user's, and those of the checkout at root, if there is one.
func (a *app) modes(root string) (*modes.Registry, []error) {
	loaded, refused := custom.Load(root, a.paths.Config)
	return modes.Builtin().With(loaded...), refused
}

// showMatrix has a row for each mode and a column for each group, so that it fits with many modes.
func (a *app) showMatrix(all []modes.Mode) {
	heading := console.Line{console.Dim.Of("mode")}
	for _, group := range modes.AllGroups() {
		heading = append(heading, console.Dim.Of(string(group)))
	}
	rows := []console.Line{append(heading, console.Dim.Of("also"))}
	for _, m := range all {
		row, also := console.Line{console.Bold.Of(m.Name)}, m.Tools()
		for _, group := range modes.AllGroups() {
			row = append(row, share(m, group))
			also = slices.DeleteFunc(also, func(tool string) bool {
				return tool == modes.Handoff || tool == modes.ReadHandoff || slices.Contains(group.Tools(), tool)
			})
		}
		rows = append(rows, append(row, console.Plain.Of(strings.Join(also, ", "))))
	}
	a.out.Fitted(console.Table(rows)...)
	a.out.Lines(nil, console.Line{console.Dim.Of("● the whole group   ◐ some of its tools, or only some files   `baton modes MODE` lists them")})
}

func share(m modes.Mode, group modes.Group) console.Span {
	tools := group.Tools()
	granted := len(slices.DeleteFunc(group.Tools(), func(tool string) bool { return !m.Grants(tool) }))
	switch {
	case granted == 0 && (len(tools) > 0 || !m.Has(group) || len(m.MCP) == 0):
		return console.Dim.Of("·")
	case granted < len(tools), !m.Has(group), group == modes.GroupRead && len(m.Read) > 0, group == modes.GroupEdit && len(m.Edit) > 0:
		return console.Yellow.Of("◐")
	}
	return console.Green.Of("●")
}

func (a *app) showMode(m modes.Mode) {
	a.out.Line(console.Bold.Of(m.Name), console.Dim.Of(" ("+m.Source+") "), console.Plain.Of(m.Description))
	width, _ := a.out.Size()
	a.out.Printf("\n%s\n", console.Wrap("Tools: "+strings.Join(m.Tools(), ", "), width-1))
	if len(m.Read) > 0 {
		a.out.Printf("Reads only: %v\n", m.Read)
	}
	if len(m.Edit) > 0 {
		a.out.Printf("Edits only: %v\n", m.Edit)
	}
	if len(m.MCP) > 0 {
		a.out.Printf("MCP tools: %s\n", strings.Join(m.MCP, ", "))
	}
	a.out.Printf("\n")
	a.out.Lines(console.Quote(console.Plain, m.Prompt)...)
}
