package manifest

import (
	"encoding/binary"
	"iter"
	"maps"
	"slices"
)

// ColumnStats are the metrics of one field. Nil is unknown. Bounds are in
// Iceberg's single-value binary form, for the type that the field had when written.
type ColumnStats struct {
	Size, Values, Nulls, NaNs *int64
	Lower, Upper              []byte
}

// Columns holds the metrics of a file's fields in a tenth of the memory that a map would take.
// Each field has its id, the length of the rest, flags, and the counts and bounds that the flags announce.
type Columns []byte

// The four bits below these say which counts are known.
const (
	hasLower = 1 << (4 + iota)
	hasUpper
	upperIsLower
)

// PackColumns packs metrics by field id.
func PackColumns(byID map[int]ColumnStats) Columns {
	var packed Columns
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		packed = packed.with(id, byID[id])
	}
	return packed
}

// with appends a field.
func (c Columns) with(id int, stats ColumnStats) Columns {
	field := make([]byte, 1, 128)
	for i, count := range [...]*int64{stats.Size, stats.Values, stats.Nulls, stats.NaNs} {
		if count != nil {
			field[0] |= 1 << i
			field = binary.AppendUvarint(field, uint64(*count))
		}
	}
	if stats.Lower != nil {
		field[0] |= hasLower
		field = appendSized(field, stats.Lower)
	}
	if stats.Lower != nil && stats.Upper != nil && slices.Equal(stats.Lower, stats.Upper) {
		field[0] |= upperIsLower
	} else if stats.Upper != nil {
		field[0] |= hasUpper
		field = append(field, stats.Upper...)
	}
	return appendSized(binary.AppendUvarint(c, uint64(id)), field)
}

func appendSized(to, value []byte) []byte {
	return append(binary.AppendUvarint(to, uint64(len(value))), value...)
}

func cutNumber(data []byte) (number uint64, rest []byte) {
	number, width := binary.Uvarint(data)
	return number, data[width:]
}

func cutSized(data []byte) (value, rest []byte) {
	size, rest := cutNumber(data)
	return rest[:size:size], rest[size:]
}

func (c Columns) cutField() (id int, field []byte, rest Columns) {
	number, rest := cutNumber(c)
	field, rest = cutSized(rest)
	return int(number), field, rest
}

func unpackField(field []byte) (stats ColumnStats) {
	flags, rest := field[0], field[1:]
	var counts [4]int64
	var known [4]*int64
	for i := range counts {
		if flags&(1<<i) != 0 {
			var count uint64
			count, rest = cutNumber(rest)
			counts[i], known[i] = int64(count), &counts[i]
		}
	}
	stats.Size, stats.Values, stats.Nulls, stats.NaNs = known[0], known[1], known[2], known[3]
	if flags&hasLower != 0 {
		stats.Lower, rest = cutSized(rest)
	}
	if flags&upperIsLower != 0 {
		stats.Upper = stats.Lower
	} else if flags&hasUpper != 0 {
		stats.Upper = rest
	}
	return stats
}

// Of returns the metrics of a field, which are all unknown if the file has none. Do not change the bounds.
func (c Columns) Of(fieldID int) ColumnStats {
	for len(c) > 0 {
		id, field, rest := c.cutField()
		if c = rest; id == fieldID {
			return unpackField(field)
		}
	}
	return ColumnStats{}
}

// All yields the fields that have metrics, in the order of their ids.
func (c Columns) All() iter.Seq2[int, ColumnStats] {
	return func(yield func(int, ColumnStats) bool) {
		for left := c; len(left) > 0; {
			id, field, rest := left.cutField()
			if left = rest; !yield(id, unpackField(field)) {
				return
			}
		}
	}
}
