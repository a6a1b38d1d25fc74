package runner

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/config"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobs"
)

func TestRequestOptionsOverrideTheConfigOneByOne(t *testing.T) {
	table := config.Table{Name: "gis.*", Sections: map[string]*config.Section{
		"compact": {Options: &job.CompactOptions{Sort: "h3", MaxBytes: 5}},
		"audit":   {Options: &job.AuditOptions{Repair: true}},
		"ingest":  {Options: &job.IngestOptions{Drop: "/drops"}},
		"create":  {Options: &job.TableSpec{SRID: 2056}},
	}}
	resolve := func(req jobs.Request) any {
		req.Table = "gis.a"
		resolved, err := Resolve(&config.Config{Tables: []config.Table{table}}, req)
		require.NoError(t, err)
		return resolved.Options
	}
	given := &job.CompactOptions{Sort: "bbox"}
	require.Equal(t, &job.CompactOptions{Sort: "bbox", MaxBytes: 5}, resolve(jobs.Request{Kind: job.Compact, Options: given}))
	require.Zero(t, given.MaxBytes, "a retry must see a reloaded config")
	require.Equal(t, &job.AuditOptions{Repair: true}, resolve(jobs.Request{Kind: job.Audit}))
	require.Equal(t, &job.AuditOptions{}, resolve(jobs.Request{Kind: job.Audit, Unset: []string{"repair"}}))
	create := job.TableSpec{SRID: 2056}
	require.Equal(t, &jobs.IngestOptions{Drop: "/drops", Create: create}, resolve(jobs.Request{Kind: job.Ingest}))
	named := job.IngestOptions{Sources: []string{"a"}}
	require.Equal(t, &jobs.IngestOptions{IngestOptions: named, Create: create},
		resolve(jobs.Request{Kind: job.Ingest, Options: &jobs.IngestOptions{IngestOptions: named}}))
}

func TestMaintenanceWaitsForMaintenanceButIngestDoesNot(t *testing.T) {
	c, err := config.ForWarehouse(t.TempDir())
	require.NoError(t, err)
	lock := func(req jobs.Request) (func(), error) {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		return New(c).lock(ctx, req, job.Env{Log: slog.New(slog.DiscardHandler)})
	}
	unlock, err := lock(jobs.Request{Kind: job.Compact, Table: "gis.a"})
	require.NoError(t, err)
	_, err = lock(jobs.Request{Kind: job.Expire, Table: "gis.a"})
	require.ErrorIs(t, err, context.DeadlineExceeded)
	for _, free := range []jobs.Request{
		{Kind: job.Ingest, Table: "gis.a"}, {Kind: job.Export, Table: "gis.a"},
		{Kind: job.Expire, Table: "gis.a", DryRun: true}, {Kind: job.Expire, Table: "gis.b"},
	} {
		release, err := lock(free)
		require.NoError(t, err, free.Kind)
		release()
	}
	unlock()
	unlock, err = lock(jobs.Request{Kind: job.Expire, Table: "gis.a"})
	require.NoError(t, err)
	unlock()
}
