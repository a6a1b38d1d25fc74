package filter_test

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/ingest"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/filter"
	"github.com/geoberg/geoberg/internal/filter/syntax"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/scratch"
	"github.com/geoberg/geoberg/internal/spatial"
)

type fixture struct {
	*datafile.Dataset
	t     *testing.T
	files []*manifest.File
}

// load makes a table with a row for each text of properties, and its number as its id.
func load(t *testing.T, spec job.TableSpec, rows ...string) fixture {
	var text strings.Builder
	for i, properties := range rows {
		fmt.Fprintf(&text, `{"type":"Feature","id":"%d","properties":{%s},"geometry":{"type":"Point","coordinates":[%g,0]}}`, i, properties, float64(i)/1000)
	}
	catalog := laketest.Catalog(t)
	env := job.Env{Memory: 256 << 20, SpillDir: t.TempDir(), Log: slog.New(slog.DiscardHandler), Stdin: strings.NewReader(text.String())}
	result, err := ingest.Run(t.Context(), env, catalog, "gis.assets", job.IngestOptions{Sources: []string{job.StdinPath}}, spec)
	require.NoError(t, err)
	require.Empty(t, result.Examples)
	table, err := catalog.Load(t.Context(), "gis.assets")
	require.NoError(t, err)
	f := fixture{t: t}
	f.Dataset, err = datafile.Describe(table, spatial.Columns{})
	require.NoError(t, err)
	f.files, err = table.Files(t.Context())
	require.NoError(t, err)
	return f
}

func (f fixture) bind(text string) (*filter.Filter, error) {
	expr, err := syntax.Parse(text)
	if err != nil {
		return nil, err
	}
	return filter.Bind(f.t.Context(), expr, f.Dataset, f.files, scratch.Budget{})
}

func (f fixture) scan(where datafile.Condition) (string, datafile.ScanStats) {
	var mu sync.Mutex
	var ids []string
	stats, err := f.Scan(f.t.Context(), f.files, datafile.ScanOptions{Where: where}, func(_ int, b *datafile.Batch) error {
		mu.Lock()
		defer mu.Unlock()
		for _, row := range b.Rows {
			id, _ := f.ID.Bytes(row)
			ids = append(ids, string(id))
		}
		return nil
	})
	require.NoError(f.t, err)
	slices.Sort(ids)
	return strings.Join(ids, " "), stats
}

func (f fixture) find(text string) (string, datafile.ScanStats) {
	where, err := f.bind(text)
	require.NoError(f.t, err, text)
	return f.scan(where)
}

var (
	typed = []job.ColumnSpec{
		{Name: "n", Type: "long"}, {Name: "h", Type: "float"}, {Name: "d", Type: "decimal(9,2)"}, {Name: "w", Type: "decimal(30,2)"},
		{Name: "s", Type: "string"}, {Name: "ok", Type: "boolean"}, {Name: "day", Type: "date"}, {Name: "at", Type: "timestamptz"},
	}
	few = []string{
		`"n":9,"h":0.1,"d":-1.25,"w":-1.25,"s":"St Mary's","ok":true,"day":"2021-03-04","at":"2021-03-04T12:00:00+02:00","opens":"09:00:00","addr:city":"Köln"`,
		`"n":30,"h":30.5,"d":2.5,"w":1e20,"s":"100%","ok":false,"day":"2021-03-05","at":"1500-01-01T00:00:00Z","名前":"東京駅","floor area":"12"`,
		`"n":9007199254740993,"s":"7","h":null,"floor area":"n/a","srid":1`,
		``,
	}
)

func TestColumnsAndPropertiesGiveTheSameRows(t *testing.T) {
	tables := []fixture{load(t, job.TableSpec{}, few...), load(t, job.TableSpec{Columns: typed}, few...)}
	for text, want := range map[string]string{
		"n > 10": "1 2", "10 < n": "1 2", "n >= 9.5": "1 2", "n = 3e1": "1", "n <> 9": "1 2", "n < 1e30": "0 1 2", "n > -1e30": "0 1 2",
		"n = 9007199254740992": "", "n = 9007199254740993": "2", "n > 9007199254740992": "2",
		"h = 0.1": "0", "h <= 0.1": "0", "NOT h > 1": "0", "not not h > 1": "1", "h < 1e300": "0 1",
		"d < -1.249": "0", "d = 2.50": "1", "w < 0": "0", "w = 100000000000000000000": "1", "d IN (2.5, -1.25, 2.501)": "0 1",
		"h IS NULL": "2 3", "h is not null": "0 1", "NOT (h IS NULL OR n = 9)": "1", "h > 1 OR n > 100": "1 2", "NOT (h > 1 AND n < 100)": "0 2",
		"n = NULL": "", "NULL < n": "", "NULL IS NULL": "0 1 2 3", "NOT n = NULL": "", "n IN (9, NULL)": "0", "n NOT IN (9, NULL)": "", "n NOT IN (9, 30)": "2", "n IN (h, 30)": "1",
		"n BETWEEN 9 AND 30 AND ok": "0", "n NOT BETWEEN 10 AND 30": "0 2", "n NOT BETWEEN NULL AND 10": "1 2", "n = 9 OR n = 30 AND NOT ok": "0 1",
		"s = 'St Mary''s'": "0", "s > '7'": "0", "s = 7.0": "2", "s <> 7": "", "s IN (7, '100%')": "1 2", "s = ''": "",
		"s LIKE 'St%'": "0", "s LIKE 'st%'": "", "s ILIKE 'st%S'": "0", "s NOT LIKE '_'": "0 1", "s LIKE '%!%' ESCAPE '!'": "1", "s LIKE '%'": "0 1 2", "s LIKE '.%'": "",
		"ok = FALSE": "1", "NOT ok": "1", "day LIKE '2021-03-_5'": "1", "day = '2021-03-04'": "0", "day > TIMESTAMP '2021-03-04 12:00:00'": "1",
		"at = timestamp '2021-03-04 10:00:00'": "0", "at < DATE '1600-01-01'": "1", "opens < TIME '12:00:00'": "0",
		"addr:city LIKE 'K_ln'": "0", `"名前" LIKE '%駅'`: "1", "名前 = '東京駅'": "1", `"floor area" < 100`: "1", "`floor area` IS NOT NULL": "1 2",
		"n < h": "1", "n > d": "0 1", "1 = 1": "0 1 2 3", "FALSE": "", "srid = 4326": "0 1 2 3", "properties['srid'] = 1": "2",
	} {
		for i, table := range tables {
			got, _ := table.find(text)
			assert.Equal(t, want, got, "%s, on table %d", text, i)
		}
	}
	built := syntax.And(nil, syntax.In("asset_id", "0", "1", "it's"), syntax.Less("day", "2021-03-05"))
	where, err := filter.Bind(t.Context(), built, tables[1].Dataset, nil, scratch.Budget{})
	require.NoError(t, err)
	got, _ := tables[1].scan(where)
	require.Equal(t, "0", got)
}

func TestBadFiltersNameTheCause(t *testing.T) {
	table := load(t, job.TableSpec{Columns: typed}, few...)
	for text, want := range map[string]string{
		"n >": "ends too early", " ": "ends too early", "(n > 1": "ends too early", "n > 1 AND": "ends too early", "n IN ()": `")" at character 7`,
		"名前 = 'x": "character 6 is not closed", "day > 2021-03-04": `"-03-04" at character 11`, "n > 1; DROP": `"; DROP"`, "n + 1 > 2": `"+ 1 > 2"`,
		"flor_area IS NULL": `did you mean "floor area"?`, "DAY IS NULL": `did you mean "day"?`, "id = 1": `did you mean "asset_id"?`,
		`s = "kindergarten"`: "text goes in 'single' quotes", `s = "北京"`: "text goes in 'single' quotes", "properties['n'] = 1": "leave out properties[ ]",
		"n = 'many'": "give a number", "day = '03/04/2021'": "like '2027-01-31'", "day > 5": "has type date", "n": "has type long", "n = day": "has type long",
		"名前 > DATE 'soon'": "give a date", "geom_wkb = 'x'": "only test with IS NULL", "properties IS NULL": "name a single value",
		"s LIKE n": "single quotes", "s LIKE 'a!' ESCAPE '!'": "ends with its escape", "s LIKE 'a' ESCAPE ''": "not one character", "s = '\xff'": "not UTF-8",
		strings.Repeat("(", 101) + "ok" + strings.Repeat(")", 101): "more than 100 deep", strings.Repeat(" ", syntax.MaxLength) + "ok": "the limit is",
	} {
		_, err := table.bind(text)
		assert.ErrorContains(t, err, want, "%.40s", text)
		assert.Equal(t, fault.Usage, fault.ClassOf(err), "%.40s", text)
	}
	got, _ := table.find(strings.Repeat("(NOT ", 100) + "ok" + strings.Repeat(")", 100) + " OR s = '" + strings.Repeat("(", 200) + "'")
	require.Equal(t, "0", got)
}

// unpruned reads every row.
type unpruned struct{ *filter.Filter }

func (unpruned) RulesOutFile(*manifest.File) bool { return false }
func (unpruned) RulesOutGroup(*manifest.File, *parquetrow.File, int) (bool, error) {
	return false, nil
}

func TestPruningSkipsMuchAndLosesNoRow(t *testing.T) {
	values := func(i int) map[string]string {
		return map[string]string{
			"n": fmt.Sprint(i - 50), "h": fmt.Sprint(float32(i) / 10), "d": fmt.Sprint(float64(i-100) / 4), "w": fmt.Sprint(float64(i-100) / 4), "s": fmt.Sprintf("%03dx", i),
			"day": fmt.Sprintf("%d-%02d-28", 1969+i/120, 1+i/10%12), "at": fmt.Sprintf("2021-03-%02dT23:59:59Z", 1+i/30), "asset_id": fmt.Sprint(i),
		}
	}
	names := []string{"n", "h", "d", "w", "s", "day", "at", "asset_id"}
	rows := make([]string, 300)
	for i := range rows {
		var members []string
		for j, name := range names[:7] {
			if i/40 != j { // Each column is null for a stretch.
				members = append(members, fmt.Sprintf("%q:%q", name, values(i)[name]))
			}
		}
		rows[i] = strings.Join(members, ",")
	}
	noMetrics := map[string]string{"write.metadata.metrics.default": "none"}
	for partitioning, c := range map[string]struct {
		properties map[string]string
		selective  string
	}{
		"none":                            {map[string]string{"write.parquet.row-group-limit": "20"}, "asset_id IN ('150', '151x') OR h > 29"},
		"truncate(100, n)":                {nil, "d < -20 OR w > 45"},
		"bucket(4, asset_id)":             {noMetrics, "asset_id = '7'"},
		"month(day), day(at)":             {noMetrics, "at >= '2021-03-10'"},
		"truncate(1, s), truncate(90, n)": {noMetrics, "s LIKE '20%'"},
		"day":                             {noMetrics, "day IS NULL"},
		"year(day), bucket(3, n)":         {noMetrics, "n = 7"},
	} {
		table, random := load(t, job.TableSpec{Columns: typed, PartitionBy: partitioning, Properties: c.properties}, rows...), rand.New(rand.NewPCG(1, 2))
		got, stats := table.find(c.selective)
		require.NotEmpty(t, got)
		require.Positive(t, stats.FilesSkipped+stats.GroupsSkipped, partitioning)
		require.Less(t, stats.RowsRead, int64(len(rows)*2/3), partitioning)
		test := func() string {
			name := names[random.IntN(len(names))]
			a, b := values(random.IntN(32) * 10)[name], values(random.IntN(300))[name]
			forms := []string{"< '%[1]s'", "<= '%[1]s'", "= '%[1]s'", "<> '%[1]s'", "> '%[2]s'", "IN ('%[1]s', '%[2]s')", "IS NULL%.0[1]s", "LIKE '%.2[1]s%%'"}
			return []string{"", "NOT "}[random.IntN(2)] + name + " " + fmt.Sprintf(forms[random.IntN(len(forms))], a, b)
		}
		for range 60 {
			text := test() + []string{"", " AND " + test(), " OR " + test()}[random.IntN(3)]
			where, err := table.bind(text)
			require.NoError(t, err, text)
			want, _ := table.scan(unpruned{where})
			got, _ := table.scan(where)
			require.Equal(t, want, got, "%s, partitioned by %s", text, partitioning)
		}
	}
}
