package parquetrow

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/iceberg-go"
)

// maxBound is the longest exact bound. A longer one is kept one byte longer, to show that it was cut.
const maxBound = 1024

// Stats are the statistics of one column, as a manifest holds them. Nil is unknown.
type Stats struct {
	Size, Values, Nulls, NaNs *int64
	Lower, Upper              []byte
}

// StatsByField gives what a manifest says of a file's columns.
type StatsByField func(fieldID int) Stats

// OnlyInt returns the value of an integer column, if the statistics show just one and no null.
func (s Stats) OnlyInt() (int, bool) {
	low, high, ok := intBounds(s.Lower, s.Upper)
	if !ok || low != high || s.Nulls != nil && *s.Nulls > 0 {
		return 0, false
	}
	return int(low), true
}

// FloatBound decodes a bound of a float or double column. Its size tells which the column then was.
func FloatBound(bound []byte) (float64, bool) {
	if len(bound) != 4 && len(bound) != 8 {
		return 0, false
	}
	value := floatAt(bound, 0, len(bound))
	return value, !math.IsNaN(value)
}

// TrustedStats returns as much of Stats as can rule out a row group: nothing from a
// writer that is not known to be right, and no bounds in another type than the leaf's.
func (p *File) TrustedStats(group int, l *Leaf) Stats {
	source := p.sources[l.Index]
	if source.missing {
		return p.Stats(group, l)
	}
	stored := p.meta.RowGroups[group].Columns[source.column].MetaData.Statistics
	if stored == nil || p.seal == nil && !p.crossChecked {
		return Stats{}
	}
	stats := Stats{Nulls: stored.NullCount}
	if source.convert == nil {
		stats.Lower, stats.Upper = stored.MinValue, stored.MaxValue
	}
	if p.seal == nil && l.physical.width == 0 && stats.Upper != nil {
		stats.Upper = append(bytes.Clone(stats.Upper), 0xff) // It may have been cut.
	}
	return stats
}

// columnStats describe a chunk or a file's column. Bounds are stored values, nil if there are none.
type columnStats struct {
	nulls, nans  int64
	lower, upper []byte
}

func (l *Leaf) isFloat() bool {
	return l.physical.kind == parquet.Types.Float || l.physical.kind == parquet.Types.Double
}

func (l *Leaf) isInteger() bool {
	return l.physical.kind == parquet.Types.Int32 || l.physical.kind == parquet.Types.Int64
}

func (l *Leaf) compare(a, b []byte) int {
	switch width := l.physical.width; {
	case l.isFloat():
		return cmp.Compare(floatAt(a, 0, width), floatAt(b, 0, width))
	case l.isInteger():
		return cmp.Compare(intAt(a, 0, width), intAt(b, 0, width))
	case l.isDecimal() && a[0] != b[0]:
		return cmp.Compare(int8(a[0]), int8(b[0]))
	}
	return bytes.Compare(a, b)
}

// addValues takes a page's PLAIN values.
func (s *columnStats) addValues(l *Leaf, values []byte, bounds bool) {
	if len(values) == 0 || !bounds && !l.isFloat() {
		return
	}
	var lower, upper []byte
	switch width := l.physical.width; {
	case l.isFloat():
		low, high, lowAt, highAt := math.Inf(1), math.Inf(-1), -1, -1
		for at := 0; at < len(values); at += width {
			v := floatAt(values, at, width)
			if v <= low {
				low, lowAt = v, at
			}
			if v >= high {
				high, highAt = v, at
			}
			if math.IsNaN(v) {
				s.nans++
			}
		}
		if lowAt >= 0 {
			lower, upper = values[lowAt:][:width], values[highAt:][:width]
		}
	case l.isInteger():
		low, high := int64(math.MaxInt64), int64(math.MinInt64)
		for at := 0; at < len(values); at += width {
			v := intAt(values, at, width)
			low, high = min(low, v), max(high, v)
		}
		lower, upper = le.AppendUint64(nil, uint64(low))[:width], le.AppendUint64(nil, uint64(high))[:width]
	default:
		compare := bytes.Compare
		if l.isDecimal() {
			compare = l.compare
		}
		lower, values = l.nextValue(values)
		for upper = lower; len(values) > 0; {
			var v []byte
			if v, values = l.nextValue(values); compare(v, lower) < 0 {
				lower = v
			} else if compare(v, upper) > 0 {
				upper = v
			}
		}
	}
	if bounds {
		s.widen(l, lower, upper)
	}
}

func (s *columnStats) widen(l *Leaf, lower, upper []byte) {
	if lower == nil {
		return
	}
	if s.lower == nil || l.compare(lower, s.lower) < 0 {
		s.lower = bytes.Clone(lower[:min(len(lower), maxBound+1)])
	}
	if s.upper == nil || l.compare(upper, s.upper) > 0 {
		s.upper = bytes.Clone(upper[:min(len(upper), maxBound+1)])
	}
	if width := l.physical.width; l.isFloat() {
		// Readers sort -0 before 0, so a zero bound must cover both.
		if floatAt(s.lower, 0, width) == 0 {
			s.lower[width-1] = 0x80
		}
		if floatAt(s.upper, 0, width) == 0 {
			s.upper[width-1] = 0
		}
	}
}

func (s *columnStats) merge(l *Leaf, o columnStats) {
	s.nulls, s.nans = s.nulls+o.nulls, s.nans+o.nans
	s.widen(l, o.lower, o.upper)
}

// bounds returns nil where there are none that every reader understands.
func (s *columnStats) bounds(l *Leaf) (lower, upper []byte) {
	if _, isUUID := l.Type.(iceberg.UUIDType); isUUID && !bytes.Equal(s.lower, s.upper) {
		return uuidBounds(s.lower, s.upper)
	}
	return s.lower, s.upper
}

// uuidBounds widens bounds so that they also hold for Java, which compares a UUID as two signed
// longs. The orders agree where the first longs differ and have the same sign.
func uuidBounds(lower, upper []byte) (low, high []byte) {
	be := binary.BigEndian
	before, after := be.Uint64(lower)-1, be.Uint64(upper)+1
	if before > after || before>>63 != after>>63 || before>>63 != be.Uint64(lower)>>63 {
		return nil, nil
	}
	return append(be.AppendUint64(nil, before), lower[8:]...), append(be.AppendUint64(nil, after), upper[8:]...)
}

func (s *columnStats) forFooter(l *Leaf) metadata.EncodedStatistics {
	var stats metadata.EncodedStatistics
	stats.SetNullCount(s.nulls)
	// Parquet has no NaN count, and engines sort NaN above the upper bound.
	if lower, upper := s.bounds(l); lower != nil && s.nans == 0 && len(lower) <= maxBound && len(upper) <= maxBound {
		stats.SetMin(lower).SetMax(upper)
	}
	return stats
}

func (s *columnStats) forManifest(l *Leaf, mode MetricsMode, size, values int64) Stats {
	stats := Stats{Size: &size}
	if !mode.Counts {
		return stats
	}
	stats.Values, stats.Nulls = &values, new(s.nulls)
	if l.isFloat() {
		stats.NaNs = new(s.nans)
	}
	lower, upper := s.bounds(l)
	switch _, isText := l.Type.(iceberg.StringType); {
	case !mode.Bounds || lower == nil || l.physical.width > maxBound:
	case l.physical.width > 0:
		stats.Lower, stats.Upper = l.singleValue(lower), l.singleValue(upper)
	case isText:
		stats.Lower, stats.Upper = textBounds(lower, upper, cmp.Or(mode.Length, maxBound))
	default:
		stats.Lower, stats.Upper = byteBounds(lower, upper, min(cmp.Or(mode.Length, maxBound), maxBound))
	}
	return stats
}

// textBounds cuts bounds to a number of characters, raising the upper one so that it still holds.
func textBounds(lower, upper []byte, length int) (low, high []byte) {
	prefix := func(text []byte) []byte {
		end := 0
		for n := 0; n < length && end < min(len(text), maxBound-utf8.UTFMax); n++ {
			_, size := utf8.DecodeRune(text[end:])
			end += size
		}
		return text[:end]
	}
	low, high = prefix(lower), prefix(upper)
	if !utf8.Valid(low) || !utf8.Valid(high) {
		return nil, nil
	}
	if len(high) == len(upper) {
		return low, high
	}
	for len(high) > 0 {
		last, size := utf8.DecodeLastRune(high)
		if high = high[:len(high)-size]; utf8.ValidRune(last + 1) {
			return low, utf8.AppendRune(bytes.Clone(high), last+1)
		}
	}
	return low, nil
}

func byteBounds(lower, upper []byte, length int) (low, high []byte) {
	low = lower[:min(len(lower), length)]
	if len(upper) <= length {
		return low, upper
	}
	for high = bytes.Clone(upper[:length]); len(high) > 0; high = high[:len(high)-1] {
		if high[len(high)-1]++; high[len(high)-1] != 0 {
			return low, high
		}
	}
	return low, nil
}
