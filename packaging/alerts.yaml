# Example Prometheus rules. They assume a scrape job named geoberg, and weekly maintenance.
groups:
  - name: geoberg
    rules:
      - alert: GeobergDown
        expr: up{job="geoberg"} == 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "geoberg on {{ $labels.instance }} does not answer"}

      - alert: GeobergTableHalted
        expr: geoberg_table_halted == 1
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.table }} shows signs of corruption; see geoberg status"}

      - alert: GeobergAuditFindings
        expr: geoberg_audit_findings > 0
        labels: {severity: critical}
        annotations: {summary: "Window queries on {{ $labels.table }} may miss rows; run geoberg audit --repair"}

      - alert: GeobergJobFailing
        expr: geoberg_job_last_run_failed == 1
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "The last {{ $labels.kind }} of {{ $labels.table }} failed; see geoberg jobs"}

      - alert: GeobergMaintenanceOverdue
        expr: time() - geoberg_job_last_success_timestamp_seconds{kind=~"compact|expire|audit"} > 8 * 86400
        labels: {severity: warning}
        annotations: {summary: "No {{ $labels.kind }} of {{ $labels.table }} has succeeded for 8 days"}

      - alert: GeobergLayoutSlow
        expr: geoberg_layout_slowed
        for: 8d
        labels: {severity: warning}
        annotations: {summary: "Queries on {{ $labels.table }} are slowed by {{ $labels.cause }}; see geoberg status"}

      - alert: GeobergDropBacklog
        expr: geoberg_drop_backlog_files > 0 and geoberg_drop_backlog_age_seconds > 1800
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Drops for {{ $labels.table }} are not being loaded"}

      - alert: GeobergFeedQuiet
        expr: geoberg_feed_quiet == 1
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.table }} has had no drop for longer than is expected"}

      - alert: GeobergEventsUndelivered
        expr: geoberg_events_pending > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "The {{ $labels.receiver }} does not take geoberg's events; see the log"}

      - alert: GeobergInputRejected
        expr: increase(geoberg_quarantined_features_total[1h]) > 0 or increase(geoberg_refused_files_total[1h]) > 0
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.table }} has new quarantined features or refused files"}

      - alert: GeobergConfigRefused
        expr: geoberg_config_ok == 0
        labels: {severity: warning}
        annotations: {summary: "geoberg still runs its old config; run geoberg config check"}
