package daemon

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobs"
)

func TestStatusShowsAFeedThatNeverStarted(t *testing.T) {
	f := started(t, "tables: [{name: gis.a, expect_drops_every: 1ns, ingest: {drop: drops, schedule: '@every 1h'}}]")
	f.expect(job.Ingest, "gis.a").end(&job.IngestResult{}, nil)
	f.awaitMetric(`geoberg_feed_quiet{table="gis.a"} 1`)
	check := func(table string, result any, failure error) {
		wait := f.attach(t.Context(), jobs.Request{Kind: job.Status, Table: table}, quietEnv())
		f.expect(job.Status, table).end(result, failure)
		record, err := wait()
		require.NoError(t, err)
		require.NoError(t, record.Err())
		tables := resultOf[job.StatusResult](lastRun{Result: record.Result}).Tables
		require.Len(t, tables, 1)
		require.True(t, tables[0].Awaited)
		require.Len(t, tables[0].Advice, 1)
		require.Contains(t, tables[0].Advice[0], "No drop has come")
	}
	check("", &job.StatusResult{}, nil)
	check("gis.a", nil, catalog.ErrNoTable)
	require.NotContains(t, f.metrics(), "geoberg_layout_score")
}
