package host

import (
	"context"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// metrics reads the store at each scrape, so that keeping them costs a board nothing.
func (p *process) metrics() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		registry := prometheus.NewRegistry()
		registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
		if err := p.measure(r.Context(), registry); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(w, r)
	})
}

func (p *process) measure(ctx context.Context, registry *prometheus.Registry) error {
	gauge := func(name, help string, labels ...string) func(...string) prometheus.Gauge {
		g := prometheus.NewGaugeVec(prometheus.GaugeOpts{Namespace: "baton", Name: name, Help: help}, labels)
		registry.MustRegister(g)
		return g.WithLabelValues
	}
	boards, tasks := gauge("boards", "Stored boards.", "state"), gauge("tasks", "Tasks of open boards.", "state")
	cost, calls := gauge("cost_dollars", "What the stored boards have cost.")(), gauge("model_calls", "Model calls of the stored boards.")()
	tokens := gauge("tokens", "Tokens of the stored boards.", "kind")
	runners, slots := gauge("runners", "Runners heard from in the last day.", "state"), gauge("runner_slots", "Slots of the runners that are online.", "use")
	overview, err := p.Overview(ctx)
	if err != nil {
		return err
	}
	gauge("needs_you", "Things that wait for a person.")().Set(float64(len(overview.Inbox)))
	for _, b := range overview.Boards {
		boards(string(b.State)).Inc()
		cost.Add(b.Usage.Cost)
		calls.Add(float64(b.Usage.Calls))
		tokens("input").Add(float64(b.Usage.Input))
		tokens("output").Add(float64(b.Usage.Output))
		if b.State.Final() {
			continue
		}
		v, err := p.Board(ctx, b.ID)
		if err != nil {
			return err
		}
		for _, card := range v.Tasks {
			tasks(string(card.State)).Inc()
		}
	}
	fleet, err := p.Fleet(ctx)
	for _, r := range fleet.Runners {
		if runners(r.Condition()).Inc(); r.Online {
			slots("busy").Add(float64(len(r.Leases)))
			slots("free").Add(float64(max(0, r.Slots-len(r.Leases))))
		}
	}
	return err
}
