package datafile

import (
	"context"
	"slices"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/sortkeys"
)

// The writer names its order in each footer, and marks the files that it arranged together.
const (
	orderKey = "geoberg.order"
	runKey   = "geoberg.run"
)

// RowGroup is what a footer says of a row group.
type RowGroup struct {
	sortkeys.Tile
	FirstRow int64
	// Bytes is the size on disk, and PlainBytes the size before compression.
	Bytes, PlainBytes int64
}

// FileLayout is what a footer says of a file.
type FileLayout struct {
	File   *manifest.File
	Groups []RowGroup
	// Order and Run are empty for another writer's file. Files of one run and
	// partition were arranged together.
	Order sortkeys.Order
	Run   string
	// LacksBounds is set where another writer left out spatial bounds that a rewrite would add.
	LacksBounds bool
	// Labels is equal for files whose footers say the same of their geometries. Only those can be merged.
	Labels string
}

// Layout is how some files are laid out.
type Layout struct {
	Files []FileLayout
	// Windows are typical queries, and Score is the share of rows that they read.
	Windows sortkeys.Windows
	Score   float64
}

// Tiles lists the row groups of files.
func Tiles(files ...FileLayout) []sortkeys.Tile {
	var tiles []sortkeys.Tile
	for _, file := range files {
		for _, group := range file.Groups {
			tiles = append(tiles, group.Tile)
		}
	}
	return tiles
}

// LayoutOf reads a file's footer, and refuses a file that cannot be read in the table's schema.
func (f *Dataset) LayoutOf(ctx context.Context, file *manifest.File) (FileLayout, error) {
	layout := FileLayout{File: file}
	p, err := openParquet(ctx, f.Table, file, f.Shape)
	if err != nil {
		return layout, err
	}
	defer p.close()
	order, run := p.meta.KeyValueMetadata().FindValue(orderKey), p.meta.KeyValueMetadata().FindValue(runKey)
	if order != nil && run != nil {
		layout.Order, layout.Run = sortkeys.Order(*order), *run
	}
	layout.LacksBounds, layout.Labels = run == nil && f.lacksBounds(p), f.spatialOf(p).labelKey
	for i, meta := range p.meta.RowGroups {
		group := RowGroup{Tile: sortkeys.Tile{Rows: meta.NumRows}, FirstRow: p.firstRows[i]}
		group.Box, group.HasBox = f.groupBox(p, i)
		for _, chunk := range meta.Columns {
			group.Bytes += chunk.MetaData.TotalCompressedSize
			group.PlainBytes += chunk.MetaData.TotalUncompressedSize
		}
		layout.Groups = append(layout.Groups, group)
	}
	return layout, nil
}

// CannotPrune reports whether every window reads all rows of the files, however they are rewritten.
func (f *Dataset) CannotPrune(files []FileLayout) bool {
	hasBox := func(file FileLayout) bool {
		return slices.ContainsFunc(file.Groups, func(group RowGroup) bool { return group.HasBox })
	}
	return f.MinX == nil && f.Native() == nil && !slices.ContainsFunc(files, hasBox)
}

// FooterReaders is how many footers to fetch at once: they wait on storage more than on a core.
func FooterReaders() int { return max(parallel.Workers(), 8) }

// Measure reads the footers of files, and a few of their boxes.
func (f *Dataset) Measure(ctx context.Context, env job.Env, files []*manifest.File) (*Layout, error) {
	layout := &Layout{Files: make([]FileLayout, len(files))}
	err := parallel.Each(ctx, len(files), FooterReaders(), func(ctx context.Context, _, i int) (err error) {
		layout.Files[i], err = f.LayoutOf(ctx, files[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	layout.Windows, err = f.TypicalWindows(ctx, env, layout.Files, nil)
	layout.Score = layout.Windows.Score(Tiles(layout.Files...))
	return layout, err
}
