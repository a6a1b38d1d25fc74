package status

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/layout"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/tablemeta"
	"github.com/geoberg/geoberg/sortkeys"
)

// maxRowGroups is about what a browser still draws, in a page of some 20 MB.
const maxRowGroups = 250_000

// panel is the layout of one snapshot.
type panel struct {
	At    time.Time `json:"at"`
	Score float64   `json:"score"`
	// WindowSide is the width of the windows behind the score.
	WindowSide float64     `json:"window_side"`
	LiveRows   int64       `json:"live_rows"`
	Files      []drawnFile `json:"files"`

	rowGroups int
}

// drawnFile has the bounds by which a query skips a file and its row groups.
type drawnFile struct {
	// Bounds are the manifest's. Without them every query opens the file.
	Bounds cells        `json:"bounds,omitzero"`
	Groups []drawnGroup `json:"groups"`
	// Added is set for a file that came after the last compaction.
	Added bool `json:"added,omitempty"`

	path string
}

type drawnGroup struct {
	Rows int64 `json:"rows"`
	Box  cells `json:"box,omitempty"`
	// Always is set if the group cannot be skipped: it has no bounds, or has rows without a box.
	Always bool `json:"always,omitempty"`
}

// cells is a box as min x, min y, max x and max y. A point has two cells, and an empty box none.
type cells []float64

func cellsOf(box geometry.Box) cells {
	switch {
	case box.IsEmpty():
		return cells{}
	case box.MinX == box.MaxX && box.MinY == box.MaxY:
		return cells{finite(box.MinX), finite(box.MinY)}
	}
	return cells{finite(box.MinX), finite(box.MinY), finite(box.MaxX), finite(box.MaxY)}
}

// finite makes a number fit for JSON.
func finite(x float64) float64 {
	if math.IsNaN(x) {
		return 0
	}
	return min(max(x, -math.MaxFloat32), math.MaxFloat32)
}

func newPanel(ctx context.Context, env job.Env, dataset *datafile.Dataset, snapshot *tablemeta.Snapshot, files []*manifest.File) (*panel, error) {
	measured, err := layout.Measure(ctx, dataset, env.Budget(), files)
	if err != nil {
		return nil, err
	}
	p := &panel{
		At: timeOf(snapshot), Score: measured.Score, WindowSide: finite(sortkeys.WindowSide(datafile.Tiles(measured.Files...))),
		Files: make([]drawnFile, len(measured.Files)), rowGroups: len(datafile.Tiles(measured.Files...)),
	}
	if p.rowGroups > maxRowGroups {
		return nil, fmt.Errorf("%s has %d row groups, and a page can show %d; see `geoberg status` for its score",
			dataset.Table.Name(), p.rowGroups, maxRowGroups)
	}
	if p.LiveRows, err = liveRows(ctx, env, dataset, files); err != nil {
		return nil, err
	}
	asExport, err := datafile.Describe(dataset.Table, env.Columns)
	if err != nil {
		return nil, err
	}
	asExport.DistrustNullBoxes = true
	return p, parallel.Each(ctx, len(p.Files), datafile.FooterReaders(), func(ctx context.Context, _, i int) (err error) {
		p.Files[i], err = drawFile(ctx, asExport, measured.Files[i])
		return err
	})
}

// drawFile reads the footer again only where the manifest leaves room for null boxes, which export does not skip.
func drawFile(ctx context.Context, asExport *datafile.Dataset, file datafile.FileLayout) (drawn drawnFile, err error) {
	drawn = drawnFile{path: file.File.Path, Groups: []drawnGroup{}}
	bounds, bounded := asExport.FileBox(file.File)
	if bounded {
		drawn.Bounds = cellsOf(bounds)
	}
	trusted := file
	if asExport.MinX != nil && (!bounded || file.File.Columns.Of(asExport.MinX.ID).Nulls == nil) {
		if trusted, err = asExport.LayoutOf(ctx, file.File); err != nil {
			return drawn, err
		}
	}
	for i, group := range file.Groups {
		each := drawnGroup{Rows: group.Rows, Always: !trusted.Groups[i].HasBox}
		if group.HasBox {
			each.Box = cellsOf(group.Box)
		}
		drawn.Groups = append(drawn.Groups, each)
	}
	return drawn, nil
}

func timeOf(snapshot *tablemeta.Snapshot) time.Time {
	return time.UnixMilli(snapshot.TimestampMs).UTC()
}
