package status

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/job"
)

func TestCompactionIsAdvisedOnlyForWhatItGains(t *testing.T) {
	advise := func(after float64, reasons ...string) job.TableStatus {
		s := job.TableStatus{Name: "gis.a", Rows: 100_000, LayoutScore: 0.5, PartitionedScore: 0.4, BestScore: 0.4}
		AddCompaction(&s, &job.CompactResult{FilesRewritten: 2, LayoutScore: after, Groups: []job.CompactGroup{{Reasons: reasons}}})
		adviseOn(&s, nil)
		return s
	}
	require.Equal(t, []string{"Run `geoberg compact gis.a` to rewrite 2 files (overlap). A window would read about 40.0% of the rows."}, advise(0.4, "overlap").Advice)
	useless := advise(0.499, "overlap")
	require.Empty(t, useless.Advice)
	require.Empty(t, useless.Causes)
	require.Equal(t, []string{"Run `geoberg compact gis.a` to rewrite 2 files (small files)."}, advise(0.5, "overlap", "small files").Advice)
}
