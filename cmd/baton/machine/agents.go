package machine

import (
	"maps"
	"slices"
	"strings"

	"baton/board"
	"baton/cmd/baton/config"
	"baton/ui"
)

// checkWorkers fills in who would do the work: a model, outside agents, or both.
func (m Machine) checkWorkers(u config.User, h *ui.Health) []ui.Diagnosis {
	var model ui.Diagnosis
	h.Model, model = m.checkModel(u)
	if h.Agents = u.Agents.Installed(m.Config.Getenv); u.Agent != board.BuiltinAgent {
		h.Agent = u.Agent
	}
	switch {
	case model.Status != Warn:
	case h.Agent != "":
		model = found("model", "none, and boards that %s works on need none", h.Agent)
	case len(h.Agents) > 0:
		model.Text = "none, so a board needs an outside agent"
		model.Fix = "pass `--agent " + h.Agents[0] + "`, or put `agent: " + h.Agents[0] + "` in config.yaml; or " + model.Fix
	}
	return append([]ui.Diagnosis{model}, m.checkAgents(u, h.Agents)...)
}

func (m Machine) checkAgents(u config.User, installed []string) (checks []ui.Diagnosis) {
	if len(installed) > 0 {
		checks = append(checks, found("agents", "%s (not started, so their sign-in is untested)", strings.Join(installed, ", ")))
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq([]string{u.Agent}, maps.Values(u.ModeAgents()))))) {
		if _, err := u.Agents.Find(name, m.Config.Getenv); err != nil && name != "" && name != board.BuiltinAgent {
			checks = append(checks, trouble("agents", Fail, err))
		}
	}
	return checks
}
