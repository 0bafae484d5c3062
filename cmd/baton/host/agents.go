package host

import "baton/activities/acp"

func (s *settings) agent(name string) (acp.Agent, error) {
	user, err := s.source.Load()
	if err != nil {
		return acp.Agent{}, err
	}
	return user.Agents.Find(name, s.source.Getenv)
}

func (s *settings) checkAgent(name string) error {
	_, err := s.agent(name)
	return err
}
