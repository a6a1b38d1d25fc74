package test

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/test/harness"
)

// TestSoak drops files into 20 tables while schedules fire, socket requests
// arrive and the config is reloaded. `make soak` runs it with 2,000 drops.
func TestSoak(t *testing.T) {
	const tables, features = 20, 25
	drops, err := strconv.Atoi(cmp.Or(os.Getenv("GEOBERG_SOAK_DROPS"), "120"))
	require.NoError(t, err)
	settings := "memory: 512MiB\nhistory: 50\nworkers: 2\ntables:\n"
	for i := range tables {
		settings += fmt.Sprintf(`  - {name: gis.t%d, ingest: {drop: drops/%[1]d}, create: {partition_by: "bucket(2, asset_id)"},
     compact: {schedule: "@every 5s"}, expire: {schedule: "@every 7s", older_than: 10s}, audit: {schedule: "@every 9s"}}`+"\n", i)
	}
	s := harness.New(t)
	d := s.Serve(settings)

	var resident, descriptors []float64
	requests := [][]string{{"status"}, {"compact"}, {"export"}, {"audit"}, {"expire"}, {"jobs", "list"}}
	for round := range drops / tables {
		for i := range tables {
			staged := s.Write(fmt.Sprintf("staged/%d.json", round), featureLines(t, (round*tables+i)*features, features))
			require.NoError(t, os.Rename(staged, s.Path(fmt.Sprintf("drops/%d/%d.json", i, round))))
		}
		if round == 0 {
			s.Eventually("all tables exist", func() bool { return d.Metric("geoberg_ingested_rows_total") == tables*features })
		}
		for i, request := range requests {
			d.Run(append(request, fmt.Sprintf("gis.t%d", (round+i)%tables))...).Exits(0)
		}
		if round%10 == 3 {
			d.Signal(syscall.SIGHUP)
		}
		time.Sleep(time.Second)
		resident = append(resident, d.Metric("process_resident_memory_bytes"))
		descriptors = append(descriptors, d.Metric("process_open_fds"))
	}
	s.Eventually("all drops are loaded", func() bool { return d.Metric("geoberg_drop_backlog_files") == 0 })
	runs := d.Metric("geoberg_job_runs_total")
	d.Stop()

	require.NotContains(t, d.Log(), "level=ERROR")
	described := harness.Decode[job.StatusResult](s.OK("status", "--json")).Tables
	require.Len(t, described, tables)
	for _, table := range described {
		exported := slices.Sorted(strings.Lines(s.OK("export", table.Name, "--format", "seq").Stdout))
		require.EqualValues(t, drops/tables*features, table.Rows, table.Name)
		require.Len(t, slices.Compact(exported), drops/tables*features, table.Name)
	}

	// The floor of each third leaves out what a running job holds for a moment.
	floors := func(samples []float64) (middle, last float64) {
		third := len(samples) / 3
		return slices.Min(samples[third : 2*third]), slices.Min(samples[2*third:])
	}
	middleMemory, lastMemory := floors(resident)
	middleFiles, lastFiles := floors(descriptors)
	t.Logf("%d drops, %.0f jobs; resident MiB %.0f then %.0f, at most %.0f; descriptors %.0f then %.0f",
		drops, runs, middleMemory/(1<<20), lastMemory/(1<<20), slices.Max(resident)/(1<<20), middleFiles, lastFiles)
	require.Less(t, slices.Max(resident), float64(512<<20))
	require.Less(t, lastMemory, middleMemory+32<<20)
	require.Less(t, lastFiles, middleFiles+16)
}
