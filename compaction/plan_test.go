package compaction

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/assert"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/sortkeys"
)

const rowsPerMB = 10_000

func usualGoals() goals {
	limits := sortkeys.Limits{GroupRows: sortkeys.MaxGroupRows, GroupBytes: 8 << 20, Files: 1}
	return goals{targetFileSize: 512e6, limits: limits, budget: math.MaxInt64, arrivals: []arrivalColumn{{dateColumn, 1}}}
}

// sorted is another writer's file whose row groups tile the strip of the world from x to x+width.
func sorted(name string, megabytes, x, width float64) datafile.FileLayout {
	file := datafile.FileLayout{File: &manifest.File{Path: name, Size: int64(megabytes * 1e6), Rows: int64(megabytes * rowsPerMB)}}
	side := int(math.Round(math.Sqrt(float64(usualGoals().limits.Groups(file.File.Rows, 0)))))
	for i := range side * side {
		w, h := width/float64(side), 80/float64(side)
		left, bottom := x+float64(i%side)*w, float64(i/side)*h
		box := geometry.Box{MinX: left, MinY: bottom, MaxX: left + w, MaxY: bottom + h}
		tile := sortkeys.Tile{Rows: file.File.Rows / int64(side*side), Box: box, HasBox: true}
		file.Groups = append(file.Groups, datafile.RowGroup{Tile: tile, Bytes: file.File.Size / int64(side*side)})
	}
	return file
}

func unsorted(name string, megabytes float64) datafile.FileLayout {
	file := sorted(name, megabytes, 0, 160)
	for i := range file.Groups {
		file.Groups[i].Box = geometry.Box{MaxX: 160, MaxY: 80}
	}
	return file
}

// run is files that geoberg arranged together.
func run(name string, files int, megabytes float64) []datafile.FileLayout {
	var layouts []datafile.FileLayout
	for i := range files {
		file := sorted(name, megabytes, float64(i)*160/float64(files), 160/float64(files))
		file.Order, file.Run = sortkeys.Packed, name
		layouts = append(layouts, file)
	}
	return layouts
}

// named tells the files of a run apart.
func named(files []datafile.FileLayout) []datafile.FileLayout {
	for i, file := range files {
		file.File.Path += fmt.Sprint(i)
	}
	return files
}

func arranged(f *datafile.FileLayout) { f.Order, f.Run = sortkeys.Packed, f.File.Path }

const dateColumn = 9

func dated(first, last uint32, file datafile.FileLayout) datafile.FileLayout {
	bounds := manifest.ColumnStats{Lower: binary.LittleEndian.AppendUint32(nil, first), Upper: binary.LittleEndian.AppendUint32(nil, last)}
	file.File.Columns = manifest.PackColumns(map[int]manifest.ColumnStats{dateColumn: bounds})
	return file
}

func one(files ...datafile.FileLayout) []datafile.FileLayout { return files }

func with(file datafile.FileLayout, change func(*datafile.FileLayout)) datafile.FileLayout {
	change(&file)
	return file
}

func deleting(rows int64) func(*datafile.FileLayout) {
	return func(f *datafile.FileLayout) {
		f.File.Deletes = []*manifest.File{{Content: iceberg.EntryContentPosDeletes, Rows: rows, ReferencedFile: f.File.Path}}
	}
}

func describe(groups []group) string {
	var lines []string
	for _, g := range groups {
		var names []string
		for _, file := range g.Inputs {
			names = append(names, file.Path)
		}
		slices.Sort(names)
		lines = append(lines, fmt.Sprintf("%s: %s", strings.Join(g.Reasons, "+"), strings.Join(slices.Compact(names), " ")))
	}
	return strings.Join(lines, "; ")
}

func TestWhatIsPicked(t *testing.T) {
	concat := slices.Concat[[]datafile.FileLayout]
	for name, c := range map[string]struct {
		files []datafile.FileLayout
		order sortkeys.Order
		want  string
	}{
		"one run":                       {files: run("a", 4, 500)},
		"a run that overlaps by nature": {files: one(with(unsorted("a", 100), func(f *datafile.FileLayout) { f.Order, f.Run = sortkeys.Packed, "a" }))},
		"sorted by another writer":      {files: one(sorted("a", 500, 0, 80), sorted("b", 500, 80, 80))},
		"well sized but unsorted":       {files: one(unsorted("a", 500), unsorted("b", 500)), want: "overlap: a b"},
		"well sized runs that overlap":  {files: concat(run("a", 1, 450), run("b", 1, 450), run("c", 1, 450), run("d", 1, 450)), want: "overlap: a b c d"},
		"1% appended in order":          {files: concat(run("a", 1, 100), run("b", 1, 1))},
		"1% appended unsorted":          {files: append(run("a", 1, 100), unsorted("b", 1)), want: "overlap: b"},
		"1 GB appended to 40":           {files: append(run("a", 80, 500), unsorted("b", 500), unsorted("c", 500)), want: "overlap: b c"},
		"1 GB ingested into 40":         {files: concat(run("a", 80, 500), run("b", 2, 500))},
		"drops beside a large run":      {files: concat(run("a", 1, 300), run("b", 1, 0.01), run("c", 1, 0.01), run("d", 1, 0.02)), want: "overlap+small files: b c d"},
		"small disjoint files":          {files: one(sorted("a", 20, 0, 80), sorted("b", 20, 80, 80)), want: "small files: a b"},
		"merging would save no file":    {files: one(sorted("a", 300, 0, 80), sorted("b", 300, 80, 80))},
		"oversized":                     {files: one(sorted("a", 1000, 0, 160)), want: "oversized: a"},
		"one row deleted from 500 MB":   {files: one(with(sorted("a", 500, 0, 160), deleting(1)))},
		"a tenth deleted from 500 MB":   {files: one(with(sorted("a", 500, 0, 160), deleting(50*rowsPerMB))), want: "deletes: a"},
		"one row deleted from 5 MB":     {files: one(with(sorted("a", 5, 0, 160), deleting(1)))},
		"one row deleted from 20 kB":    {files: one(with(sorted("a", 0.02, 0, 160), deleting(1))), want: "deletes: a"},
		"new data in one region of a large run": {
			files: append(named(run("a", 8, 500)), with(sorted("b", 400, 1, 18), arranged)), want: "overlap: a0 b",
		},
		"a week of drops beside a year": {
			files: one(dated(1, 358, run("a", 1, 4)[0]), dated(359, 362, run("b", 1, 1)[0]), dated(363, 365, run("c", 1, 1)[0])), want: "overlap+small files: b c",
		},
		"the same, two weeks old": {
			files: one(dated(1, 358, run("a", 1, 4)[0]), dated(359, 362, run("b", 1, 1)[0]), dated(363, 365, run("c", 1, 1)[0]), dated(380, 380, run("d", 1, 0.3)[0])),
			want:  "overlap+small files: a b c",
		},
		"an older spec":              {files: one(with(run("a", 1, 500)[0], func(f *datafile.FileLayout) { f.File.SpecID = 1 })), want: "old partitioning: a"},
		"another order is asked for": {files: run("a", 2, 500), order: sortkeys.Hilbert, want: "other order: a"},
		"packed is asked for":        {files: one(sorted("a", 500, 0, 160)), order: sortkeys.Packed},
	} {
		g := usualGoals()
		g.order = c.order
		groups, _ := g.plan(c.files)
		assert.Equal(t, c.want, describe(groups), name)
	}
}

func inZone(zone byte, file datafile.FileLayout) datafile.FileLayout {
	file.File.Partition = [][]byte{{zone}}
	return file
}

func TestBudgetTakesTheBestGainFirst(t *testing.T) {
	g := usualGoals()
	g.budget = 150e6
	files := one(inZone(1, sorted("a", 50, 0, 80)), inZone(1, sorted("b", 50, 80, 80)), inZone(2, unsorted("c", 100)))
	groups, left := g.plan(files)
	assert.Equal(t, "overlap: c", describe(groups))
	assert.Equal(t, 1, left)

	groups, left = g.plan(one(unsorted("a", 100), unsorted("b", 100), unsorted("c", 100)))
	assert.Len(t, groups, 1, "a partition beyond the budget is done in parts")
	assert.Equal(t, 2, left)

	groups, left = g.plan(slices.Concat(run("a", 1, 100), run("b", 1, 100)))
	assert.Empty(t, groups, "a part that gains nothing by itself is not rewritten")
	assert.Equal(t, 1, left)
}

// BenchmarkPlan plans a simulated inventory of 1M files in 1,000 partitions.
func BenchmarkPlan(b *testing.B) {
	var files []datafile.FileLayout
	for i := range 1_000_000 {
		file := unsorted(fmt.Sprint(i), 0.2)
		file.File.Partition = [][]byte{{byte(i % 250), byte(i / 250 % 4)}}
		files = append(files, file)
	}
	for b.Loop() {
		groups, _ := usualGoals().plan(files)
		assert.Len(b, groups, 1000)
	}
}

func TestFilesOfAnOlderSpecAreRewrittenInPartsOnSpark(t *testing.T) {
	g := usualGoals()
	g.specID, g.oldSpecBytes = 1, 25e6
	groups, left := g.plan(one(unsorted("a", 10), unsorted("b", 10), unsorted("c", 10), unsorted("huge", 100)))
	var sizes []int64
	for _, planned := range groups {
		sizes = append(sizes, planned.Bytes)
	}
	assert.ElementsMatch(t, []int64{20e6, 10e6, 100e6}, sizes)
	assert.Zero(t, left)
}
