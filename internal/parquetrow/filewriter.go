package parquetrow

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
)

// MaxGroups is the most row groups of a file, as their ordinals have 16 bits.
const MaxGroups = math.MaxInt16

// FileWriter makes one file of encoded row groups.
type FileWriter struct {
	name       string
	shape      *Shape
	settings   Settings
	out        *bufio.Writer
	meta       *metadata.FileMetaDataBuilder
	columns    []fileColumn
	offsets    []int64
	size, rows int64
	// sums is the table of the file's seal.
	sums []byte
}

type fileColumn struct {
	columnStats
	size, values int64
}

// NewFileWriter takes the name by which errors know the file.
func NewFileWriter(name string, out io.Writer, shape *Shape, settings Settings) (*FileWriter, error) {
	props := parquet.NewWriterProperties(parquet.WithCompression(settings.Codec), parquet.WithDictionaryDefault(false))
	w := &FileWriter{
		name: name, shape: shape, settings: settings, out: bufio.NewWriterSize(out, 64<<10),
		meta: metadata.NewFileMetadataBuilder(shape.parquet, props, nil), columns: make([]fileColumn, len(shape.Leaves)),
	}
	return w, w.write([]byte(magic))
}

// Size counts the bytes so far.
func (w *FileWriter) Size() int64 { return w.size }

// Rows counts the rows so far.
func (w *FileWriter) Rows() int64 { return w.rows }

// Offsets has the byte at which each row group starts.
func (w *FileWriter) Offsets() []int64 { return w.offsets }

func (w *FileWriter) write(data []byte) error {
	w.size += int64(len(data))
	if _, err := w.out.Write(data); err != nil {
		return fmt.Errorf("write %s: %w", w.name, err)
	}
	return nil
}

// Append adds a finished row group. A file takes up to MaxGroups.
func (w *FileWriter) Append(e *Encoder) error {
	ordinal := int16(len(w.offsets))
	w.offsets, w.rows = append(w.offsets, w.size), w.rows+int64(e.rows)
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
		if dictionary == 0 {
			// They tell only whether a dictionary covers its chunk, and would be a tenth of the footer.
			meta.Contents().MetaData.EncodingStats = nil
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
func (w *FileWriter) writeBloomFilters(e *Encoder, metas []*metadata.ColumnChunkMetaDataBuilder) error {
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

// Finish writes the footer with some entries, and returns the manifest's statistics by field id. complete may add to both.
func (w *FileWriter) Finish(entries map[string]string, complete func(*metadata.FileMetaData, map[int]Stats) error) (map[int]Stats, error) {
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if err := w.meta.AppendKeyValueMetadata(key, entries[key]); err != nil {
			return nil, err
		}
	}
	meta, err := w.meta.Finish()
	if err != nil {
		return nil, err
	}
	stats := map[int]Stats{}
	for i, leaf := range w.shape.Leaves {
		if column := w.columns[i]; leaf.ID >= 0 {
			stats[leaf.ID] = column.forManifest(leaf, w.settings.Columns[i].Metrics, column.size, column.values)
		}
	}
	if err := complete(meta, stats); err != nil {
		return nil, err
	}
	footer, err := meta.Serialize(context.Background())
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(w.write(finishSeal(w.sums, footer)), w.write(append(le.AppendUint32(footer, uint32(len(footer))), magic...))); err != nil {
		return nil, err
	}
	if err := w.out.Flush(); err != nil {
		return nil, fmt.Errorf("write %s: %w", w.name, err)
	}
	return stats, nil
}
