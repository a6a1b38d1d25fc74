package status

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
)

//go:embed mappage
var pageFiles embed.FS

// pageScripts are joined into one script, in which each may use those before it.
var pageScripts = []string{"box", "text", "table", "query", "view", "layers", "axes", "panel", "gestures", "fields", "captions", "main"}

// page is what the scripts draw.
type page struct {
	Table string `json:"table"`
	CRS   system `json:"crs"`
	Now   *panel `json:"now"`
	// Before and Compaction are nil unless the state before the last compaction is retained.
	Before     *panel      `json:"before"`
	Compaction *compaction `json:"compaction"`
	Sample     []cells     `json:"sample"`
}

// system is the CRS of most rows.
type system struct {
	SRID int      `json:"srid"`
	Unit crs.Unit `json:"unit"`
	// Wraps is set if a window may cross the antimeridian.
	Wraps bool `json:"wraps"`
	// Names has more than one entry for a table of mixed systems.
	Names []string `json:"names"`
}

// Map writes a page that shows the table's layout and, while its snapshot is retained, that before the last compaction.
func Map(ctx context.Context, env job.Env, tbl *lake.Table, _ job.MapOptions) (*job.MapResult, error) {
	current := tbl.Metadata().CurrentSnapshot()
	if current == nil {
		return nil, fmt.Errorf("%s has no data to draw; ingest some first", tbl.Name())
	}
	var err error
	if env.Columns, err = datafile.DetectEncoding(ctx, env.Budget(), tbl, env.Columns); err != nil {
		return nil, err
	}
	dataset, err := datafile.Describe(tbl, env.Columns)
	if err != nil {
		return nil, err
	}
	files, err := tbl.Files(ctx)
	if err != nil {
		return nil, err
	}
	drawn := page{Table: tbl.Name()}
	if drawn.Now, err = newPanel(ctx, env, dataset, current, files); err != nil {
		return nil, err
	}
	if drawn.CRS, err = systemOf(ctx, env, dataset, files); err != nil {
		return nil, err
	}
	if drawn.Sample, err = sample(ctx, env, dataset, files); err != nil {
		return nil, err
	}
	result := &job.MapResult{Files: len(files), RowGroups: drawn.Now.rowGroups, Sampled: len(drawn.Sample), LayoutScore: drawn.Now.Score}
	if err := drawn.addLastCompaction(ctx, env, dataset); ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		env.Log.Warn("the map leaves out the layout before the last compaction", "error", err)
	} else if drawn.Before != nil {
		result.LayoutScoreBefore, result.ChangesSince = &drawn.Before.Score, drawn.Compaction.ChangesDuring+drawn.Compaction.ChangesSince
	}
	return result, drawn.write(env.Stdout)
}

func systemOf(ctx context.Context, env job.Env, dataset *datafile.Dataset, files []*manifest.File) (system, error) {
	rows, err := dataset.CRSs(ctx, env.Budget(), files)
	srid, _ := crs.SRID(rows.Commonest())
	srid = cmp.Or(srid, dataset.TableSRID)
	return system{
		SRID: srid, Unit: crs.UnitOf(srid), Wraps: geometry.InDegrees(cmp.Or(srid, geometry.WGS84)),
		Names: append([]string{}, slices.Sorted(maps.Keys(rows))...),
	}, err
}

// write does without html/template, whose calls by name make the linker keep every method of every library.
func (p *page) write(w io.Writer) error {
	var script strings.Builder
	for _, name := range pageScripts {
		script.WriteString(pageFile(name+".js") + "\n")
	}
	data, err := json.Marshal(p) // It escapes <, > and &, so no text can end its element.
	if err != nil {
		return err
	}
	parts := strings.NewReplacer(
		"{{table}}", html.EscapeString(p.Table), "{{style}}", pageFile("page.css"), "{{page}}", string(data), "{{script}}", script.String())
	_, err = parts.WriteString(w, pageFile("page.html"))
	return err
}

func pageFile(name string) string {
	text, err := pageFiles.ReadFile("mappage/" + name)
	if err != nil {
		panic(err)
	}
	return string(text)
}
