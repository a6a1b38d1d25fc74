package datafile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/storage"
)

// parquetFile is an open file, bound to the shape in which it is read.
type parquetFile struct {
	file   *manifest.File
	source storage.File
	footer
	shape   *Shape
	sources []leafSource
	// boxColumns are spared the cross-check, as audit repairs both their values and their statistics.
	boxColumns []int
	// ioError tells a failing store from a damaged file, which the errors of decoders do not.
	ioError atomic.Pointer[error]
}

// Readable refuses, by name, a data or delete file in a format that geoberg does not read.
func Readable(f *manifest.File) error {
	if f.Format != iceberg.ParquetFile && f.Format != iceberg.PuffinFile {
		return fmt.Errorf("%s is an %s file, and geoberg reads only Parquet; rewrite it as Parquet with the engine that wrote it", f.Path, f.Format)
	}
	return nil
}

func openParquet(ctx context.Context, tbl *lake.Table, f *manifest.File, shape *Shape) (*parquetFile, error) {
	if err := Readable(f); err != nil {
		return nil, err
	}
	source, err := tbl.Storage().Open(ctx, f.Path)
	if err != nil {
		return nil, storageError(f, err)
	}
	p := &parquetFile{file: f, source: source}
	if err = p.blame(p.readFooter()); err == nil {
		p.shape = shape
		p.sources, err = bind(tbl, f, shape, p.meta.Schema)
	}
	if err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

// close has no error worth a report: the file was only read.
func (p *parquetFile) close() { _ = p.source.Close() }

func (p *parquetFile) ReadAt(buf []byte, offset int64) (int, error) {
	n, err := p.source.ReadAt(buf, offset)
	if err != nil && !errors.Is(err, io.EOF) && offset >= 0 {
		p.ioError.Store(&err)
	}
	return n, err
}

// stats returns what the footer says of a leaf in a row group, in the file's own type.
func (p *parquetFile) stats(group int, l *Leaf) manifest.ColumnStats {
	source := p.sources[l.index]
	if source.missing {
		if source.constant != nil {
			return manifest.ColumnStats{Lower: source.constant, Upper: source.constant}
		}
		return manifest.ColumnStats{Nulls: &p.meta.RowGroups[group].NumRows}
	}
	stats := p.meta.RowGroups[group].Columns[source.column].MetaData.Statistics
	if stats == nil {
		return manifest.ColumnStats{}
	}
	if stats.MinValue == nil && l.physical.width > 0 {
		return manifest.ColumnStats{Nulls: stats.NullCount, Lower: stats.Min, Upper: stats.Max}
	}
	return manifest.ColumnStats{Nulls: stats.NullCount, Lower: stats.MinValue, Upper: stats.MaxValue}
}

// project returns the source of each leaf when only some are wanted, or all for nil, and the columns that this reads.
func (p *parquetFile) project(wanted []*Leaf) (sources []leafSource, columns []int) {
	sources = slices.Clone(p.sources)
	for i, leaf := range p.shape.Leaves {
		if wanted != nil && !slices.Contains(wanted, leaf) {
			sources[i] = leafSource{column: -1, missing: true, defs: []byte{0}}
		} else if sources[i].column >= 0 {
			columns = append(columns, sources[i].column)
		}
	}
	slices.Sort(columns)
	return sources, columns
}

// memoryToRead estimates the buffers for the wanted leaves of some row groups, read one after another.
// Verifying a file without a seal decodes the other columns too, one at a time.
func (p *parquetFile) memoryToRead(groups []int, wanted []*Leaf, verify bool) (most int64) {
	const usualPage = 1 << 20
	_, columns := p.project(wanted)
	for _, group := range groups {
		var together, alone int64
		meta := p.meta.RowGroups[group]
		for column, chunk := range meta.Columns {
			// Writers put up to about a thousand rows in a page whatever their size. A column
			// holds a dictionary, and a page that is compressed, plain and in rows.
			size := chunk.MetaData.TotalUncompressedSize
			bytes := 5 * max(size/max(meta.NumRows/maxBatchRows, 1), min(size, usualPage), 0)
			if _, read := slices.BinarySearch(columns, column); read {
				together += bytes
			} else if verify && p.seal == nil {
				alone = max(alone, bytes)
			}
		}
		most = max(most, together+alone)
	}
	return most
}
