package ingest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/notation"
)

const insideAndOutside = `{"type":"Feature","properties":{"k":"in"},"geometry":{"type":"Point","coordinates":[47,8]}}
{"type":"Feature","properties":{"k":"out"},"geometry":{"type":"Point","coordinates":[48,9]}}
`

func TestARetryReadsFeaturesAsTheirFirstIngestDid(t *testing.T) {
	s := newSite(t)
	s.load(job.IngestOptions{SwapAxes: true, IDProperty: "k", PartitionDate: "1970-01-03", Extent: "7,46,8.5,47.5"}, insideAndOutside)
	s.load(job.IngestOptions{IDProperty: "k", PartitionDate: "1970-01-05", Extent: "46,7,47.5,8.5"}, insideAndOutside+"\n")
	require.EqualValues(t, 2, s.ingest(job.IngestOptions{FromQuarantine: true}).Rows)
	require.Equal(t, []string{"in/47/1970-01-05", "in/8/1970-01-03", "out/48/1970-01-05", "out/9/1970-01-03"},
		s.rows("asset_id", "bbox_min_x", "partition_date"))
}

func TestARetryOfAnUpsertNeedsAMode(t *testing.T) {
	s := newSite(t)
	s.load(job.IngestOptions{Mode: job.Upsert, IDProperty: "k", Extent: "46,7,47.5,8.5"}, insideAndOutside)
	_, err := s.try(job.IngestOptions{FromQuarantine: true})
	require.ErrorContains(t, err, "pass --mode upsert")
	s.ingest(job.IngestOptions{FromQuarantine: true, Mode: job.Upsert})
	require.Equal(t, "in out", s.ids())
}

func TestADayMayHaveAnyISOTime(t *testing.T) {
	for _, text := range []string{
		"1970-01-02", "1970-01-02T10:00Z", "1970-01-03T01:00:00+0200", "1970-01-01 23:30:00.5-01", "1970-01-02T23:59:59",
	} {
		day, err := parseDay([]byte(text), notation.Options{})
		require.NoError(t, err, text)
		require.EqualValues(t, 1, day, text)
	}
}
