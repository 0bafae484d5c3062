package ui

import (
	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"
)

// The most that the home page lists at once.
const inboxSize, boardsSize = 50, 50

func (s *Server) homePages() {
	s.page("/", s.home)
	s.page("/new", func(c echo.Context) (page, error) {
		health, err := s.Machine.Doctor(c.Request().Context())
		return page{title: "New board", body: newBoard(health, s.lastRepo(c, health), c.QueryParam("plan"))}, err
	})
	s.part("/needs", func(c echo.Context) (templ.Component, error) {
		overview, err := s.Hub.Overview(c.Request().Context())
		return needsCount(len(overview.Inbox)), err
	})
}

func (s *Server) home(c echo.Context) (page, error) {
	ctx := c.Request().Context()
	p := page{title: "Inbox", section: "/", live: &live{journal: usagePace}}
	overview, err := s.Hub.Overview(ctx)
	if err != nil {
		return p, err
	}
	if len(overview.Boards)+len(overview.Inbox) == 0 {
		health, err := s.Machine.Doctor(ctx)
		p.title, p.body = "Welcome", welcome(health)
		return p, err
	}
	boards, pages := paginate(overview.Boards, c.Request().URL, boardsSize)
	p.body = home(overview.Inbox, boards, pages)
	return p, nil
}

// lastRepo is the best guess at where the next board belongs.
func (s *Server) lastRepo(c echo.Context, health Health) string {
	if repo := c.QueryParam("repo"); repo != "" {
		return repo
	}
	if health.Repo != "" {
		return health.Repo
	}
	overview, _ := s.Hub.Overview(c.Request().Context()) // without a guess, the field is empty
	for _, b := range overview.Boards {
		if !scripted(b) {
			return b.Repo
		}
	}
	return ""
}
