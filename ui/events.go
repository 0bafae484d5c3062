package ui

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/labstack/echo/v4"
)

// keepAlive is short enough that no proxy takes a quiet stream for a dead one.
const keepAlive = 20 * time.Second

// events streams the hub's events. They have no ids: a reader that connects again reads afresh
// whatever it shows, which also covers a hub that has restarted.
func (s *Server) events(c echo.Context) error {
	ctx, w := c.Request().Context(), c.Response()
	events, err := s.Hub.Watch(ctx)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	fmt.Fprint(w, "retry: 1000\n\n")
	for tick := time.Tick(keepAlive); ; {
		w.Flush()
		select {
		case e, open := <-events:
			if !open {
				return nil
			}
			data, _ := json.Marshal(e) // strings and booleans
			fmt.Fprintf(w, "data: %s\n\n", data)
		case <-tick:
			fmt.Fprint(w, ":\n\n")
		case <-ctx.Done():
			return nil
		}
	}
}
