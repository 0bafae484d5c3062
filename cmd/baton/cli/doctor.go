package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"baton/cmd/baton/console"
	"baton/cmd/baton/machine"
	"baton/ui"
)

func init() { register(groupOther, doctorCommand) }

func doctorCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check git, your settings, the model and the sandbox",
		Long:  "Check everything that a board needs, and say how to mend what is wrong. It calls no model and\nchanges nothing. The exit status is 1 if a check fails.",
		Args:  takes(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.runs(func(ctx context.Context, _ []string) error {
			health, err := a.machine().Doctor(ctx)
			if err == nil {
				err = a.result(health, func() { a.showHealth(health) })
			}
			if err == nil && slices.ContainsFunc(health.Checks, func(d ui.Diagnosis) bool { return d.Status == machine.Fail }) {
				return errShort
			}
			return err
		}),
	}
}

func (a *app) showHealth(h ui.Health) {
	styles := map[string]console.Style{machine.OK: console.Green, machine.Warn: console.Yellow, machine.Fail: console.Red}
	width, _ := a.out.Size()
	var rows []console.Line
	for _, d := range h.Checks {
		status, name := styles[d.Status].Of(d.Status), console.Bold.Of(d.Name)
		if d.Fix != "" {
			d.Text += "\nFix: " + d.Fix
		}
		for line := range strings.Lines(console.Wrap(d.Text, max(40, width-22))) {
			rows = append(rows, console.Line{status, name, console.Plain.Of(line)})
			status, name = console.Span{}, console.Span{}
		}
	}
	a.out.Printf("Baton %s\n\n", h.Version)
	a.out.Lines(console.Table(rows)...)
}
