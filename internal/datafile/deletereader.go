package datafile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"sync"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/puffin"
	"github.com/apache/iceberg-go/table/dv"
	"github.com/zeebo/xxh3"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/storage"
)

// readVector checks a deletion vector against its CRC, and against the cardinality in its manifest entry.
func (s *deleteSet) readVector(ctx context.Context, x *deleteIndex, vector *manifest.File) (positions *bitmap, err error) {
	stream, err := x.table.Storage().OpenFixed(ctx, vector.Path, storage.Tail(vector.Size, 1<<20))
	if err != nil {
		return nil, parquetrow.StorageError(vector.Path, err)
	}
	defer stream.Close()
	if err := stream.Prefetch([]storage.Range{{From: vector.ContentOffset, To: vector.ContentOffset + vector.ContentSize}}); err != nil {
		return nil, parquetrow.StorageError(vector.Path, err)
	}
	source := parquetrow.NewSource(vector.Path, stream, stream.Size())
	if x.verify {
		s.once.Do(func() { s.err = source.Blame(s.readPuffinFooter(source)) })
		if s.err != nil {
			return nil, s.err
		}
		if !describes(s.blobs[vector.ContentOffset], vector) {
			return nil, source.Blame(errors.New("its footer and the manifest disagree about a deletion vector"))
		}
	}
	err = parquetrow.InLibrary(func() error {
		blob, err := io.ReadAll(io.NewSectionReader(source, vector.ContentOffset, vector.ContentSize))
		if err == nil {
			positions, err = dv.DeserializeDV(blob, vector.Rows)
		}
		return err
	})
	return positions, source.Blame(err)
}

// readPuffinFooter reads what PyIceberg finds its vectors by. Java and geoberg go by the manifest.
func (s *deleteSet) readPuffinFooter(source *parquetrow.Source) error {
	return parquetrow.InLibrary(func() error {
		reader, err := puffin.NewReader(io.NewSectionReader(source, 0, source.Size()))
		if err != nil {
			return err
		}
		s.blobs = map[int64]puffin.BlobMetadata{}
		for _, blob := range reader.Blobs() {
			s.blobs[blob.Offset] = blob
		}
		return nil
	})
}

func describes(blob puffin.BlobMetadata, vector *manifest.File) bool {
	return blob.Type == puffin.BlobTypeDeletionVector && blob.Length == vector.ContentSize &&
		blob.Properties[referencedFileKey] == vector.ReferencedFile && blob.Properties[cardinalityKey] == strconv.FormatInt(vector.Rows, 10)
}

func (x *deleteIndex) readWhole(ctx context.Context, file *manifest.File, shape *parquetrow.Shape, visit func(parquetrow.Row)) error {
	p, err := openParquet(ctx, x.table, file, shape)
	if err != nil {
		return err
	}
	defer p.close()
	if err := cmp.Or(p.checkCounts(), p.CheckColumns(statsOf(file))); err != nil {
		return err
	}
	reader := &parquetrow.Reader{Verify: x.verify}
	return reader.Read(ctx, p.File, p.Groups(), nil, func(b *parquetrow.Batch) error {
		for _, row := range b.Rows {
			visit(row)
		}
		return nil
	})
}

var positionDeleteShape = sync.OnceValues(func() (*parquetrow.Shape, error) {
	return parquetrow.NewShape(iceberg.NewSchema(0,
		iceberg.NestedField{ID: 2147483546, Name: "file_path", Type: iceberg.StringType{}, Required: true},
		iceberg.NestedField{ID: 2147483545, Name: "pos", Type: iceberg.Int64Type{}, Required: true}), false)
})

// RepeatsRows reports whether a position delete file also has the values of the rows that it deletes, as the format allows.
func (d *Dataset) RepeatsRows(ctx context.Context, file *manifest.File) (bool, error) {
	shape, err := positionDeleteShape()
	if err != nil || file.IsVector() {
		return false, err
	}
	p, err := openParquet(ctx, d.Table, file, shape)
	if err != nil {
		return false, err
	}
	defer p.close()
	return p.Footer().Schema.NumColumns() > len(shape.Leaves), nil
}

func (s *deleteSet) readPositions(ctx context.Context, x *deleteIndex, file *manifest.File) error {
	shape, err := positionDeleteShape()
	if err != nil {
		return err
	}
	s.positions = map[string]*bitmap{}
	return x.readWhole(ctx, file, shape, func(row parquetrow.Row) {
		path, _ := shape.Leaves[0].Bytes(row)
		position, _ := shape.Leaves[1].Int(row)
		if s.positions[string(path)] == nil {
			s.positions[string(path)] = dv.NewRoaringPositionBitmap()
		}
		s.positions[string(path)].Set(uint64(position))
	})
}

func (s *deleteSet) readKeys(ctx context.Context, x *deleteIndex, ids []int) error {
	tbl, memory := x.table, x.memory
	if err := s.findKeyColumns(tbl, ids); err != nil {
		return err
	}
	s.keys = map[xxh3.Uint128]int64{}
	var key []byte
	for _, file := range s.files {
		if int64(len(s.keys))+file.Rows > memory/bytesPerEqualityKey {
			return fault.Errorf(fault.Failed, "the equality deletes of partition %q have more than %d keys, which is more than fit in memory; raise --memory",
				tbl.PartitionName(file), memory/bytesPerEqualityKey)
		}
		err := x.readWhole(ctx, file, s.keyShape, func(row parquetrow.Row) {
			key = s.appendKey(key[:0], row)
			hash := xxh3.Hash128(key)
			s.keys[hash] = max(s.keys[hash], file.Sequence)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// findKeyColumns looks in older schemas too: a delete still applies after its column is dropped.
func (s *deleteSet) findKeyColumns(tbl *lake.Table, ids []int) error {
	selected := map[int]iceberg.Void{}
	for _, id := range ids {
		selected[id] = iceberg.Void{}
	}
	schemas := append(slices.Clone(tbl.Metadata().Schemas()), tbl.Metadata().CurrentSchema())
	for _, schema := range slices.Backward(schemas) {
		pruned, err := iceberg.PruneColumns(schema, selected, false)
		if err != nil {
			return err
		}
		shape, err := parquetrow.NewShape(pruned, false)
		if err == nil && len(shape.Leaves) == len(selected) && !slices.ContainsFunc(shape.Leaves, func(l *parquetrow.Leaf) bool { return l.Repeated }) {
			s.keyShape = shape
			return nil
		}
	}
	return fmt.Errorf("table %s has equality deletes on fields %v, which are not primitive columns of any of its schemas", tbl.Name(), ids)
}

func (s *deleteSet) appendKey(key []byte, row parquetrow.Row) []byte {
	for _, leaf := range s.keyShape.Leaves {
		if value, ok := leaf.Bytes(row); ok {
			key = parquetrow.AppendByteArray(append(key, 1), value)
		} else {
			key = append(key, 0)
		}
	}
	return key
}
