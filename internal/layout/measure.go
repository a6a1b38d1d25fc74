// Package layout tells how well a table's rows lie in its files and row groups for spatial
// queries, and how well they would after a rewrite. It only reads.
package layout

import (
	"context"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/scratch"
	"github.com/geoberg/geoberg/sortkeys"
)

// Measurement is how some files are laid out.
type Measurement struct {
	Files []datafile.FileLayout
	// Windows are typical queries, and Score is the share of rows that they read.
	Windows sortkeys.Windows
	Score   float64
}

// Measure reads the footers of files, and a few of their boxes.
func Measure(ctx context.Context, dataset *datafile.Dataset, budget scratch.Budget, files []*manifest.File) (*Measurement, error) {
	m := &Measurement{Files: make([]datafile.FileLayout, len(files))}
	err := parallel.Each(ctx, len(files), datafile.FooterReaders(), func(ctx context.Context, _, i int) (err error) {
		m.Files[i], err = dataset.LayoutOf(ctx, files[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	m.Windows, err = TypicalWindows(ctx, dataset, budget, m.Files, nil)
	m.Score = m.Windows.Score(datafile.Tiles(m.Files...))
	return m, err
}
