package cli

import (
	"context"
	"fmt"
	"slices"

	"baton/board"
	"baton/cmd/baton/console"
	"baton/ui"
)

// shownPatch is the most of one file's diff that a review prints.
const shownPatch = 256 << 10

func changeTable(changes []board.Change) []console.Line {
	rows := make([]console.Line, len(changes))
	for i, c := range changes {
		style, name := console.Plain, c.Path
		if c.Status == "deleted" {
			style = console.Red
		}
		if c.OldPath != "" {
			name = c.OldPath + " → " + c.Path
		}
		rows[i] = console.Line{style.Of("  " + c.Status), console.Plain.Of(name), console.Dim.Of("binary")}
		if !c.Binary {
			rows[i] = append(rows[i][:2], console.Green.Of(fmt.Sprintf("+%d", c.Added)), console.Red.Of(fmt.Sprintf("-%d", c.Deleted)))
		}
	}
	return console.Table(rows)
}

// reviewFiles shows each file's diff, and returns the changes that the person approves.
func (a *app) reviewFiles(ctx context.Context, hub ui.Hub, id, task string, changes []board.Change, flags []board.Flag) (kept []board.Change, err error) {
	for i, change := range changes {
		if err := a.showChange(ctx, hub, id, task, change, flags); err != nil {
			return nil, err
		}
		question := fmt.Sprintf("(%d/%d) Take %s, %s?", i+1, len(changes), change.Path, change.Status)
		switch choice, err := a.person.Choose(ctx, question, "yes", "no", "all the rest", "done, leaving the rest out"); choice {
		case 'y':
			kept = append(kept, change)
		case 'a':
			return append(kept, changes[i:]...), nil
		case 'n':
		default:
			return kept, err
		}
	}
	return kept, nil
}

func (a *app) showChange(ctx context.Context, hub ui.Hub, id, task string, change board.Change, flags []board.Flag) error {
	paths := slices.DeleteFunc([]string{change.Path, change.OldPath}, func(p string) bool { return p == "" })
	diff, err := hub.Diff(ctx, id, board.DiffQuery{Task: task, Paths: paths, Limit: shownPatch})
	if err != nil {
		return err
	}
	if a.log.Printf("\n"); a.log.Terminal() {
		a.log.Patch(diff.Patch)
	} else {
		a.log.Printf("%s", diff.Patch) // a pipe here, such as to tee, still ends at the person
	}
	if diff.Cut {
		a.log.Line(console.Yellow.Of("This diff is cut short: `baton diff` prints all of it."))
	}
	for _, flag := range flags {
		if flag.Subject == change.Path {
			a.log.Line(console.Yellow.Of("! " + flag.Text))
		}
	}
	return nil
}
