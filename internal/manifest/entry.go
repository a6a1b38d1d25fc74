package manifest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/apache/iceberg-go"
)

// entryRecord is a manifest entry of any format version as Avro holds it. A
// field that is not named here fails the read, so that no copy can lose it.
// iceberg-go's manifest writer drops referenced_data_file in format 2.
type entryRecord struct {
	Status       iceberg.ManifestEntryStatus `avro:"status"`
	SnapshotID   *int64                      `avro:"snapshot_id"`
	Sequence     *int64                      `avro:"sequence_number"`
	FileSequence *int64                      `avro:"file_sequence_number"`
	File         fileRecord                  `avro:"data_file"`
}

type fileRecord struct {
	Content        iceberg.ManifestEntryContent `avro:"content"`
	Path           string                       `avro:"file_path"`
	Format         string                       `avro:"file_format"`
	Partition      map[string]any               `avro:"partition"`
	Rows           int64                        `avro:"record_count"`
	Size           int64                        `avro:"file_size_in_bytes"`
	ColumnSizes    *[]columnValue[int64]        `avro:"column_sizes"`
	Values         *[]columnValue[int64]        `avro:"value_counts"`
	Nulls          *[]columnValue[int64]        `avro:"null_value_counts"`
	NaNs           *[]columnValue[int64]        `avro:"nan_value_counts"`
	Lower          *[]columnValue[[]byte]       `avro:"lower_bounds"`
	Upper          *[]columnValue[[]byte]       `avro:"upper_bounds"`
	KeyMetadata    *[]byte                      `avro:"key_metadata"`
	SplitOffsets   *[]int64                     `avro:"split_offsets"`
	EqualityIDs    *[]int                       `avro:"equality_ids"`
	SortOrderID    *int                         `avro:"sort_order_id"`
	FirstRowID     *int64                       `avro:"first_row_id"`
	ReferencedFile *string                      `avro:"referenced_data_file"`
	ContentOffset  *int64                       `avro:"content_offset"`
	ContentSize    *int64                       `avro:"content_size_in_bytes"`

	// The specification has retired these.
	BlockSize      int64 `avro:"block_size_in_bytes"`
	FileOrdinal    any   `avro:"file_ordinal"`
	SortColumns    any   `avro:"sort_columns"`
	DistinctCounts any   `avro:"distinct_counts"`
	// Some writers repeat the manifest's own spec id.
	SpecID any `avro:"spec_id"`
}

type columnValue[T any] struct {
	ID    int `avro:"key"`
	Value T   `avro:"value"`
}

// defaultBlockSize is what format 1 demands in a field that no reader uses.
const defaultBlockSize = 64 << 20

func orZero[T any](p *T) (value T) {
	if p != nil {
		return *p
	}
	return value
}

func nilIfEmpty[T any](values []T) *[]T {
	if len(values) == 0 {
		return nil
	}
	return &values
}

// file converts an entry, with what it inherits from its manifest's line in the list.
// It copies strings, since the decoder cuts them from larger blocks that the file would hold on to.
func (e *entryRecord) file(from *Manifest, spec *Spec, packer *columnPacker) (*File, error) {
	r := &e.File
	f := &File{
		Content: r.Content, Path: strings.Clone(r.Path), Format: fileFormat(r.Format), SpecID: from.SpecID,
		Partition: make([][]byte, len(spec.fields)), Rows: r.Rows, Size: r.Size, Columns: packer.pack(r),
		SplitOffsets: slices.Clone(orZero(r.SplitOffsets)), SortOrderID: r.SortOrderID, Sequence: from.Sequence, FirstRowID: r.FirstRowID,
		EqualityIDs: orZero(r.EqualityIDs), ReferencedFile: strings.Clone(orZero(r.ReferencedFile)),
		ContentOffset: orZero(r.ContentOffset), ContentSize: orZero(r.ContentSize),
		addedBy: from.AddedBy, fileSequence: e.FileSequence, keyMetadata: r.KeyMetadata,
	}
	if e.SnapshotID != nil {
		f.addedBy = *e.SnapshotID
	}
	if e.Sequence != nil {
		f.Sequence = *e.Sequence
	}
	if e.FileSequence == nil && (e.Status == iceberg.EntryStatusADDED || from.Sequence == 0) {
		f.fileSequence = new(from.Sequence)
	}
	for i, field := range spec.fields {
		var err error
		if f.Partition[i], err = field.fromAvro(r.Partition[partitionFieldKey(field.FieldID)]); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func fileFormat(name string) iceberg.FileFormat {
	if strings.EqualFold(name, string(iceberg.ParquetFile)) {
		return iceberg.ParquetFile
	}
	return iceberg.FileFormat(strings.Clone(strings.ToUpper(name)))
}

// columnPacker has the buffers that packing one entry's metrics after another needs.
type columnPacker struct {
	// ids are those of all entries so far, in order, and stats has this entry's metrics for each.
	ids    []int
	stats  []ColumnStats
	packed Columns
}

func (p *columnPacker) pack(r *fileRecord) Columns {
	clear(p.stats)
	mergeColumns(p, r.ColumnSizes, func(s *ColumnStats, v *int64) { s.Size = v })
	mergeColumns(p, r.Values, func(s *ColumnStats, v *int64) { s.Values = v })
	mergeColumns(p, r.Nulls, func(s *ColumnStats, v *int64) { s.Nulls = v })
	mergeColumns(p, r.NaNs, func(s *ColumnStats, v *int64) { s.NaNs = v })
	mergeColumns(p, r.Lower, func(s *ColumnStats, v *[]byte) { s.Lower = knownBytes(*v) })
	mergeColumns(p, r.Upper, func(s *ColumnStats, v *[]byte) { s.Upper = knownBytes(*v) })
	p.packed = p.packed[:0]
	for i, id := range p.ids {
		if s := p.stats[i]; cmp.Or(s.Size, s.Values, s.Nulls, s.NaNs) != nil || s.Lower != nil || s.Upper != nil {
			p.packed = p.packed.with(id, s)
		}
	}
	return append(Columns(nil), p.packed...)
}

// knownBytes keeps an empty bound apart from an unknown one.
func knownBytes(value []byte) []byte {
	if value == nil {
		return []byte{}
	}
	return value
}

func mergeColumns[T any](p *columnPacker, values *[]columnValue[T], set func(*ColumnStats, *T)) {
	for i, value := range orZero(values) {
		at, found := slices.BinarySearch(p.ids, value.ID)
		if !found {
			p.ids, p.stats = slices.Insert(p.ids, at, value.ID), slices.Insert(p.stats, at, ColumnStats{})
		}
		set(&p.stats[at], &(*values)[i].Value)
	}
}

// newFileRecord converts all of a file but its partition.
func newFileRecord(f *File) fileRecord {
	var sizes, values, nulls, nans []columnValue[int64]
	var lower, upper []columnValue[[]byte]
	for id, stats := range f.Columns.All() {
		sizes, values = appendCount(sizes, id, stats.Size), appendCount(values, id, stats.Values)
		nulls, nans = appendCount(nulls, id, stats.Nulls), appendCount(nans, id, stats.NaNs)
		lower, upper = appendBound(lower, id, stats.Lower), appendBound(upper, id, stats.Upper)
	}
	r := fileRecord{
		Content: f.Content, Path: f.Path, Format: string(f.Format), Rows: f.Rows, Size: f.Size, BlockSize: defaultBlockSize,
		ColumnSizes: nilIfEmpty(sizes), Values: nilIfEmpty(values), Nulls: nilIfEmpty(nulls), NaNs: nilIfEmpty(nans),
		Lower: nilIfEmpty(lower), Upper: nilIfEmpty(upper), KeyMetadata: f.keyMetadata,
		SplitOffsets: nilIfEmpty(f.SplitOffsets), EqualityIDs: nilIfEmpty(f.EqualityIDs), SortOrderID: f.SortOrderID, FirstRowID: f.FirstRowID,
	}
	if f.ReferencedFile != "" {
		r.ReferencedFile = &f.ReferencedFile
	}
	if f.IsVector() {
		r.ContentOffset, r.ContentSize = &f.ContentOffset, &f.ContentSize
	}
	return r
}

func appendCount(counts []columnValue[int64], id int, count *int64) []columnValue[int64] {
	if count == nil {
		return counts
	}
	return append(counts, columnValue[int64]{id, *count})
}

func appendBound(bounds []columnValue[[]byte], id int, bound []byte) []columnValue[[]byte] {
	if bound == nil {
		return bounds
	}
	return append(bounds, columnValue[[]byte]{id, bound})
}
