package parquetrow

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/geoberg/geoberg/internal/fault"
)

// Where there is no checksum, damage still shows in what a table says twice.

// CheckColumns holds a footer against what the manifest says of each column. Only bounds of
// integers are compared, as writers cut text differently and disagree on NaN.
func (p *File) CheckColumns(entry StatsByField) error {
	hasIDs := slices.ContainsFunc(fieldsOf(p.meta.Schema.Root()), hasID)
	for i, leaf := range p.shape.Leaves {
		source, listed := p.sources[i], entry(leaf.ID)
		if source.missing && source.constant == nil && hasIDs && (listed.Lower != nil || listed.Size != nil && *listed.Size > 0) {
			return p.source.Blame(fmt.Errorf("it has no field %d, but its manifest lists values of that column, %s", leaf.ID, leaf.Name))
		}
		lower, upper, bounded := intBounds(listed.Lower, listed.Upper)
		if !bounded || source.missing || source.convert != nil || leaf.Repeated || !leaf.isInteger() || leaf.isDecimal() {
			continue
		}
		for group := range p.meta.RowGroups {
			stats := p.Stats(group, leaf)
			if low, high, ok := intBounds(stats.Lower, stats.Upper); ok && p.meta.RowGroups[group].NumRows > 0 && low <= high && (low < lower || high > upper) {
				return fault.Errorf(fault.Corrupt, "%s or its manifest is corrupt: column %s runs from %d to %d in row group %d, but the manifest lists %d to %d",
					p.source.name, leaf.Name, low, high, group, lower, upper)
			}
		}
	}
	return nil
}

func intBounds(lower, upper []byte) (low, high int64, ok bool) {
	if len(lower) != len(upper) || len(lower) != 4 && len(lower) != 8 {
		return 0, 0, false
	}
	return intAt(lower, 0, len(lower)), intAt(upper, 0, len(upper)), true
}

// RunKey is in the footer of every data file that geoberg sorted. Its value marks the files that were arranged together.
const RunKey = "geoberg.run"

// exactWriters matches the writers whose statistics are known to be right. Arrow's null counts were not before version 7.
var exactWriters = regexp.MustCompile(`^(parquet-mr|parquet-rs|DuckDB|parquet-cpp-arrow version ([7-9]|\d\d))`)

// needsCrossCheck is true of a file without a seal whose values can differ from its statistics only by damage.
func (f *footer) needsCrossCheck() bool {
	return f.seal == nil && f.meta.IsSetColumnOrders() &&
		(exactWriters.MatchString(f.meta.GetCreatedBy()) || f.meta.KeyValueMetadata().FindValue(RunKey) != nil)
}

// chunkClaims are a column chunk's statistics, to hold its values against. The zero value claims nothing.
type chunkClaims struct {
	// exact is set where a page holds nothing but its values.
	exact bool
	// nulls and levels count down as the chunk is read.
	nulls, levels int64
	countsNulls   bool
	kind          parquet.Type
	// lower and upper are nil where there is nothing to check.
	lower, upper []byte
}

func (p *File) claims(group, index int) chunkClaims {
	column, meta := p.meta.Schema.Column(index), p.meta.RowGroups[group].Columns[index].MetaData
	c, stats := chunkClaims{exact: p.crossChecked, kind: column.PhysicalType(), levels: meta.NumValues}, meta.Statistics
	if !c.exact || stats == nil || column.MaxRepetitionLevel() > 0 || slices.Contains(p.unchecked, index) {
		return c
	}
	// Writers disagree on whether a null struct's fields count.
	c.nulls, c.countsNulls = stats.GetNullCount(), stats.NullCount != nil && *stats.NullCount >= 0 && len(meta.PathInSchema) == 1
	var ordered bool
	switch types := parquet.Types; c.kind {
	case types.ByteArray:
		_, ordered = column.LogicalType().(schema.StringLogicalType)
	case types.Int32, types.Int64, types.Float, types.Double:
		ordered = column.SortOrder() == schema.SortSIGNED && len(stats.MinValue) == c.kind.ByteSize() && len(stats.MaxValue) == c.kind.ByteSize()
	}
	if ordered && stats.MinValue != nil && len(stats.MaxValue) > 0 {
		c.lower, c.upper = stats.MinValue, stats.MaxValue
	}
	return c
}

// count takes note of some levels, of which some have values.
func (c *chunkClaims) count(levels, values int) error {
	c.levels, c.nulls = c.levels-int64(levels), c.nulls-int64(levels-values)
	if c.countsNulls && c.levels == 0 && c.nulls != 0 {
		return errors.New("its nulls are not as many as the footer states")
	}
	return nil
}

var errOutOfBounds = errors.New("a value lies outside the bounds that the footer states")

// admits reports whether whole PLAIN values lie within the bounds. NaN lies within any.
func (c *chunkClaims) admits(values []byte) bool {
	switch width := len(c.lower); {
	case c.lower == nil:
	case c.kind == parquet.Types.ByteArray:
		for len(values) > 0 {
			// A long bound may have been cut.
			var v []byte
			if v, values = cutPlain(values, 0); bytes.Compare(v, c.lower) < 0 || bytes.Compare(v[:min(len(v), len(c.upper))], c.upper) > 0 {
				return false
			}
		}
	case c.kind == parquet.Types.Float || c.kind == parquet.Types.Double:
		for low, high := floatAt(c.lower, 0, width), floatAt(c.upper, 0, width); len(values) > 0; values = values[width:] {
			if v := floatAt(values, 0, width); v < low || v > high {
				return false
			}
		}
	default:
		for low, high := intAt(c.lower, 0, width), intAt(c.upper, 0, width); len(values) > 0; values = values[width:] {
			if v := intAt(values, 0, width); v < low || v > high {
				return false
			}
		}
	}
	return true
}
