package test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/test/harness"
)

func TestStatusForetellsWhatTheJobsDo(t *testing.T) {
	s := harness.New(t)
	require.Contains(t, s.OK("status").Stdout, "No tables")
	lines := slices.Collect(strings.Lines(featureLines(t, 0, 8000)))
	for drop := range slices.Chunk(lines, 1000) {
		s.OK("ingest", "gis.assets", s.Write("drop.json", strings.Join(drop, "")), "--partition-by", "none")
	}
	s.Write("c.yaml", "warehouse: warehouse\ntables: [{name: gis.*, expire: {older_than: 0s}}]")
	status := func() job.TableStatus { return statusOf(s.Run("status", "--config", "c.yaml", "--json")) }

	before := status()
	require.Equal(t, []any{int64(8000), 8, 8}, []any{before.Rows, before.Files, before.Snapshots})
	require.Contains(t, before.Advice[0], "geoberg compact gis.assets")
	require.False(t, before.Runs[0].Last.IsZero(), "ingest has run")
	require.False(t, before.Runs[1].Next.IsZero(), "compaction is scheduled")
	require.Equal(t, before.CompactableFiles, harness.Decode[job.CompactResult](s.OK("compact", "gis.assets", "--json")).FilesRewritten)

	after := status()
	require.Less(t, after.LayoutScore, before.LayoutScore/2)
	drawn := harness.Decode[job.MapResult](s.OK("map", "gis.assets", "-o", "map.html", "--json"))
	require.Equal(t, job.MapResult{
		Files: after.Files, RowGroups: after.RowGroups, Sampled: 8000, LayoutScore: after.LayoutScore, LayoutScoreBefore: &before.LayoutScore,
	}, drawn)

	require.Positive(t, after.ReclaimableBytes)
	require.Equal(t, after.ReclaimableBytes, harness.Decode[job.ExpireResult](s.OK("expire", "gis.assets", "--config", "c.yaml", "--json")).BytesDeleted)
	require.Empty(t, status().Advice)
	require.Nil(t, harness.Decode[job.MapResult](s.OK("map", "gis.assets", "-o", "map.html", "--json")).LayoutScoreBefore)

	s.OK("ingest", "gis.assets", s.Write("drop.json", strings.Join(lines[:50], "")), "--mode", "upsert")
	require.EqualValues(t, 8000, status().Rows, "replaced rows are not counted")
}

func TestATableNameStaysTextOnTheMap(t *testing.T) {
	s := harness.New(t)
	const name = `gis.<img src=x><!--`
	s.OK("ingest", name, s.Write("a.json", featureLines(t, 0, 10)))
	page := s.OK("map", name, "-o", "-").Stdout
	require.Contains(t, page, "&lt;img")
	require.NotContains(t, page, "<img")
	require.NotContains(t, page, "<!--")
	require.NotRegexp(t, `https?://`, page, "the page needs no network")
}
