package host

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
	"go.temporal.io/sdk/client"

	"baton/activities/remote"
	"baton/cmd/baton/cli"
	"baton/cmd/baton/machine"
	"baton/ui"
)

// serve answers on loopback and, if secure is set, there too: only runners, unless the board is shared.
func (p *process) serve(o cli.HostOptions, secure net.Listener) {
	web := ui.New(ui.Options{Hub: p.Hub, Machine: o.Machine, Token: o.Token, Hosts: p.cluster.ShareAs, Logger: slog.Default()})
	web.Echo().GET("/metrics", echo.WrapHandler(p.metrics()), web.Private)
	routes := func(rest http.Handler) http.Handler {
		mux := http.NewServeMux()
		mux.Handle("/", rest)
		mux.HandleFunc("GET /healthz", p.health)
		if p.cluster.Temporal != "" {
			mux.Handle(remote.Prefix, remote.Server{Hub: p.Hub, Version: machine.Version(), OwnToken: o.Token})
		}
		return mux
	}
	p.listen(o.Listener, routes(web))
	switch {
	case secure == nil:
	case len(p.cluster.ShareAs) > 0:
		p.listen(secure, routes(web))
	default:
		p.listen(secure, routes(http.NotFoundHandler()))
	}
}

func (p *process) listen(l net.Listener, handler http.Handler) {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn)}
	go func() { _ = server.Serve(l) }() // it returns only once it is closed
	p.onClose(server.Close)
}

// health needs no token, so it says only whether the store and Temporal answer.
func (p *process) health(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 3*time.Second)
	defer cancel()
	_, unread := p.Store.Tokens(ctx)
	_, unreached := p.temporal.Client.CheckHealth(ctx, &client.CheckHealthRequest{})
	if err := errors.Join(unread, unreached); err != nil {
		slog.Warn("health check", "error", err)
		http.Error(w, "unhealthy", http.StatusServiceUnavailable)
		return
	}
	http.Error(w, "ok", http.StatusOK)
}
