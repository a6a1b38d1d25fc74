package runner

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/config"
	"github.com/geoberg/geoberg/internal/job"
)

func TestRequestOptionsOverrideTheConfigOneByOne(t *testing.T) {
	table := config.Table{Name: "gis.*"}
	table.Compact.Options = job.CompactOptions{Sort: "h3", MaxBytes: 5}
	table.Audit.Options.Repair = true
	table.Ingest.Options.Drop = "/drops"
	resolve := func(req job.Request) job.Request {
		req.Table = "gis.a"
		resolved, err := Resolve(&config.Config{Tables: []config.Table{table}}, req)
		require.NoError(t, err)
		return resolved
	}
	require.Equal(t, job.CompactOptions{Sort: "bbox", MaxBytes: 5},
		resolve(job.Request{Kind: job.Compact, Compact: job.CompactOptions{Sort: "bbox"}}).Compact)
	require.True(t, resolve(job.Request{Kind: job.Audit}).Audit.Repair)
	require.False(t, resolve(job.Request{Kind: job.Audit, Unset: []string{"repair"}}).Audit.Repair)
	require.Equal(t, "/drops", resolve(job.Request{Kind: job.Ingest}).Ingest.Drop)
	require.Empty(t, resolve(job.Request{Kind: job.Ingest, Ingest: job.IngestOptions{Sources: []string{"a"}}}).Ingest.Drop)
}

func TestMaintenanceWaitsForMaintenanceButIngestDoesNot(t *testing.T) {
	c, err := config.ForWarehouse(t.TempDir())
	require.NoError(t, err)
	lock := func(req job.Request) (func(), error) {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		return New(c).lock(ctx, req, job.Env{Log: slog.New(slog.DiscardHandler)})
	}
	unlock, err := lock(job.Request{Kind: job.Compact, Table: "gis.a"})
	require.NoError(t, err)
	_, err = lock(job.Request{Kind: job.Expire, Table: "gis.a"})
	require.ErrorIs(t, err, context.DeadlineExceeded)
	for _, free := range []job.Request{
		{Kind: job.Ingest, Table: "gis.a"}, {Kind: job.Export, Table: "gis.a"},
		{Kind: job.Expire, Table: "gis.a", DryRun: true}, {Kind: job.Expire, Table: "gis.b"},
	} {
		release, err := lock(free)
		require.NoError(t, err, free.Kind)
		release()
	}
	unlock()
	unlock, err = lock(job.Request{Kind: job.Expire, Table: "gis.a"})
	require.NoError(t, err)
	unlock()
}
