package ingest

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/proj/projtest"
	"github.com/geoberg/geoberg/internal/spatial"
	"github.com/geoberg/geoberg/internal/storage"
)

const tableName = "gis.assets"

// site is a warehouse and a folder for sources.
type site struct {
	*testing.T
	dir     string
	catalog *lake.Catalog
	env     job.Env
	spec    job.TableSpec
}

func newSite(t *testing.T) *site {
	t.Parallel()
	return newSiteIn(t)
}

// newSiteIn makes a further site for a test.
func newSiteIn(t *testing.T) *site {
	s := &site{T: t, dir: t.TempDir(), spec: job.TableSpec{PartitionBy: "none"}}
	s.env = job.Env{Memory: 256 << 20, SpillDir: t.TempDir(), Log: slog.New(slog.DiscardHandler)}
	return s.through(nil)
}

// through returns the site as another process sees it, whose calls to storage and the catalog are intercepted.
func (s *site) through(intercept storage.Interceptor) *site {
	other := *s
	other.catalog = laketest.Open(s.T, catalog.Config{Warehouse: filepath.Join(s.dir, "warehouse"), Intercept: intercept})
	return &other
}

// before returns the site with a hook that runs just before the first call of a kind.
func (s *site) before(op string, hook func()) *site {
	var once sync.Once
	return s.through(func(call storage.Call, do func() error) error {
		if call.Op == op {
			once.Do(hook)
		}
		return do()
	})
}

func (s *site) write(name, text string) string {
	path := filepath.Join(s.dir, name)
	require.NoError(s, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(s, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func (s *site) try(opts job.IngestOptions, sources ...string) (*job.IngestResult, error) {
	opts.Sources = sources
	require.NoError(s, opts.Validate())
	return Run(s.Context(), s.env, s.catalog, tableName, opts, s.spec)
}

func (s *site) ingest(opts job.IngestOptions, sources ...string) *job.IngestResult {
	s.Helper()
	result, err := s.try(opts, sources...)
	require.NoError(s, err)
	return result
}

// load ingests a text through standard input.
func (s *site) load(opts job.IngestOptions, text string) *job.IngestResult {
	s.Helper()
	piped := *s
	piped.env.Stdin = strings.NewReader(text)
	return piped.ingest(opts, job.StdinPath)
}

func (s *site) table() *lake.Table {
	table, err := s.catalog.Load(s.Context(), tableName)
	require.NoError(s, err)
	return table
}

// rows returns the table's rows, sorted, each as the named columns with slashes between them.
func (s *site) rows(columns ...string) []string {
	table := s.table()
	dataset, err := datafile.Describe(table, spatial.Columns{})
	require.NoError(s, err)
	files, err := table.Files(s.Context())
	require.NoError(s, err)
	var mu sync.Mutex
	var rows []string
	_, err = dataset.Scan(s.Context(), files, datafile.ScanOptions{}, func(_ int, b *datafile.Batch) error {
		mu.Lock()
		defer mu.Unlock()
		for _, row := range b.Rows {
			var cells []string
			for _, column := range columns {
				cells = append(cells, fmt.Sprint(dataset.Value(column, row)))
			}
			rows = append(rows, strings.Clone(strings.Join(cells, "/")))
		}
		return nil
	})
	require.NoError(s, err)
	slices.Sort(rows)
	return rows
}

func (s *site) ids() string { return strings.Join(s.rows("asset_id"), " ") }

func (s *site) quarantine() []job.QuarantinedFeature {
	result, err := ListQuarantine(s.Context(), s.env, s.table(), job.QuarantineOptions{})
	require.NoError(s, err)
	return result.Features
}

// point is a line with a point at x, 2 and any further members.
func point(id string, x int, members ...string) string {
	return fmt.Sprintf(`{"type":"Feature","id":%q,%s"geometry":{"type":"Point","coordinates":[%d,2]}}`+"\n", id, strings.Join(append(members, ""), ","), x)
}

func features(ids ...string) (lines string) {
	for _, id := range ids {
		lines += point(id, 1)
	}
	return lines
}

const noGeometry = `{"type":"Feature","id":"lost","geometry":null}` + "\n"

var plain job.IngestOptions

func TestARefusedFileCostsOnlyItself(t *testing.T) {
	s := newSite(t)
	long := "[" + strings.Repeat(point("cut", 1)+",", 20_000)
	_, err := s.try(plain, s.write("cut.json", long))
	require.ErrorContains(t, err, "cut.json: refused: line 20001")
	require.NoDirExists(t, filepath.Join(s.dir, "warehouse"))

	result, err := s.try(plain, s.write("a.json", features("a")), s.write("cut.json", long), s.write("b.json", features("b")))
	require.ErrorContains(t, err, "truncated")
	require.Equal(t, []int{2, 1, 1}, []int{result.Loaded, result.Refused, result.Commits})
	require.EqualValues(t, 2, result.Verified)
	require.Equal(t, "a b", s.ids())
}

func TestSourcesAreFilesFoldersAndGlobs(t *testing.T) {
	s := newSite(t)
	s.write("in/deep/a.geojson", features("a"))
	s.write("in/README.md", "About this data\n")
	s.write("in/.hidden.geojson", features("hidden"))
	s.write("in/b.geojson.part", features("partial"))
	s.write("glob/b.json", features("b"))
	s.write("glob/x.txt", features("x"))
	result := s.ingest(plain, filepath.Join(s.dir, "in"), filepath.Join(s.dir, "glob/*.json"), s.write("c[1].json", features("c")))
	require.Equal(t, 1, result.Skipped)
	require.Equal(t, "a b c", s.ids())

	for _, missing := range []string{"nothing.json", "glob/*.zip"} {
		_, err := s.try(plain, s.write("d.json", features("d")), filepath.Join(s.dir, missing))
		require.ErrorContains(t, err, "no such file")
	}
	require.Equal(t, "a b c", s.ids())
}

func TestLinksCannotLeaveTheAllowedFolders(t *testing.T) {
	s := newSite(t)
	folder := filepath.Dir(s.write("in/a.json", features("a")))
	require.NoError(t, os.Symlink(s.write("private.json", features("private")), filepath.Join(folder, "link.json")))
	s.env.Folders = pathname.Folders{folder}
	_, err := s.try(plain, folder)
	require.ErrorContains(t, err, "link.json: refused")
	require.Equal(t, "a", s.ids())
}

func TestDerivedIDsAreStableAndDistinct(t *testing.T) {
	s := newSite(t)
	twins := strings.Repeat(`{"type":"Point","coordinates":[1,2]}`+"\n", 2)
	s.load(plain, twins)
	first := s.rows("asset_id")
	require.NotEqual(t, first[0], first[1])
	s.load(job.IngestOptions{Force: true}, "\ufeff"+twins)
	require.Equal(t, []string{first[0], first[0], first[1], first[1]}, s.rows("asset_id"))
}

func TestSpacesAroundATypeAreIgnored(t *testing.T) {
	s := newSite(t)
	result := s.load(plain, `{"type":"Feature ","id":"a","geometry":{"type":" Point ","coordinates":[1,2]}}`)
	require.Equal(t, []int64{1, 0}, []int64{result.Rows, result.Quarantined})
}

func TestIDProperty(t *testing.T) {
	s := newSite(t)
	result := s.load(job.IngestOptions{IDProperty: "no"}, point("a", 1, `"properties":{"no":17}`)+point("b", 1))
	require.Equal(t, "17", s.ids())
	require.Contains(t, result.Examples[0].Reason, `property "no" gives the id`)
}

func TestATableHasOneSRID(t *testing.T) {
	s := newSite(t)
	projtest.Need(t)
	const british = `"crs":"EPSG:27700"`
	result, err := s.try(plain,
		s.write("0.json", "["+point("refused", 1, `"crs":"EPSG:3857"`)),
		s.write("1.json", point("a", 500_000, british)+point("b", 1)),
		s.write("2.json", features("c")))
	require.Error(t, err)
	require.Equal(t, 2, result.Refused)
	require.Contains(t, result.Sources[2].Reason, "pass --srid 27700")
	require.Equal(t, "27700", s.table().Metadata().Properties()[spatial.SRIDProperty])

	s.ingest(job.IngestOptions{SRID: 27700}, filepath.Join(s.dir, "2.json"))
	s.load(job.IngestOptions{AllowMixedSRID: true}, features("d"))
	require.Equal(t, []string{"a/27700", "c/27700", "d/4326"}, s.rows("asset_id", "srid"))
}

func TestTheFirstOfTwoRacingSRIDsWins(t *testing.T) {
	s := newSite(t)
	racing := s.before("catalog-commit", func() { s.load(job.IngestOptions{SRID: 4979}, features("first")) })
	racing.ingest(plain, s.write("late.json", features("late")))
	require.Equal(t, []string{"first/4979", "late/4979"}, s.rows("asset_id", "srid"))
}

func TestPlaceChecks(t *testing.T) {
	s := newSite(t)
	at := func(id, position string) string { return strings.Replace(point(id, 1), "1,2", position, 1) }
	swiss := job.IngestOptions{Extent: "5,45,11,48"}
	result := s.load(swiss, at("in", "8,47")+at("swapped", "47,8"))
	require.Contains(t, result.Examples[0].Reason, "--swap-axes")
	swiss.SwapAxes = true
	s.load(swiss, at("turned", "46,9"))
	result = s.load(plain, at("pole", "0,90.00000000000001")+at("east", "181,0"))
	require.EqualValues(t, 1, result.Notes.Beyond180)
	require.Equal(t, []string{"east/181", "in/8", "pole/0", "turned/9"}, s.rows("asset_id", "bbox_min_x"))
}

func TestMaxBadShare(t *testing.T) {
	s := newSite(t)
	source := s.write("a.json", features("a", "b", "c")+noGeometry)
	_, err := s.try(job.IngestOptions{MaxBadShare: new(0.2)}, source)
	require.ErrorContains(t, err, "1 of its 4 features")
	require.EqualValues(t, 3, s.ingest(job.IngestOptions{MaxBadShare: new(0.25)}, source).Rows)
}

func TestPromotedColumnsAndNewKeys(t *testing.T) {
	s := newSite(t)
	s.spec.Columns = []job.ColumnSpec{{Name: "floors", Type: "int"}, {Name: "name", Type: "string", Required: true}}
	result := s.load(plain, point("a", 1, `"properties":{"floors":"3","name":"x","roof":"flat"}`)+
		point("b", 1, `"properties":{"floors":2.5,"name":"y"}`)+point("c", 1, `"properties":{"floors":1}`))
	require.Equal(t, []string{"a/3/x/[{roof flat}]"}, s.rows("asset_id", "floors", "name", "properties"))
	require.Contains(t, result.Examples[0].Reason, "does not fit")
	require.Contains(t, result.Examples[1].Reason, "required column name")
	require.Equal(t, []string{"roof"}, result.NewKeys)
	require.Equal(t, []string{"wall"}, s.load(plain, point("d", 1, `"properties":{"name":"z","roof":1,"wall":2}`)).NewKeys)
}

func TestPartitionDate(t *testing.T) {
	s := newSite(t)
	s.load(job.IngestOptions{PartitionDate: "2020-02-29"}, features("flag"))
	result := s.load(job.IngestOptions{PartitionDateProperty: "seen"}, point("day", 1, `"properties":{"seen":"1969-12-31"}`)+
		point("zoned", 1, `"properties":{"seen":"2021-03-04T23:30:00-02:00"}`)+point("vague", 1, `"properties":{"seen":"01/02/2024"}`))
	require.EqualValues(t, 1, result.Quarantined)
	require.Equal(t, []string{"day/1969-12-31", "flag/2020-02-29", "zoned/2021-03-05"}, s.rows("asset_id", "partition_date"))
}

func TestDryRunTellsWhatTheRealRunDoes(t *testing.T) {
	s := newSite(t)
	source := s.write("a.json", point("a", 1, `"properties":{"k":1}`)+noGeometry)
	dry := *s
	dry.env.DryRun = true
	planned := dry.ingest(plain, source)
	require.NoDirExists(t, filepath.Join(s.dir, "warehouse"))
	done := s.ingest(plain, source)
	planned.Commits, planned.FilesWritten, planned.Examples[0].Time = 1, 1, done.Examples[0].Time
	require.Equal(t, done, planned)
}

func TestQuarantine(t *testing.T) {
	s := newSite(t)
	projtest.Need(t)
	s.spec.SRID = 4326
	head := features("a") + `{"type":"FeatureCollection","crs":"EPSG:3857","features":[` + "\n" +
		strings.ReplaceAll(point("metres", 50_000_000), ",", ",\n") + "]}\n"
	source := s.write("a.json", head+noGeometry)
	require.EqualValues(t, 2, s.ingest(plain, source).Quarantined)
	require.NoError(t, os.Remove(source))
	listed := s.quarantine()
	require.Equal(t, job.QuarantinedFeature{
		Source: source, Feature: 3, Line: 9, Offset: int64(len(head)), Reason: "the geometry is null",
		Time: listed[1].Time, Size: 46, Text: strings.TrimSpace(noGeometry),
	}, listed[1])

	retry := job.IngestOptions{FromQuarantine: true}
	require.EqualValues(t, 2, s.ingest(retry).Quarantined)
	require.Equal(t, listed, s.quarantine())
	retry.AllowMixedSRID, retry.Extent = true, "0,0,1e8,10"
	for range 2 {
		s.ingest(retry)
		require.Equal(t, []string{"a/4326", "metres/3857"}, s.rows("asset_id", "srid"))
		left := s.quarantine()
		listed[1].Time = left[0].Time
		require.Equal(t, listed[1:], left)
	}

	var text bytes.Buffer
	s.env.Stdout = &text
	_, err := ExportQuarantine(t.Context(), s.env, s.table(), job.QuarantineOptions{})
	require.NoError(t, err)
	s.load(plain, strings.Replace(text.String(), "null", `{"type":"Point","coordinates":[3,4]}`, 1))
	require.Equal(t, "a lost metres", s.ids())

	for _, step := range []struct {
		source string
		left   int
	}{{"other", 1}, {"a.json", 0}} {
		_, err = ClearQuarantine(t.Context(), s.env, s.table(), job.QuarantineOptions{Source: step.source})
		require.NoError(t, err)
		require.Len(t, s.quarantine(), step.left)
	}
}
