package lake

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/parquet"
	parquetfile "github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/puffin"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/storage"
)

// checkDangling asks position delete files themselves whether they are dead, where only a manifest
// with no checksum says so. If its entry is garbled, the commit would bring deleted rows back for good.
func (t *Table) checkDangling(ctx context.Context, dangling []*manifest.File, data map[string]*manifest.File) error {
	return parallel.IO(ctx, dangling, func(ctx context.Context, _ int, deletes *manifest.File) error {
		targets, err := t.targetsOf(ctx, deletes)
		if err != nil {
			return t.explainMissing(ctx, fmt.Errorf("read %s: %w", deletes.Path, err))
		}
		for path := range targets {
			if file := data[path]; file != nil && deletes.Sequence >= file.Sequence {
				return catalog.Damaged(deletes.UnsealedIn(), fmt.Errorf("by its entry %s deletes nothing, but that file deletes rows of %s", deletes.Path, path))
			}
		}
		return nil
	})
}

// targetsOf returns the data files that a position delete file or a deletion vector names.
func (t *Table) targetsOf(ctx context.Context, deletes *manifest.File) (map[string]bool, error) {
	source, err := t.Storage().OpenFixed(ctx, deletes.Path, storage.Tail(deletes.Size, 1<<20))
	if err != nil {
		return nil, err
	}
	defer source.Close()
	whole := io.NewSectionReader(source, 0, source.Size())
	switch deletes.Format {
	case iceberg.PuffinFile:
		return vectorTargets(whole, deletes.ContentOffset)
	case iceberg.ParquetFile:
		return parquetTargets(whole)
	}
	return nil, nil
}

func vectorTargets(file *io.SectionReader, offset int64) (map[string]bool, error) {
	reader, err := puffin.NewReader(file)
	if err != nil {
		return nil, err
	}
	for _, blob := range reader.Blobs() {
		if blob.Offset == offset {
			return map[string]bool{blob.Properties["referenced-data-file"]: true}, nil
		}
	}
	return nil, fmt.Errorf("it has no deletion vector at offset %d", offset)
}

func parquetTargets(file *io.SectionReader) (map[string]bool, error) {
	reader, err := parquetfile.NewParquetReader(file)
	if err != nil {
		return nil, err
	}
	targets, values := map[string]bool{}, make([]parquet.ByteArray, 1024)
	for group := range reader.NumRowGroups() {
		column, err := reader.RowGroup(group).Column(reader.MetaData().Schema.ColumnIndexByName("file_path"))
		if err != nil {
			return nil, err
		}
		paths, ok := column.(*parquetfile.ByteArrayColumnChunkReader)
		if !ok {
			return nil, errors.New("its file_path is not text")
		}
		for paths.HasNext() {
			_, n, err := paths.ReadBatch(int64(len(values)), values, nil, nil)
			if err != nil {
				return nil, err
			}
			for _, path := range values[:n] {
				if !targets[string(path)] {
					targets[string(path)] = true
				}
			}
		}
		if err := paths.Err(); err != nil {
			return nil, err
		}
	}
	return targets, nil
}
