package daemon

import (
	"fmt"
	"slices"
	"time"

	"github.com/geoberg/geoberg/internal/admin"
	"github.com/geoberg/geoberg/internal/display"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/notify"
)

// repeatAfter is how often a scheduled job that keeps failing is reported. A poll may fail every second.
const repeatAfter = time.Hour

// eventOf starts an event about a job. The caller holds d.mu, as for everything in this file.
func eventOf(kind notify.Kind, record admin.Job, format string, args ...any) notify.Event {
	return notify.Event{
		Kind: kind, Table: record.Request.Table, Job: record.ID, JobKind: record.Request.Kind, Text: fmt.Sprintf(format, args...),
	}
}

func (d *daemon) reportFailure(record admin.Job) {
	work := tableJobOf(record.Request)
	if record.Trigger == admin.BySocket && !record.Request.Traits().Changes() {
		return // Its client has the error, and no table is the worse for it.
	}
	if record.Trigger != admin.BySocket {
		if d.state.runs.values[work.key()].State == admin.Failed && time.Since(d.state.reported.values[work.key()]) < repeatAfter {
			return
		}
		d.remember(d.state.reported.set(work.key(), time.Now()))
	}
	event := eventOf(notify.JobFailed, record, "%s failed; see `geoberg jobs show %d`", work.Kind, record.ID)
	event.Error, event.Class = keptError(record), record.Class
	d.emit(event)
}

func (d *daemon) reportHalt(record admin.Job, reason string) {
	event := eventOf(notify.TableHalted, record, "halted on a sign of corruption; see `geoberg status`")
	event.Error = reason
	d.emit(event)
}

// reportResult tells of what a job has found, whether or not it then failed.
func (d *daemon) reportResult(record admin.Job, result any) {
	switch result := result.(type) {
	case *job.IngestResult:
		if result.Refused > 0 {
			event := eventOf(notify.DropRefused, record, "refused %s; see `geoberg jobs show %d`", display.Count(result.Refused, "file"), record.ID)
			event.Count = int64(result.Refused)
			event.Sources = slices.DeleteFunc(slices.Clone(result.Sources), func(s job.SourceResult) bool { return s.Status != job.Refused })
			d.emit(event)
		}
		if result.Quarantined > 0 {
			event := eventOf(notify.FeaturesQuarantined, record, "quarantined %s; see `geoberg quarantine list`", display.Count(result.Quarantined, "feature"))
			event.Count = result.Quarantined
			event.Sources = slices.DeleteFunc(slices.Clone(result.Sources), func(s job.SourceResult) bool { return s.Quarantined == 0 })
			d.emit(event)
		}
	case *job.AuditResult:
		if result.Findings > 0 {
			event := eventOf(notify.AuditFindings, record, "the audit has %s, of which it repaired %d; see `geoberg jobs show %d`",
				display.Count(result.Findings, "finding"), result.Repaired, record.ID)
			event.Count, event.Unrepaired, event.ByKind = result.Findings, result.Unrepaired, result.ByKind
			d.emit(event)
		}
	}
}
