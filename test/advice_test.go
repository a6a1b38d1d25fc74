package test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/tabledef"
	"github.com/geoberg/geoberg/test/harness"
)

var advisedCommand = regexp.MustCompile("`(geoberg [^`]+)`")

// follow gives every command of the advice to a shell that knows nothing of the warehouse.
func follow(t *testing.T, s *harness.Site, status job.TableStatus) {
	t.Helper()
	require.NotEmpty(t, status.Advice)
	for _, line := range status.Advice {
		commands := advisedCommand.FindAllStringSubmatch(line, -1)
		require.NotEmpty(t, commands, line)
		for _, command := range commands {
			shell := exec.CommandContext(t.Context(), "/bin/sh", "-c", command[1])
			shell.Dir, shell.Env = s.Dir, []string{"PATH=" + filepath.Dir(harness.Binary(t)), "TMPDIR=" + s.Dir}
			output, err := shell.CombinedOutput()
			require.NoError(t, err, "%s: %s", command[1], output)
		}
	}
}

func ingestDays(t *testing.T, s *harness.Site, table string, days, features int, flags ...string) (lines []string) {
	t.Helper()
	lines = slices.Collect(strings.Lines(featureLines(t, 0, features)))
	for day := range days {
		drop := s.Write("drop.json", strings.Join(lines[day*features/days:(day+1)*features/days], ""))
		s.OK(append([]string{"ingest", table, drop, "--partition-date", fmt.Sprintf("2026-01-%02d", day+1)}, flags...)...)
	}
	return lines
}

func TestFollowingTheAdviceMendsAPartitionedTableAsForetold(t *testing.T) {
	s := harness.New(t)
	const name = "gis.it's; $HOME"
	ingestDays(t, s, name, 4, 40_000, "--partition-by", tabledef.ReferencePartitioning)
	status := func() job.TableStatus { return statusOf(s.Run("status", "--warehouse", s.Warehouse, "--json")) }
	before := status()
	require.Equal(t, []string{"partitioning"}, before.Causes)
	require.Equal(t, []any{16, "partition_date"}, []any{before.Buckets, before.Unbucketed})
	require.InEpsilon(t, before.LayoutScore, before.PartitionedScore, 0.05)

	ingestDays(t, s, "gis.unbucketed", 4, 40_000, "--partition-by", before.Unbucketed)
	unbucketed := statusOf(s.Run("status", "gis.unbucketed", "--json"))
	require.InEpsilon(t, before.LayoutScore/unbucketed.LayoutScore, before.BucketCost, 0.2)

	follow(t, s, before)
	after := status()
	require.Equal(t, []any{before.Rows, 1, "none"}, []any{after.Rows, after.Files, after.Partitioning})
	require.InEpsilon(t, after.LayoutScore, before.BestScore, 0.2)
	require.Empty(t, after.Advice)
	require.Contains(t, s.OK("status", name).Stdout, "Nothing")
}

func TestStatusNamesOverlapAndDeletes(t *testing.T) {
	s := harness.New(t)
	lines := ingestDays(t, s, "gis.assets", 4, 40_000)
	s.Write("my config.yaml", "warehouse: warehouse\ntables: [{name: gis.assets, compact: {max_bytes: 1kB}}]")
	status := func(flag, value string) job.TableStatus { return statusOf(s.Run("status", flag, value, "--json")) }
	require.Contains(t, status("--warehouse", "warehouse").Causes, "overlap")
	follow(t, s, status("--config", "my config.yaml"))
	require.Empty(t, status("--config", "my config.yaml").Advice, "the advice lifts a budget that is too small")

	for range 2 {
		rand.New(rand.NewPCG(1, 2)).Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		s.OK("ingest", "gis.assets", s.Write("drop.json", strings.Join(lines[:50], "")), "--mode", "upsert")
	}
	before := status("--warehouse", "warehouse")
	require.Contains(t, before.Causes, "deletes")
	follow(t, s, before)
	after := status("--warehouse", "warehouse")
	require.Equal(t, []any{int64(40_000), 1, []string{}}, []any{after.Rows, after.DeleteFiles, after.Advice})
}

func TestStatusAdvisesABoxWhereThereIsNone(t *testing.T) {
	s := harness.New(t)
	s.OK("table", "create", "gis.assets", "--box", "none")
	// The two towns are so small that a window's width decides what it reads.
	random := rand.New(rand.NewPCG(1, 2))
	for town := range 2 {
		var text strings.Builder
		for range 10_000 {
			fmt.Fprintf(&text, `{"type":"Point","coordinates":[%f,%f]}`+"\n", 20*float64(town)+0.3*random.Float64(), 0.3*random.Float64())
		}
		s.OK("ingest", "gis.assets", s.Write("town.json", text.String()))
	}
	plan := harness.Decode[job.CompactResult](s.OK("compact", "gis.assets", "--dry-run", "--json"))
	require.Equal(t, []any{1.0, []string{"small files"}}, []any{plan.LayoutScore, plan.Groups[0].Reasons})

	status := func() job.TableStatus { return statusOf(s.Run("status", "--warehouse", "warehouse", "--json")) }
	before := status()
	require.Equal(t, []string{"no box"}, before.Causes)
	follow(t, s, before)
	after := status()
	require.InEpsilon(t, after.LayoutScore, before.BestScore, 0.2)
	require.Equal(t, []any{before.Runs[0].Last, []string{}}, []any{after.Runs[0].Last, after.Advice})
}

func TestStatusOfAllTablesFailsIfOneIsUnreadable(t *testing.T) {
	s := harness.New(t)
	source := s.Write("a.json", featureLines(t, 0, 100))
	s.OK("ingest", "gis.broken", source)
	files, err := filepath.Glob(filepath.Join(s.Warehouse, "*", "broken*", "data", "*.parquet"))
	require.NoError(t, err)
	require.NoError(t, os.Remove(files[0]))
	s.OK("ingest", "gis.whole", source)

	tables := harness.Decode[job.StatusResult](s.Run("status", "--json").Exits(1)).Tables
	require.Contains(t, tables[0].Error, filepath.Base(files[0]))
	require.Contains(t, tables[0].Advice[0], "`geoberg audit gis.broken --full`")
	require.Equal(t, []any{int64(100), []string{}}, []any{tables[1].Rows, tables[1].Advice})
}

func TestTheMetricsHaveTheFiguresOfStatus(t *testing.T) {
	s := harness.New(t)
	ingestDays(t, s, "gis.assets", 1, 20_000, "--partition-by", tabledef.ReferencePartitioning)
	want := statusOf(s.Run("status", "--json"))
	d := s.Serve("")
	d.Run("compact", "gis.assets").Exits(0)
	s.Eventually("the cause", func() bool { return d.Metric("geoberg_layout_slowed") == 1 })
	require.InEpsilon(t, want.LayoutScore, d.Metric("geoberg_layout_score"), 1e-9)
	require.InEpsilon(t, want.BestScore, d.Metric("geoberg_layout_best_score"), 0.01, "the order in which boxes are read moves an estimate a little")
}
