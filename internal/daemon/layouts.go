package daemon

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/geoberg/geoberg/internal/admin"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobs"
)

// layout is what the metrics say of a table's layout: the figures of its last status.
type layout struct {
	Score  float64  `json:"score"`
	Best   *float64 `json:"best,omitempty"`
	Causes []string `json:"causes,omitempty"`
}

// noteLayouts takes the figures from a status, and asks for one after a compaction, which may have seen only some partitions.
func (d *daemon) noteLayouts(req jobs.Request, result any, err error) {
	switch result := result.(type) {
	case *job.StatusResult:
		for _, s := range result.Tables {
			if s.Error == "" && !s.NoGeometry && !s.Awaited {
				d.remember(d.state.layouts.set(s.Name, layout{s.LayoutScore, &s.BestScore, s.Causes}))
			}
		}
	case *job.CompactResult:
		if known := d.state.layouts.values[req.Table]; !req.DryRun && err == nil {
			known.Score = result.LayoutScore
			d.remember(d.state.layouts.set(req.Table, known))
			d.trigger(tableJob{req.Table, job.Status}, admin.BySchedule)
		}
	}
}

func (l layout) report(table string, gauge func(name, help string, value float64, labels prometheus.Labels)) {
	gauge("geoberg_layout_score", "Share of rows that a typical window reads.", l.Score, prometheus.Labels{"table": table})
	if l.Best != nil {
		gauge("geoberg_layout_best_score", "Share of rows that it would read in the best layout.", *l.Best, prometheus.Labels{"table": table})
	}
	for _, cause := range l.Causes {
		gauge("geoberg_layout_slowed", "1 for each reason why queries read more than they need.", 1, prometheus.Labels{"table": table, "cause": cause})
	}
}
