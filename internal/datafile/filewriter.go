package datafile

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
)

// fileWriter appends encoded row groups to one Parquet file after another.
type fileWriter struct {
	table    *lake.Table
	shape    *Shape
	settings Settings
	// template gives each file its content, spec and partition.
	template manifest.File
	footer   map[string]string
	// folder, if set, takes the place of the table's own locations.
	folder string
	// sortOrder is the table's order that the rows follow, or 0.
	sortOrder int
	// created hears of a file before its first byte is written. finish fills it in.
	created func(*manifest.File)

	file    *manifest.File
	stream  io.WriteCloser
	out     *bufio.Writer
	meta    *metadata.FileMetaDataBuilder
	columns []fileColumn
	size    int64
	// sums is the table of the file's seal.
	sums []byte
	// geo describes each row group's geometries. It is empty for a delete file.
	geo []*geoStats
}

type fileColumn struct {
	columnStats
	size, values int64
}

func (w *fileWriter) start(ctx context.Context) error {
	file := w.template
	path, err := w.table.NewDataPath(file.SpecID, file.Partition, "parquet")
	if err != nil {
		return err
	}
	if w.folder != "" {
		path = w.folder + path[strings.LastIndexByte(path, '/'):]
	}
	file.Path, file.Format = path, iceberg.ParquetFile
	if w.sortOrder != 0 {
		file.SortOrderID = &w.sortOrder
	}
	w.created(&file)
	if w.stream, err = w.table.Storage().Create(ctx, path); err != nil {
		return fmt.Errorf("create %s: %w", path, err)
	}
	props := parquet.NewWriterProperties(parquet.WithCompression(w.settings.codec), parquet.WithDictionaryDefault(false))
	w.file, w.out, w.size, w.geo, w.sums = &file, bufio.NewWriterSize(w.stream, 64<<10), 0, nil, nil
	w.meta, w.columns = metadata.NewFileMetadataBuilder(w.shape.parquet, props, nil), make([]fileColumn, len(w.shape.Leaves))
	return w.write([]byte(magic))
}

func (w *fileWriter) write(data []byte) error {
	w.size += int64(len(data))
	if _, err := w.out.Write(data); err != nil {
		return fmt.Errorf("write %s: %w", w.file.Path, err)
	}
	return nil
}

// append adds a row group, and starts a file if none is open. ordered says whether its rows follow sortOrder.
func (w *fileWriter) append(ctx context.Context, e *encoder, ordered bool) error {
	// A row group's ordinal has 16 bits.
	if w.file != nil && len(w.file.SplitOffsets) == math.MaxInt16 {
		if err := w.finish(); err != nil {
			return err
		}
	}
	if w.file == nil {
		if err := w.start(ctx); err != nil {
			return err
		}
	}
	if !ordered {
		w.file.SortOrderID = nil
	}
	ordinal := int16(len(w.file.SplitOffsets))
	w.file.SplitOffsets = append(w.file.SplitOffsets, w.size)
	w.file.Rows += int64(e.rows)
	if e.geo != nil {
		w.geo = append(w.geo, e.geo)
	}
	group := w.meta.AppendRowGroup()
	group.SetNumRows(e.rows)
	metas := make([]*metadata.ColumnChunkMetaDataBuilder, len(w.shape.Leaves))
	for i, leaf := range w.shape.Leaves {
		chunk, meta := &e.chunks[i], group.NextColumnChunk()
		metas[i] = meta
		meta.SetStats(chunk.stats.forFooter(leaf))
		dictionary := int64(len(chunk.dictionaryOut.bytes))
		info := metadata.ChunkMetaInfo{
			NumValues: chunk.levelCount, IndexPageOffset: -1, DataPageOffset: w.size + dictionary,
			CompressedSize: dictionary + int64(len(chunk.out.bytes)), UncompressedSize: chunk.plainSize,
		}
		pages := metadata.EncodingStats{DataEncodingStats: chunk.pageCounts}
		if dictionary > 0 {
			info.DictPageOffset, pages.DictEncodingStats = w.size, map[parquet.Encoding]int32{parquet.Encodings.Plain: 1}
		}
		// PLAIN is listed for the dictionary's own page, so a fall-back to it needs no further entry.
		if err := meta.Finish(info, dictionary > 0, false, pages); err != nil {
			return err
		}
		if err := cmp.Or(w.write(chunk.dictionaryOut.bytes), w.write(chunk.out.bytes)); err != nil {
			return err
		}
		w.sums = appendChunkSums(w.sums, append(chunk.dictionaryOut.headerSums, chunk.out.headerSums...), chunk.bloom.stored)
		column := &w.columns[i]
		column.merge(leaf, chunk.stats)
		column.size, column.values = column.size+info.CompressedSize, column.values+info.NumValues
	}
	if err := w.writeBloomFilters(e, metas); err != nil {
		return err
	}
	return group.Finish(0, ordinal)
}

// writeBloomFilters puts a row group's filters right after it, so that none waits in memory for the file's end.
func (w *fileWriter) writeBloomFilters(e *encoder, metas []*metadata.ColumnChunkMetaDataBuilder) error {
	for i, meta := range metas {
		if filter := e.chunks[i].bloom.stored; len(filter) > 0 {
			chunk := meta.Contents().MetaData
			chunk.BloomFilterOffset, chunk.BloomFilterLength = new(w.size), new(int32(len(filter)))
			if err := w.write(filter); err != nil {
				return err
			}
		}
	}
	return nil
}

// finish makes the open file durable, if there is one.
func (w *fileWriter) finish() error {
	if w.file == nil {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(w.footer)) {
		if err := w.meta.AppendKeyValueMetadata(key, w.footer[key]); err != nil {
			return err
		}
	}
	meta, err := w.meta.Finish()
	if err != nil {
		return err
	}
	file := w.file
	metrics := map[int]manifest.ColumnStats{}
	for i, leaf := range w.shape.Leaves {
		if column := w.columns[i]; leaf.ID >= 0 {
			metrics[leaf.ID] = column.forManifest(leaf, w.settings.columns[i].metrics, column.size, column.values)
		}
	}
	if err := describeGeometries(w.geo, meta, metrics); err != nil {
		return err
	}
	file.Columns = manifest.PackColumns(metrics)
	footer, err := meta.Serialize(context.Background())
	if err != nil {
		return err
	}
	if err := cmp.Or(w.write(finishSeal(w.sums, footer)), w.write(append(le.AppendUint32(footer, uint32(len(footer))), magic...))); err != nil {
		return err
	}
	if err = w.out.Flush(); err == nil {
		w.file = nil
		err = w.stream.Close()
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", file.Path, err)
	}
	file.Size, w.size = w.size, 0
	return nil
}

// abandon closes an unfinished file, so that it can be discarded.
func (w *fileWriter) abandon() {
	if w.file != nil {
		_ = w.stream.Close() // The error that led here is the one to report.
		w.file = nil
	}
}
