package host

import (
	"baton/activities/stage"
	"baton/cmd/baton/config"
)

func (s *settings) services(user config.Services) stage.Services {
	return stage.Services{
		MCP: user.MCP, Search: user.Search, LanguageServers: user.LanguageServers, Browser: user.Browser,
		Directory: s.servers, Getenv: s.source.Getenv,
	}
}
