package status

import (
	"context"
	_ "embed" // the page
	"fmt"
	"html/template"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/apache/iceberg-go/table"
	"github.com/zeebo/xxh3"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/sortkeys"
)

const (
	sampleSize = 20_000
	// maxRowGroups is about what a browser still draws, in a page of some 20 MB.
	maxRowGroups = 250_000
)

var (
	//go:embed map.html
	pageTemplate string
	//go:embed map.js
	pageScript string
)

// page is what the script draws.
type page struct {
	Table  string       `json:"table"`
	Panels []panel      `json:"panels"`
	Sample [][2]float64 `json:"sample"`
	Window float64      `json:"window"`
}

type panel struct {
	Title string    `json:"title"`
	At    time.Time `json:"at"`
	Score float64   `json:"score"`
	// Files holds each file's row groups, as rows and then min x, min y, max x and max y.
	// A group without bounds has rows alone, and one whose rows have no box has rows and a 0.
	Files [][][]float64 `json:"files"`
}

// Map writes a page that shows the table's layout and, while its snapshot is retained, that before the last compaction.
func Map(ctx context.Context, env job.Env, tbl *lake.Table, _ job.MapOptions) (*job.MapResult, error) {
	meta := tbl.Metadata()
	current := meta.CurrentSnapshot()
	if current == nil {
		return nil, fmt.Errorf("%s has no data to draw; ingest some first", tbl.Name())
	}
	format, err := datafile.Describe(tbl, env.Columns)
	if err != nil {
		return nil, err
	}
	drawn, result := page{Table: tbl.Name()}, &job.MapResult{}
	if before := beforeLastCompaction(meta); before != nil {
		if _, err := drawn.addPanel(ctx, format, "Before the last compaction", before); err != nil {
			return nil, err
		}
		result.LayoutScoreBefore = &drawn.Panels[0].Score
	}
	layout, err := drawn.addPanel(ctx, format, "Now", current)
	if err != nil {
		return nil, err
	}
	tiles := datafile.Tiles(layout.Files...)
	window := sortkeys.TypicalWindows(tiles)[0]
	drawn.Window = finite(window.MaxX - window.MinX)
	if drawn.Sample, err = sample(ctx, env, format, layout); err != nil {
		return nil, err
	}
	result.Files, result.RowGroups, result.Sampled, result.LayoutScore = len(layout.Files), len(tiles), len(drawn.Sample), layout.Score
	return result, template.Must(template.New("map").Parse(pageTemplate)).Execute(env.Stdout, struct {
		Page   page
		Script template.JS
	}{drawn, template.JS(pageScript)})
}

// beforeLastCompaction returns the snapshot under the newest run of rewrites, or nil.
func beforeLastCompaction(meta table.Metadata) *table.Snapshot {
	byID := map[int64]*table.Snapshot{}
	for _, snapshot := range meta.Snapshots() {
		byID[snapshot.SnapshotID] = &snapshot
	}
	rewritten := false
	for snapshot := meta.CurrentSnapshot(); snapshot != nil; {
		if operation(snapshot) == table.OpReplace {
			// A rewrite of manifests alone is no compaction.
			rewritten = rewritten || snapshot.Summary.Properties.GetInt("deleted-data-files", 0) > 0
		} else if rewritten {
			return snapshot
		}
		if snapshot.ParentSnapshotID == nil {
			break
		}
		delete(byID, snapshot.SnapshotID) // damaged metadata may loop
		snapshot = byID[*snapshot.ParentSnapshotID]
	}
	return nil
}

func (p *page) addPanel(ctx context.Context, format *datafile.Format, title string, snapshot *table.Snapshot) (*datafile.Layout, error) {
	files, err := format.Table.FilesAt(ctx, snapshot)
	if err != nil {
		return nil, err
	}
	layout, err := format.Measure(ctx, files)
	if err != nil {
		return nil, err
	}
	if groups := len(datafile.Tiles(layout.Files...)); groups > maxRowGroups {
		return nil, fmt.Errorf("%s has %d row groups, and a page can show %d; see `geoberg status` for its score", p.Table, groups, maxRowGroups)
	}
	added := panel{Title: title, At: time.UnixMilli(snapshot.TimestampMs).UTC(), Score: layout.Score, Files: [][][]float64{}}
	for _, file := range layout.Files {
		groups := [][]float64{}
		for _, group := range file.Groups {
			cells, box := []float64{float64(group.Rows)}, group.Box
			if group.HasBox && box.IsEmpty() {
				cells = append(cells, 0)
			} else if group.HasBox {
				cells = append(cells, finite(box.MinX), finite(box.MinY), finite(box.MaxX), finite(box.MaxY))
			}
			groups = append(groups, cells)
		}
		added.Files = append(added.Files, groups)
	}
	p.Panels = append(p.Panels, added)
	return layout, nil
}

// finite makes a number fit for JSON.
func finite(x float64) float64 {
	if math.IsNaN(x) {
		return 0
	}
	return min(max(x, -math.MaxFloat32), math.MaxFloat32)
}

// sample returns the centres of about sampleSize rows, the same ones on every run.
func sample(ctx context.Context, env job.Env, format *datafile.Format, layout *datafile.Layout) ([][2]float64, error) {
	var files []*lake.File
	var rows int64
	for _, file := range layout.Files {
		files, rows = append(files, file.File), rows+file.File.Rows
	}
	stride := uint64(rows/sampleSize + 1)
	byWorker := make([][][2]float64, parallel.Workers())
	var done atomic.Int64
	options := datafile.ScanOptions{Only: boxSource(format), Memory: env.Memory, SpillDir: env.SpillDir}
	_, err := format.Scan(ctx, files, options, func(worker int, batch *datafile.Batch) error {
		offset := xxh3.HashString(batch.File.Path) % stride
		for i, row := range batch.Rows {
			if uint64(batch.Positions[i])%stride != offset {
				continue
			}
			if box := format.Box(row); !box.IsEmpty() {
				x, y := box.Centre()
				byWorker[worker] = append(byWorker[worker], [2]float64{finite(x), finite(y)})
			}
		}
		env.Report(job.Progress{Stage: "sampling", Done: done.Add(int64(len(batch.Rows))), Total: rows, Unit: job.Rows})
		return nil
	})
	centres := append([][2]float64{}, slices.Concat(byWorker...)...)
	slices.SortFunc(centres, func(a, b [2]float64) int { return slices.Compare(a[:], b[:]) })
	return centres, err
}
