package datafile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
)

// parquetFile is an open file, bound to the shape in which it is read.
type parquetFile struct {
	file    *lake.File
	source  lake.ReadFile
	meta    *metadata.FileMetaData
	shape   *Shape
	sources []leafSource
	// firstRows has the position of each row group's first row.
	firstRows []int64
	// ioError tells a failing store from a damaged file, which arrow-go's errors do not.
	ioError atomic.Pointer[error]
}

// Readable refuses, by name, a data or delete file in a format that geoberg does not read.
func Readable(f *lake.File) error {
	if f.Format != iceberg.ParquetFile && f.Format != iceberg.PuffinFile {
		return fmt.Errorf("%s is an %s file, and geoberg reads only Parquet; rewrite it as Parquet with the engine that wrote it", f.Path, f.Format)
	}
	return nil
}

func openParquet(ctx context.Context, tbl *lake.Table, f *lake.File, shape *Shape) (*parquetFile, error) {
	if err := Readable(f); err != nil {
		return nil, err
	}
	source, err := tbl.Storage().Open(ctx, f.Path)
	if err != nil {
		return nil, storageError(f, err)
	}
	p := &parquetFile{file: f, source: source}
	err = p.guard(func() error {
		reader, err := file.NewParquetReader(io.NewSectionReader(p, 0, source.Size()))
		if err != nil {
			return err
		}
		p.meta = reader.MetaData()
		var rows int64
		for _, group := range p.meta.RowGroups {
			if len(group.Columns) != p.meta.Schema.NumColumns() || group.NumRows < 0 {
				return errors.New("a row group does not match the file's schema")
			}
			for _, chunk := range group.Columns {
				if chunk.MetaData == nil {
					return errors.New("a column is encrypted or has no metadata")
				}
			}
			p.firstRows = append(p.firstRows, rows)
			rows += group.NumRows
		}
		return nil
	})
	if err == nil {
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

func storageError(f *lake.File, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return job.Errorf(job.Corrupt, "%s is missing: %w", f.Path, fs.ErrNotExist)
	}
	return fmt.Errorf("read %s: %w", f.Path, err)
}

func (p *parquetFile) ReadAt(buf []byte, offset int64) (int, error) {
	n, err := p.source.ReadAt(buf, offset)
	if err != nil && !errors.Is(err, io.EOF) && offset >= 0 {
		p.ioError.Store(&err)
	}
	return n, err
}

// guard runs a decoding step. arrow-go panics on some damaged files.
func (p *parquetFile) guard(decode func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err == nil {
			return
		}
		if cause := p.ioError.Load(); cause != nil {
			err = storageError(p.file, *cause)
		} else {
			err = job.Errorf(job.Corrupt, "%s is corrupt: %w", p.file.Path, err)
		}
	}()
	return decode()
}

// stats returns what the footer says of a leaf in a row group, in the file's own type.
func (p *parquetFile) stats(group int, l *Leaf) lake.ColumnStats {
	source := p.sources[l.index]
	if source.missing {
		if source.constant != nil {
			return lake.ColumnStats{Lower: source.constant, Upper: source.constant}
		}
		return lake.ColumnStats{Nulls: &p.meta.RowGroups[group].NumRows}
	}
	stats := p.meta.RowGroups[group].Columns[source.column].MetaData.Statistics
	if stats == nil {
		return lake.ColumnStats{}
	}
	if stats.MinValue == nil && l.physical.width > 0 {
		return lake.ColumnStats{Nulls: stats.NullCount, Lower: stats.Min, Upper: stats.Max}
	}
	return lake.ColumnStats{Nulls: stats.NullCount, Lower: stats.MinValue, Upper: stats.MaxValue}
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
func (p *parquetFile) memoryToRead(groups []int, wanted []*Leaf) (most int64) {
	const usualPage = 1 << 20
	_, columns := p.project(wanted)
	for _, group := range groups {
		meta, bytes := p.meta.RowGroups[group], int64(0)
		for _, column := range columns {
			// Writers put up to about a thousand rows in a page whatever their size. A column
			// holds a dictionary, and a page that is compressed, plain and in rows.
			size := meta.Columns[column].MetaData.TotalUncompressedSize
			bytes += 5 * max(size/max(meta.NumRows/maxBatchRows, 1), min(size, usualPage))
		}
		most = max(most, bytes)
	}
	return most
}

type byteRange struct{ from, to int64 }

func (p *parquetFile) chunkRange(group, column int) byteRange {
	chunk := p.meta.RowGroups[group].Columns[column].MetaData
	from := chunk.DataPageOffset
	if dictionary := chunk.GetDictionaryPageOffset(); dictionary > 0 && (dictionary < from || from == 0) {
		from = dictionary
	}
	return byteRange{from, from + chunk.TotalCompressedSize}
}

const (
	// A gap is read along with its neighbours when that is cheaper than another request.
	maxGap = 256 << 10
	// Larger reads are streamed, a buffer for each column.
	maxPrefetch  = 24 << 20
	streamBuffer = 1 << 20
	// headerBuffer is enough for a page header. Prefetched pages bypass it.
	headerBuffer = 16 << 10
)

// prefetched serves reads from ranges that were fetched in a few large requests.
type prefetched struct {
	*parquetFile
	ranges []byteRange
	data   []byte
	memory *pageMemory
	reader *file.Reader
	props  *parquet.ReaderProperties
}

// prefetch prepares to read some columns of some row groups. It may use buf.
func (p *parquetFile) prefetch(groups, columns []int, buf []byte, pages *pageMemory) (view *prefetched, err error) {
	view = &prefetched{parquetFile: p, memory: pages}
	var total int64
	for _, group := range groups {
		for _, column := range columns {
			r := p.chunkRange(group, column)
			if r.from < 0 || r.to < r.from || r.to > p.source.Size() {
				return nil, errors.New("a column lies outside the file")
			}
			if n := len(view.ranges); n > 0 && r.from >= view.ranges[n-1].from && r.from <= view.ranges[n-1].to+maxGap {
				last := &view.ranges[n-1]
				total += max(r.to-last.to, 0)
				last.to = max(last.to, r.to)
			} else {
				view.ranges = append(view.ranges, r)
				total += r.to - r.from
			}
		}
	}
	if total > maxPrefetch {
		view.ranges, total = nil, 0
	}
	buf = resize(buf, int(total))
	view.data = buf
	var at int64
	for _, r := range view.ranges {
		if _, err := io.ReadFull(io.NewSectionReader(p, r.from, r.to-r.from), buf[at:at+r.to-r.from]); err != nil {
			return nil, err
		}
		at += r.to - r.from
	}
	props := parquet.NewReaderProperties(pages)
	props.MaxCompressedPageSize, props.MaxUncompressedPageSize = math.MaxInt32, math.MaxInt32
	props.BufferedStreamEnabled, props.BufferSize = true, max(min(streamBuffer, maxPrefetch/4/int64(max(len(columns), 1))), headerBuffer)
	if !view.isStreamed() {
		props.BufferSize = headerBuffer
	}
	view.props = props
	view.reader, err = file.NewParquetReader(io.NewSectionReader(view, 0, p.source.Size()), file.WithMetadata(p.meta), file.WithReadProps(props))
	return view, err
}

func (v *prefetched) isStreamed() bool { return len(v.ranges) == 0 }

// understatesChunks is true of files from before the fix of PARQUET-816, for which arrow-go reads on past a chunk.
func (p *parquetFile) understatesChunks() bool {
	return p.meta.WriterVersion().LessThan(metadata.Parquet816FixedVersion)
}

func (v *prefetched) ReadAt(buf []byte, offset int64) (int, error) {
	var at int64
	for _, r := range v.ranges {
		if offset >= r.from && offset+int64(len(buf)) <= r.to {
			return copy(buf, v.data[at+offset-r.from:]), nil
		}
		at += r.to - r.from
	}
	return v.parquetFile.ReadAt(buf, offset)
}
