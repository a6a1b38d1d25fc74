package test

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/admin"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/sample"
	"github.com/geoberg/geoberg/test/harness"
)

const (
	dropConfig    = "tables: [{name: gis.assets, ingest: {drop: ./drops}}]\n"
	oneGoodOneBad = `{"type":"Feature","id":"good","geometry":{"type":"Point","coordinates":[1,2]},"properties":{}}
{"type":"Feature","id":"bad","geometry":{"type":"Point","coordinates":[1,200]},"properties":{}}
`
)

// featureLines returns features with ids from firstID on, one a line.
func featureLines(t *testing.T, firstID, features int) string {
	var text strings.Builder
	require.NoError(t, sample.Write(&text, sample.Options{Seed: 1, Kind: "mixed", Framing: "seq", FirstID: firstID, Features: features}))
	return text.String()
}

func statusOf(r harness.Result) job.TableStatus {
	return harness.Decode[job.StatusResult](r.Exits(0)).Tables[0]
}

func TestEveryJobRunsThroughTheSocketAsItDoesAlone(t *testing.T) {
	s := harness.New(t)
	d := s.Serve("folders: [in]")
	s.Write("in/a.json", featureLines(t, 0, 3000))
	s.Write("in/b.json", featureLines(t, 3000, 3000))
	d.Run("table", "create", "gis.assets", "--partition-by", "none").Exits(0)
	d.Run("ingest", "gis.assets", "in/a.json").Exits(0)
	d.Run("ingest", "gis.assets", "in/b*").Exits(0)
	piped := s.RunWithInput(strings.NewReader(oneGoodOneBad), "ingest", "gis.assets", "-", "--socket", d.Socket, "--json").Exits(3)
	require.EqualValues(t, 1, harness.Decode[job.IngestResult](piped).Quarantined)

	require.Equal(t, s.OK("compact", "gis.assets", "--dry-run").Stdout, d.Run("compact", "gis.assets", "--dry-run").Exits(0).Stdout)
	require.Equal(t, 3, harness.Decode[job.CompactResult](d.Run("compact", "gis.assets", "--force", "--json").Exits(0)).FilesRewritten)
	d.Run("map", "gis.assets", "-o", "map.html").Exits(0)
	require.FileExists(t, s.Path("map.html"))
	require.Equal(t, 3, harness.Decode[job.ExpireResult](d.Run("expire", "gis.assets", "--older-than", "0s", "--json").Exits(0)).SnapshotsExpired)
	d.Run("audit", "gis.assets").Exits(0)
	d.Run("table", "alter", "gis.assets", "--add-column", "note:string").Exits(0)

	sorted := func(r harness.Result) []string { return slices.Sorted(strings.Lines(r.Exits(0).Stdout)) }
	streamed := sorted(d.Run("export", "gis.assets", "--format", "seq"))
	require.Len(t, streamed, 6001)
	require.True(t, slices.Equal(sorted(s.Run("export", "gis.assets", "--format", "seq")), streamed))

	d.Run("compact", "gis.absent").Fails(1, "gis.absent")
	d.Run("compact", "gis.assets", "--sort", "sideways").Fails(2, "sideways")
	jobs := harness.Decode[admin.JobList](d.Run("jobs", "--json").Exits(0)).Jobs
	require.Equal(t, admin.Failed, jobs[0].State)
	require.Contains(t, d.Run("jobs", "list", "gis.assets").Exits(0).Stdout, "files_rewritten=3")
	d.Run("jobs", "show", "4", "--follow").Exits(3)
	d.Stop()
	require.NoFileExists(t, d.Socket)
}

func TestTheDaemonReadsNothingOutsideItsFolders(t *testing.T) {
	s := harness.New(t)
	private := s.Write("private/a.json", featureLines(t, 0, 5))
	s.Write("in/own.json", featureLines(t, 5, 2))
	require.NoError(t, os.Symlink(private, s.Path("in/link.json")))
	require.NoError(t, os.Symlink(s.Path("private"), s.Path("in/folder")))
	d := s.Serve("folders: [in]\n" + dropConfig)
	for _, source := range []string{private, "in/link.json", "in/folder", "in/../private/a.json", "in/l*", "in/*/a.json"} {
		r := d.Run("ingest", "gis.assets", source).Exits(1)
		require.Contains(t, r.Stdout+r.Stderr, "outside the folders", source)
	}
	d.Run("ingest", "gis.assets", "in")
	require.NoError(t, os.Symlink(private, s.Path("drops/link.json")))
	s.Write("drops/own.json", featureLines(t, 7, 1))
	s.Eventually("the drop is loaded", func() bool { return d.Metric("geoberg_ingested_rows_total") >= 3 })
	d.Stop()
	require.EqualValues(t, 3, statusOf(s.Run("status", "--json")).Rows)
	require.FileExists(t, private)
}

func TestADaemonStartsAfterAKillButNotBesideAnother(t *testing.T) {
	s := harness.New(t)
	d := s.Serve(dropConfig)
	s.Run("serve", "--config", "geoberg.yaml").Fails(1, "another daemon")
	s.Write("drops/a.json", featureLines(t, 0, 10))
	s.Eventually("the drop is loaded", func() bool { return d.Metric("geoberg_ingested_rows_total") == 10 })
	d.Run("jobs", "pause", "gis.assets").Exits(0)
	d.Kill()
	d.Run("jobs").Fails(1, "start `geoberg serve`")

	s.Write("drops/b.json", featureLines(t, 10, 5))
	d = s.Serve(dropConfig)
	require.Contains(t, d.Run("jobs").Exits(0).Stdout, "rows=10")
	require.True(t, statusOf(s.Run("status", "--config", "geoberg.yaml", "--json")).Paused)
	d.Run("compact", "gis.assets").Fails(1, "is paused")
	d.Run("jobs", "resume", "gis.assets").Exits(0)
	s.Eventually("the second drop is loaded", func() bool { return statusOf(d.Run("status", "--json")).Rows == 15 })

	s.Write("geoberg.yaml", "warehouse: ./warehouse\ntabels: []")
	d.Signal(syscall.SIGHUP)
	s.Eventually("the config is refused", func() bool { return strings.Contains(d.Log(), "geoberg.yaml:2: tabels: unknown key") })
	d.Stop()
}

func TestAMissingDataFileHaltsItsTable(t *testing.T) {
	s := harness.New(t)
	s.OK("ingest", "gis.assets", s.Write("a.json", featureLines(t, 0, 10)), "--partition-by", "none")
	require.NoError(t, os.Rename(s.Path("warehouse/gis/assets/data"), s.Path("moved")))
	d := s.Serve(dropConfig)
	d.Run("compact", "gis.assets", "--force").Fails(1, "missing")
	d.Run("expire", "gis.assets").Fails(1, "is halted")
	require.Contains(t, d.Run("status").Exits(1).Stdout, "geoberg jobs resume gis.assets")

	require.NoError(t, os.Rename(s.Path("moved"), s.Path("warehouse/gis/assets/data")))
	d.Run("jobs", "resume", "gis.assets").Exits(0)
	d.Run("compact", "gis.assets", "--force").Exits(0)
}

func TestJobsInEveryLaneShareTheMemoryBudget(t *testing.T) {
	for _, cores := range []string{"2", "32"} {
		t.Run(cores+" cores", func(t *testing.T) { testLanesShareTheBudget(t, cores) })
	}
}

func testLanesShareTheBudget(t *testing.T, cores string) {
	s := harness.New(t)
	s.Env = []string{"GOMAXPROCS=" + cores}
	source := s.Write("in/a.json", featureLines(t, 0, 300_000))
	s.OK("ingest", "gis.assets", source)
	d := s.Serve("memory: 320MiB\nfolders: [in]")
	d.Run("ingest", "gis.assets", source, "--force", "--detach").Exits(0)
	d.Run("compact", "gis.assets", "--force", "--detach").Exits(0)
	d.Run("export", "gis.assets", "-o", "out.json").Exits(0)
	d.Run("jobs", "show", "1", "--follow").Exits(0)
	d.Run("jobs", "show", "2", "--follow").Exits(0)
	require.EqualValues(t, 600_000, statusOf(d.Run("status", "--json")).Rows)
	t.Logf("peak: %d MiB", d.PeakMemory()>>20)
	require.Less(t, d.PeakMemory(), 320<<20)
}
