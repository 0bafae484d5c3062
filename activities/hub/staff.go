package hub

import (
	"cmp"
	"fmt"

	"baton/board"
	"baton/modes"
)

// staff makes sure that every task has a worker: a mode that exists, and a model.
func (h *Hub) staff(d *draft) (err error) {
	if problem := board.Validate(d.Plan.Tasks); problem != nil {
		return problem
	}
	if err := h.complete(d.rules, d.Plan.Tasks); err != nil {
		return err
	}
	d.Model, err = h.ResolveModel(d.rules.Model)
	if d.rules.Model = d.Model; (d.rules.Led || d.reorder) && err != nil {
		return err
	}
	return nil
}

// complete gives each agent task its mode's proper name, and refuses one that no model can work on.
func (h *Hub) complete(rules board.Rules, tasks []board.Task) error {
	registry, checked := rules.Registry(), map[string]bool{}
	for i := range tasks {
		t := &tasks[i]
		if t.Run != "" {
			continue
		}
		mode, err := registry.Get(cmp.Or(t.Mode, board.DefaultMode))
		if err != nil {
			return fmt.Errorf("task %q: %w", t.ID, err)
		}
		if t.Mode = mode.Name; t.Done {
			continue
		}
		switch {
		case mode.Grants(modes.DelegateTasks):
			return fmt.Errorf("task %q is in %s mode, which only Baton starts; give the board a goal in place of tasks", t.ID, mode.Name)
		case mode.Writes() && rules.Profile == modes.Restricted:
			return fmt.Errorf("task %q is in %s mode, but the restricted profile lets no worker write; use another profile", t.ID, mode.Name)
		}
		if spec := cmp.Or(t.Model, mode.Model, rules.Model); !checked[spec] {
			if _, err := h.ResolveModel(spec); err != nil {
				return fmt.Errorf("task %q needs a model: %w", t.ID, err)
			}
			checked[spec] = true
		}
	}
	return nil
}
