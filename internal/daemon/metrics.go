package daemon

import (
	"maps"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/geoberg/geoberg/internal/admin"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobs"
	"github.com/geoberg/geoberg/internal/jobspec"
	"github.com/geoberg/geoberg/internal/transport"
)

// metrics counts events as they happen. Gauges are read from the state at each scrape, so they survive a restart.
type metrics struct {
	handler                          http.Handler
	runs, rows, quarantined, refused *prometheus.CounterVec
	requests, bytes, delivered       *prometheus.CounterVec
	durations                        *prometheus.HistogramVec
	configOK                         prometheus.Gauge
}

func newMetrics(d *daemon) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), gauges{d, &backlogs{read: backlogOf}})
	factory := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	m := &metrics{
		handler:     promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		runs:        counter("geoberg_job_runs_total", "Jobs that have ended.", "table", "kind", "state"),
		rows:        counter("geoberg_ingested_rows_total", "Rows that ingest has stored.", "table"),
		quarantined: counter("geoberg_quarantined_features_total", "Features that ingest has quarantined.", "table"),
		refused:     counter("geoberg_refused_files_total", "Files that ingest has refused whole.", "table"),
		requests:    counter("geoberg_remote_requests_total", "Requests that jobs have made of object stores and catalogs.", "table", "kind"),
		bytes:       counter("geoberg_remote_bytes_total", "Bytes in the bodies of those requests and their replies.", "table", "kind", "direction"),
		delivered:   counter("geoberg_events_delivered_total", "Events that a receiver has taken.", "receiver"),
		durations: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "geoberg_job_duration_seconds", Help: "How long the last attempt of each job took.",
			Buckets: prometheus.ExponentialBuckets(0.1, 4, 10),
		}, []string{"kind"}),
		configOK: factory.NewGauge(prometheus.GaugeOpts{Name: "geoberg_config_ok", Help: "0 if the last reload was refused."}),
	}
	m.configOK.Set(1)
	return m
}

func (m *metrics) noteRun(record admin.Job, took time.Duration) {
	kind := string(record.Request.Kind)
	m.runs.WithLabelValues(record.Request.Table, kind, string(record.State)).Inc()
	if !record.Started.IsZero() {
		m.durations.WithLabelValues(kind).Observe(took.Seconds())
	}
}

func (m *metrics) noteIngest(table string, result *job.IngestResult) {
	m.rows.WithLabelValues(table).Add(float64(result.Rows))
	m.quarantined.WithLabelValues(table).Add(float64(result.Quarantined))
	m.refused.WithLabelValues(table).Add(float64(result.Refused))
}

func (m *metrics) noteTraffic(req jobs.Request, traffic transport.Traffic) {
	if kind := string(req.Kind); traffic.Requests > 0 {
		m.requests.WithLabelValues(req.Table, kind).Add(float64(traffic.Requests))
		m.bytes.WithLabelValues(req.Table, kind, "received").Add(float64(traffic.BytesReceived))
		m.bytes.WithLabelValues(req.Table, kind, "sent").Add(float64(traffic.BytesSent))
	}
}

func (m *metrics) noteReload(err error) { m.configOK.Set(oneIf(err == nil)) }

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// gauges describes nothing in advance, which the registry allows.
type gauges struct {
	daemon   *daemon
	backlogs *backlogs
}

func (gauges) Describe(chan<- *prometheus.Desc) {}

func (g gauges) Collect(out chan<- prometheus.Metric) {
	var read []prometheus.Metric
	gauge := func(name, help string, value float64, labels prometheus.Labels) {
		read = append(read, prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, labels), prometheus.GaugeValue, value))
	}
	drops := g.readState(gauge)
	for folder, waiting := range g.backlogs.count(maps.Keys(drops)) {
		labels := prometheus.Labels{"table": drops[folder]}
		gauge("geoberg_drop_backlog_files", "Files that wait in the drop folder.", float64(waiting.files), labels)
		gauge("geoberg_drop_backlog_age_seconds", "Time since the oldest waiting file was modified.", waiting.age.Seconds(), labels)
	}
	for _, metric := range read {
		out <- metric
	}
}

// readState reads the gauges that need the lock, and returns the drop folders.
func (g gauges) readState(gauge func(name, help string, value float64, labels prometheus.Labels)) map[string]string {
	d := g.daemon
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, each := range []jobspec.Lane{jobspec.IngestLane, jobspec.MaintenanceLane, jobspec.ExportLane, jobspec.StatusLane} {
		count := map[admin.State]float64{admin.Queued: 0, admin.Running: 0}
		for _, t := range d.queue {
			count[t.State] += oneIf(t.lane == each)
		}
		for state, n := range count {
			gauge("geoberg_jobs", "Jobs that are queued or running.", n, prometheus.Labels{"lane": string(each), "state": string(state)})
		}
	}
	for table, hold := range d.state.holds.values {
		labels := prometheus.Labels{"table": table}
		gauge("geoberg_table_paused", "1 while the table is paused.", oneIf(hold.Paused), labels)
		gauge("geoberg_table_halted", "1 while the table is halted on a sign of corruption.", oneIf(hold.Halted != ""), labels)
	}
	for _, run := range d.state.runs.values {
		table, both := prometheus.Labels{"table": run.Table}, prometheus.Labels{"table": run.Table, "kind": string(run.Kind)}
		gauge("geoberg_job_last_run_failed", "1 if the job's last run failed.", oneIf(run.State == admin.Failed), both)
		if !run.LastSuccess.IsZero() {
			gauge("geoberg_job_last_success_timestamp_seconds", "When the job last ended well.", float64(run.LastSuccess.Unix()), both)
		}
		if run.Kind == job.Audit && run.Result != nil {
			gauge("geoberg_audit_findings", "Unrepaired findings of the last audit.", float64(resultOf[job.AuditResult](run).Unrepaired), table)
		}
	}
	for table, feed := range d.state.arrivals.values {
		gauge("geoberg_feed_quiet", "1 while no drop has come for longer than is expected.", oneIf(feed.Quiet), prometheus.Labels{"table": table})
	}
	for _, o := range d.state.outboxes {
		gauge("geoberg_events_pending", "Events that a receiver has not yet taken.", float64(len(o.pending.values)), prometheus.Labels{"receiver": o.receiver})
	}
	for table, known := range d.state.layouts.values {
		known.report(table, gauge)
	}
	return localDrops(d.current.Config)
}
