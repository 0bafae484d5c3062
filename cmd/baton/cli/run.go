package cli

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"baton/board"
	"baton/cmd/baton/console"
	"baton/ui"
)

func init() { register(groupStart, runCommand) }

func runCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run {PLAN | --goal TEXT | --issue N}",
		Short: "Start a board on this repository and follow it",
		Long: `Start a board from a plan or a goal, and follow it until it is done or needs you.
Its work lands on the branch baton/BOARD. Your files change only when you accept.

PLAN is a file in Baton's format or another tool's; "baton plan PLAN" shows how it is read.
Ctrl-C stops the board and loses nothing: "baton resume" carries on.`,
		Example: `  baton run --goal "Export invoices as CSV"
  baton run specs/001-export/tasks.md --check "make test" --parallel 8
  baton run plan.yaml --budget 20 --detach`,
		Args: takes(0, 1),
	}
	var r board.Request
	flags := cmd.Flags()
	flags.StringVar(&r.Goal, "goal", "", "what to achieve; the orchestrator breaks this `TEXT` into tasks")
	flags.Int64Var(&r.Issue, "issue", 0, "start from the backlog's card `N`: its plan, or else its text as the goal")
	flags.StringVar(&r.ID, "id", "", "the board's `NAME` (default: made from the goal)")
	flags.StringVar(&r.Check, "check", "", "the `CMD` that must pass before a task lands (default: the plan's or the repository's)")
	flags.StringVar(&r.Setup, "setup", "", "the `CMD` that prepares a workspace, such as \"npm ci\"")
	flags.StringVar(&r.Model, "model", "", "the model, as `PROVIDER/NAME`")
	flags.StringVar(&r.Agent, "agent", "", "have the outside agent `NAME` do the work")
	flags.StringVar(&r.Profile, "profile", "", "how far to trust workers: `restricted|standard|trusted`")
	flags.StringVar(&r.PlanTag, "tag", "", "read the list with this `TAG` from a Task Master file")
	flags.BoolVar(&r.Reorder, "reorder", false, "have the orchestrator work out the plan's true dependencies first")
	flags.BoolVar(&r.AllowRed, "allow-red", false, "start although the check fails, for a board that is to make it pass")
	flags.BoolVar(&r.NoReview, "no-review", false, "land tasks without a reviewer")
	flags.BoolVarP(&r.Yes, "yes", "y", false, "start the orchestrator's tasks unseen")
	approve := flags.String("approve", "", "with `each`, every task waits for your review before it lands")
	detach := flags.Bool("detach", false, "leave the board running in the background")
	limitFlags(cmd, &r.Limits)
	oneOf(cmd, "profile", "restricted", "standard", "trusted")
	oneOf(cmd, "approve", "each")
	cmd.RunE = a.runs(func(ctx context.Context, args []string) error {
		if r.ApproveEach = strings.EqualFold(*approve, "each"); *approve != "" && !r.ApproveEach {
			return refuse("--approve is %q; use --approve each, or leave it out to review the board once, at the end", *approve)
		}
		if err := a.settle(ctx, &r, arg(args, 0)); err != nil {
			return refusal(err)
		}
		if *detach {
			return a.detach(ctx, a.creation(r))
		}
		return a.drive(ctx, a.creation(r))
	})
	return cmd
}

// settle completes a request from its preview and the person's answers. It changes nothing.
func (a *app) settle(ctx context.Context, r *board.Request, path string) (err error) {
	if path == "" && r.Issue == 0 && strings.TrimSpace(r.Goal) == "" {
		return errors.New(`there is nothing to run; name a plan file, or give a goal: baton run --goal "Add a CSV export"`)
	}
	if path != "" {
		if err := planExists(path); err != nil {
			return err
		}
		if r.PlanPath, err = filepath.Abs(path); err != nil {
			return err
		}
	}
	r.Repo, r.Model = a.repo, cmp.Or(r.Model, a.getenv("BATON_MODEL")) // a hub that is joined has another environment
	p, err := a.preview(ctx, *r)
	if err == nil && p.Prose {
		p, err = a.offerAsGoal(ctx, r, p)
	}
	if err != nil {
		return err
	}
	if p.Unfiltered != "" && !a.person.Present() {
		return errors.New(p.Unfiltered + " With no terminal to ask on, say yes by setting `sandbox: {network: open}` in " + a.paths.File())
	}
	r.ID = p.ID
	a.showPreview(p)
	return a.confirmStart(ctx, r, p)
}

func (a *app) preview(ctx context.Context, r board.Request) (p board.Preview, err error) {
	err = a.look(ctx, func(ctx context.Context, hub ui.Hub) error {
		p, err = hub.Preview(ctx, r)
		return err
	})
	return p, err
}

func (a *app) offerAsGoal(ctx context.Context, r *board.Request, p board.Preview) (board.Preview, error) {
	notAPlan := errors.New(asGoal(r.PlanPath))
	if !a.person.Present() {
		return p, notAPlan
	}
	a.log.Lines(console.Quote(console.Plain, board.Headline(p.Plan.Goal, 200))...)
	if yes, err := a.person.Confirm(ctx, "This file holds no tasks. Use its text as the goal?"); err != nil || !yes {
		return p, cmp.Or(err, notAPlan)
	}
	r.Goal, r.PlanPath = strings.TrimSpace(r.Goal+"\n\n"+p.Plan.Goal), ""
	return a.preview(ctx, *r)
}

func (a *app) showPreview(p board.Preview) {
	var rows []console.Line
	for _, row := range [][2]string{{"Goal", board.Headline(p.Plan.Goal, 100)}, {"Model", p.Model}, {"Agent", p.Agent}, {"Set-up", p.Plan.Setup}, {"Check", p.Plan.Check}} {
		if row[1] != "" {
			rows = append(rows, console.Line{console.Dim.Of(row[0]), console.Plain.Of(row[1])})
		}
	}
	if len(p.Plan.Tasks) > 0 {
		rows = append(rows, console.Line{console.Dim.Of("Plan"), console.Plain.Of(shapeOf(p.Plan.Tasks))})
	}
	a.log.Lines(console.Table(rows)...)
	a.notes(p.Notes)
}

func (a *app) notes(notes []string) {
	for _, note := range notes {
		a.log.Line(console.Yellow.Of("Note: "), console.Plain.Of(note))
	}
}

func (a *app) confirmStart(ctx context.Context, r *board.Request, p board.Preview) (err error) {
	if p.Unfiltered != "" {
		a.log.Printf("%s\n", p.Unfiltered)
		if r.OpenNetwork, err = a.person.Confirm(ctx, "Start with an open network?"); err != nil || !r.OpenNetwork {
			return cmp.Or(err, errors.New("not started; `baton doctor` says how to get a sandbox that filters the network"))
		}
	}
	switch {
	case !p.Sequential || r.Reorder || p.Model+p.Agent == "" || len(p.Plan.Tasks) < 3:
	case a.person.Present() && !r.Yes:
		a.log.Printf("This plan gives only a top-to-bottom order, so its tasks would run one at a time.\n")
		r.Reorder, err = a.person.Confirm(ctx, "Have the orchestrator work out what can run together?")
	default:
		a.notes([]string{reorderHint})
	}
	return err
}

// creation is the job of starting a board whose id is settled.
func (a *app) creation(r board.Request) job {
	return starting(r.ID, func(ctx context.Context, l *link) error {
		a.log.Draw(console.Line{console.Dim.Of("Running set-up and the check on your commit, before anything is spent…")})
		defer a.log.Draw()
		_, err := l.Create(ctx, r)
		return err
	})
}

// starting is the job of a board that start makes, once.
func starting(id string, start func(context.Context, *link) error) job {
	sent := false
	return job{board: id, begin: func(ctx context.Context, l *link) error {
		if sent { // to a hub that went away without an answer
			if err := (job{board: id}).takeUp(ctx, l, true); board.CodeOf(err) != board.NotFound {
				return err
			}
		}
		sent = true
		return start(ctx, l)
	}}
}
