package datafile

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// openFile is a data or delete file of a table, open for reading.
type openFile struct {
	*parquetrow.File
	// entry is what the manifest says of it.
	entry  *manifest.File
	stream storage.File
}

// Readable refuses, by name, a data or delete file in a format that geoberg does not read.
func Readable(f *manifest.File) error {
	if f.Format != iceberg.ParquetFile && f.Format != iceberg.PuffinFile {
		return fmt.Errorf("%s is an %s file, and geoberg reads only Parquet; rewrite it as Parquet with the engine that wrote it", f.Path, f.Format)
	}
	return nil
}

func openParquet(ctx context.Context, tbl *lake.Table, entry *manifest.File, shape *parquetrow.Shape) (*openFile, error) {
	return openWithTail(ctx, tbl, entry, shape, footerGuess(entry, shape))
}

// footerGuess is a number of last bytes that nearly always holds a file's footer, and costs no more time than fewer would.
func footerGuess(entry *manifest.File, shape *parquetrow.Shape) int64 {
	const least, eachChunk, most = 32 << 10, 160, 4 << 20
	return min(least+eachChunk*int64(len(entry.SplitOffsets)*len(shape.Leaves)), most)
}

// openWithTail has an object store send some last bytes of the file with its size.
func openWithTail(ctx context.Context, tbl *lake.Table, entry *manifest.File, shape *parquetrow.Shape, tail int64) (*openFile, error) {
	if err := Readable(entry); err != nil {
		return nil, err
	}
	stream, err := tbl.Storage().OpenFixed(ctx, entry.Path, storage.Tail(entry.Size, tail))
	if err != nil {
		return nil, parquetrow.StorageError(entry.Path, err)
	}
	p := &openFile{entry: entry, stream: stream}
	if p.File, err = parquetrow.Open(parquetrow.NewSource(entry.Path, stream, stream.Size()), shape, bindingOf(tbl, entry)); err != nil {
		if errors.Is(err, parquetrow.ErrNoFieldIDs) {
			err = fmt.Errorf("%w, and the table has no valid %s property to supply them; set it", err, tablemeta.DefaultNameMappingKey)
		}
		p.close()
		return nil, err
	}
	return p, nil
}

func bindingOf(tbl *lake.Table, entry *manifest.File) parquetrow.Binding {
	binding := parquetrow.Binding{
		NameMapping: tbl.Metadata().Properties()[tablemeta.DefaultNameMappingKey],
		Identities:  map[int][]byte{}, FirstRowID: entry.FirstRowID, Sequence: entry.Sequence,
	}
	if spec := tbl.Metadata().PartitionSpecByID(entry.SpecID); spec != nil && len(entry.Partition) == spec.NumFields() {
		for i, field := range spec.Fields() {
			if _, ok := field.Transform.(iceberg.IdentityTransform); ok {
				binding.Identities[field.SourceID()] = entry.Partition[i]
			}
		}
	}
	return binding
}

// close has no error worth a report: the file was only read.
func (p *openFile) close() { _ = p.stream.Close() }

func statsOf(entry *manifest.File) parquetrow.StatsByField {
	return func(fieldID int) parquetrow.Stats { return parquetrow.Stats(entry.Columns.Of(fieldID)) }
}

// checkCounts holds a file's size and rows against its manifest entry.
func (p *openFile) checkCounts() error {
	if p.entry.Rows == p.Rows() && p.entry.Size == p.Size() {
		return nil
	}
	if p.entry.Rows == 0 && p.Footer().NumRows == 0 && p.Rows() > 0 {
		return fmt.Errorf("%s has %d rows, which readers skip, as its writer left their total at 0 and the manifest copied that; run geoberg audit --repair", p.entry.Path, p.Rows())
	}
	return fault.Errorf(fault.Corrupt, "%s has %d rows in %d bytes, but its manifest lists %d rows in %d bytes; run geoberg audit",
		p.entry.Path, p.Rows(), p.Size(), p.entry.Rows, p.entry.Size)
}
