package upgrade

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/test/harness"
)

// Every path in the archive starts here, which is the site for a command that runs in it.
const here = "/proc/self/cwd"

// appended names the sources that each table got by plain ingests, and how many they are.
var appended = map[string]struct {
	folder string
	files  int
}{
	"v1": {"sources/appended", 3}, "v2": {"sources/appended", 3}, "v3": {"sources/appended", 3},
	"many": {"sources/many", 265}, "held": {"sources/held/plain.geojsonl", 1},
}

type (
	site   struct{ *harness.Site }
	object = map[string]any
)

func unpack(t *testing.T) site {
	t.Parallel()
	if _, err := os.Stat(here); err != nil {
		t.Skip(err)
	}
	s := harness.New(t)
	s.Warehouse = here + "/warehouse"
	output, err := exec.Command("tar", "-xzf", "testdata/f2615c8.tar.gz", "-C", s.Dir).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return site{s}
}

// eachTable runs a test on each of the tables, in a copy of its own.
func eachTable(t *testing.T, names []string, test func(t *testing.T, s site, name, table string)) {
	for _, name := range names {
		t.Run(name, func(t *testing.T) { test(t, unpack(t), name, "gis."+name) })
	}
}

func allTables() []string { return slices.Sorted(maps.Keys(appended)) }

func sortedLines(text string) []string { return slices.Sorted(strings.Lines(text)) }

// said returns what the released binary printed.
func (s site) said(t *testing.T, name string) string {
	text, err := os.ReadFile(s.Path("said/" + name))
	require.NoError(t, err)
	return string(text)
}

func (s site) rows(table string) []string {
	return sortedLines(s.OK("export", table, "--format", "seq").Stdout)
}

func (s site) result(args ...string) object {
	return harness.Decode[object](s.OK(append(args, "--json")...))
}

// ingestNew loads one feature that no table has.
func (s site) ingestNew(table, properties string) object {
	const feature = `{"type":"Feature","id":"new","geometry":{"type":"Point","coordinates":[9,50]},"properties":%s}`
	return s.result("ingest", table, s.Write("new.geojson", fmt.Sprintf(feature, properties)))
}

func (s site) requireDuplicates(t *testing.T, name string) {
	t.Helper()
	result := s.result("ingest", "gis."+name, appended[name].folder)
	require.EqualValues(t, appended[name].files, result["duplicates"])
	require.EqualValues(t, 0, result["rows"])
}

// requireSaid requires every field that the released binary printed of a list's items, which key tells apart.
// A newer binary may add fields.
func (s site) requireSaid(t *testing.T, name, list, key string, now harness.Result) {
	t.Helper()
	got := harness.Decode[object](now.Exits(0))[list].([]any)
	now.Stdout = s.said(t, name)
	want := harness.Decode[object](now)[list].([]any)
	require.NotEmpty(t, want)
	require.Len(t, got, len(want))
	for _, item := range want {
		at := slices.IndexFunc(got, func(other any) bool { return other.(object)[key] == item.(object)[key] })
		require.GreaterOrEqual(t, at, 0, "%v is gone", item)
		requireFields(t, item, got[at])
	}
}

func requireFields(t *testing.T, want, got any) {
	t.Helper()
	fields, isObject := want.(object)
	if !isObject {
		require.Equal(t, want, got)
		return
	}
	for key, value := range fields {
		require.Contains(t, got, key)
		requireFields(t, value, got.(object)[key])
	}
}

func (s site) requireQuarantine(t *testing.T) {
	t.Helper()
	s.requireSaid(t, "quarantine.json", "features", "text", s.Run("quarantine", "list", "gis.held", "--json"))
	require.Equal(t, sortedLines(s.said(t, "quarantine.geojsonl")), sortedLines(s.OK("quarantine", "export", "gis.held").Stdout))
}

func TestEveryJobKeepsTheRowsAndTheLedger(t *testing.T) {
	eachTable(t, allTables(), func(t *testing.T, s site, name, table string) {
		want := sortedLines(s.said(t, name+".geojsonl"))
		require.Equal(t, want, s.rows(table))
		require.EqualValues(t, len(want), s.result("status", table)["tables"].([]any)[0].(object)["rows"])
		s.requireDuplicates(t, name)
		for _, job := range [][]string{
			{"audit", table},
			{"audit", table, "--full", "--repair"},
			{"map", table, "-o", "map.html"},
			{"compact", table, "--force"},
			{"table", "alter", table, "--add-column", "name:string"},
			{"expire", table, "--older-than", "0s", "--orphans", "--orphans-older-than", "0s", "--unsafe"},
			{"audit", table, "--full"},
		} {
			s.OK(job...)
			require.Len(t, s.rows(table), len(want), job)
		}
		for i, row := range s.rows(table) {
			require.JSONEq(t, want[i], row)
		}
		s.requireDuplicates(t, name)
		if name == "held" {
			s.requireQuarantine(t)
		}
	})
}

func TestAnUndoneSourceLoadsOnce(t *testing.T) {
	// Format 1 has no sequence numbers, by which the ledger told what was undone.
	eachTable(t, []string{"v2", "v3"}, func(t *testing.T, s site, name, table string) {
		before := len(s.rows(table))
		require.EqualValues(t, 20, s.result("ingest", table, "sources/undone.geojsonl")["rows"])
		require.EqualValues(t, 1, s.result("ingest", table, "sources/undone.geojsonl")["duplicates"])
		require.Len(t, s.rows(table), before+20)
		s.requireDuplicates(t, name)
	})
}

func TestTheLastUpsertChangesNothingWhenSentAgain(t *testing.T) {
	eachTable(t, []string{"v2", "v3"}, func(t *testing.T, s site, name, table string) {
		s.OK("ingest", table, "sources/upsert-2.geojsonl", "--mode", "upsert")
		s.OK("ingest", table, "sources/upsert-1.geojsonl")
		require.Equal(t, sortedLines(s.said(t, name+".geojsonl")), s.rows(table))
	})
}

func TestACutLedgerIsDamageThatItsRemedyEnds(t *testing.T) {
	s := unpack(t)
	segments, err := filepath.Glob(s.Path("warehouse/gis/many/_geoberg/ledger/*"))
	require.NoError(t, err)
	for _, segment := range segments {
		require.NoError(t, os.Truncate(segment, 0))
	}
	s.Run("ingest", "gis.many", "sources/many").Fails(1, "`geoberg table alter gis.many --set-property geoberg.ledger=`")
	require.Equal(t, sortedLines(s.said(t, "many.geojsonl")), s.rows("gis.many"))
	s.OK("table", "alter", "gis.many", "--set-property", "geoberg.ledger=")
	require.EqualValues(t, 1, s.ingestNew("gis.many", "{}")["rows"])
}

func TestKnownKeysAreNotReportedAgain(t *testing.T) {
	s := unpack(t)
	require.Equal(t, []any{"key7"}, s.ingestNew("gis.many", `{"name":"x","key0":0,"key6":6,"key7":7}`)["new_keys"])
	require.Empty(t, s.ingestNew("gis.many", `{"key1":1,"key7":7}`)["new_keys"])
}

func TestTheQuarantineListsExportsAndRetriesWhole(t *testing.T) {
	s := unpack(t)
	s.requireQuarantine(t)
	retried := harness.Decode[object](s.Run("ingest", "gis.held", "--from-quarantine", "--allow-mixed-srid", "--json").Exits(3))
	require.EqualValues(t, 8, retried["rows"])
	require.Equal(t, sortedLines(s.said(t, "held-retried.geojsonl")), s.rows("gis.held"))
	require.EqualValues(t, 3, s.result("compact", "gis.held", "--force", "--partition", "partition_date=2020-02-29")["rows_written"])

	left := sortedLines(s.OK("quarantine", "export", "gis.held").Stdout)
	require.Len(t, left, 4)
	require.Subset(t, sortedLines(s.said(t, "quarantine.geojsonl")), left)
	s.OK("quarantine", "clear", "gis.held", "--source", "swapped")
	require.Len(t, sortedLines(s.OK("quarantine", "export", "gis.held").Stdout), 3)
	s.requireDuplicates(t, "held")
}

func TestAuditsGoOnFromTheirRecord(t *testing.T) {
	eachTable(t, allTables(), func(t *testing.T, s site, _, table string) {
		files := s.result("status", table)["tables"].([]any)[0].(object)["files"]
		first := s.result("audit", table)
		require.Equal(t, files, first["files_checked"].(float64)+first["files_skipped"].(float64))
		require.Equal(t, files, s.result("audit", table)["files_skipped"])
	})
}

func TestTheDaemonKeepsItsJobsAndHolds(t *testing.T) {
	s := unpack(t)
	d := s.Serve("")
	s.Env = []string{"GEOBERG_WAREHOUSE="}
	s.requireSaid(t, "jobs.json", "jobs", "id", d.Run("jobs", "--json"))
	d.Run("compact", "gis.v2").Fails(1, "is paused")
	d.Run("compact", "gis.v3").Fails(1, "is halted")
	for _, table := range []string{"gis.v2", "gis.v3"} {
		d.Run("jobs", "resume", table).Exits(0)
		d.Run("compact", table, "--force").Exits(0)
	}
	jobs := harness.Decode[object](d.Run("jobs", "--json").Exits(0))["jobs"].([]any)
	require.Len(t, jobs, 12)
	require.EqualValues(t, 12, jobs[0].(object)["id"])
	d.Stop()
}
