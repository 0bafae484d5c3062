package ui

import (
	"context"

	"baton/ui/api"
)

var useAgent = api.Put[api.With[AgentChoice], api.None]("useAgent", "/agent", "Make an outside agent the one that new boards use.")

// AgentChoice names an outside agent.
type AgentChoice struct {
	Agent string `json:"agent"`
}

func (s *Server) agentOperations() {
	serve(s, useAgent, func(ctx context.Context, in api.With[AgentChoice]) (api.None, error) {
		settings, err := s.Machine.Settings(ctx)
		if settings.Agent = in.Body.Agent; err == nil {
			err = s.Machine.SaveSettings(ctx, settings)
		}
		return api.None{}, err
	})
}
