package config

import (
	"fmt"
	"maps"
	"slices"

	"baton/activities/acp"
	"baton/modes"
)

// Outside is the part of the user's config that sets up outside agents.
type Outside struct {
	Agents acp.Agents `yaml:"agents"`
}

// ModeAgents gives, by the mode's canonical name, the agent that works in it.
func (o Outside) ModeAgents() map[string]string {
	byMode := map[string]string{}
	for name, c := range o.Agents {
		for _, mode := range c.Modes {
			byMode[modes.Canonical(mode)] = name
		}
	}
	return byMode
}

func (o Outside) checkAgents(d *document) error {
	taken := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(o.Agents)) {
		if err := o.Agents.Check(name); err != nil {
			return d.blame("agents."+name, err)
		}
		for _, mode := range o.Agents[name].Modes {
			if other := taken[modes.Canonical(mode)]; other != "" && other != name {
				return d.blame("agents."+name+".modes", fmt.Errorf("both %s and %s work in %s mode; leave it under one of them", other, name, mode))
			}
			taken[modes.Canonical(mode)] = name
		}
	}
	return nil
}
