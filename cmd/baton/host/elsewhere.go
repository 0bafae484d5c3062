package host

import "baton/activities/stage"

// machineElsewhere is machine, for a runner that is not the hub's own. Its config.yaml sets no
// limit for any board, so a worker gets no tool to change it.
func (s *settings) machineElsewhere() (stage.Machine, error) {
	m, err := s.machine()
	m.Settings = nil
	return m, err
}
