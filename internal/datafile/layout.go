package datafile

import (
	"context"
	"slices"

	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/sortkeys"
)

// orderKey is where a footer names the order in which its rows were arranged.
const orderKey = "geoberg.order"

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
func (d *Dataset) LayoutOf(ctx context.Context, file *manifest.File) (FileLayout, error) {
	layout := FileLayout{File: file}
	p, err := openParquet(ctx, d.Table, file, d.Shape)
	if err != nil {
		return layout, err
	}
	defer p.close()
	order, run := p.Footer().KeyValueMetadata().FindValue(orderKey), p.Footer().KeyValueMetadata().FindValue(parquetrow.RunKey)
	if order != nil && run != nil {
		layout.Order, layout.Run = sortkeys.Order(*order), *run
	}
	layout.LacksBounds, layout.Labels = run == nil && d.LacksBounds(p.File, file.Rows, statsOf(file)), d.profileOf(p).LabelKey
	for i, meta := range p.Footer().RowGroups {
		group := RowGroup{Rows: meta.NumRows, FirstRow: p.FirstRow(i)}
		group.Box, group.HasBox = d.FooterBox(p.File, i)
		for _, chunk := range meta.Columns {
			group.Bytes += chunk.MetaData.TotalCompressedSize
			group.PlainBytes += chunk.MetaData.TotalUncompressedSize
		}
		layout.Groups = append(layout.Groups, group)
	}
	return layout, nil
}

// CannotPrune reports whether every window reads all rows of the files, however they are rewritten.
func (d *Dataset) CannotPrune(files []FileLayout) bool {
	hasBox := func(file FileLayout) bool {
		return slices.ContainsFunc(file.Groups, func(group RowGroup) bool { return group.HasBox })
	}
	return d.MinX == nil && d.Native() == nil && !slices.ContainsFunc(files, hasBox)
}

// FooterReaders is how many footers to fetch at once: they wait on storage more than on a core.
func FooterReaders() int { return max(parallel.Workers(), 8) }
