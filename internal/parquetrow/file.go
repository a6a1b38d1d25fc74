package parquetrow

import (
	"slices"

	"github.com/apache/arrow-go/v18/parquet/metadata"
)

// File is an open file, bound to the shape in which it is read. Several goroutines may read it.
type File struct {
	source *Source
	footer
	shape   *Shape
	binding Binding
	sources []leafSource
	// unchecked are the columns that SkipCrossCheck named.
	unchecked []int
}

// Open reads and checks a footer, and refuses a file that cannot be read in the shape.
func Open(source *Source, shape *Shape, binding Binding) (*File, error) {
	p := &File{source: source, binding: binding}
	if err := p.readFooter(); err != nil {
		return nil, source.Blame(err)
	}
	return p.InShape(shape)
}

// InShape is a view of the file in other columns.
func (p *File) InShape(shape *Shape) (*File, error) {
	view := *p
	sources, err := bind(p.source.name, shape, p.meta.Schema, p.binding)
	view.shape, view.sources = shape, sources
	return &view, err
}

// Shape is that of the rows that are read.
func (p *File) Shape() *Shape { return p.shape }

// Footer is the file's metadata, in its own columns. The caller must not change it.
func (p *File) Footer() *metadata.FileMetaData { return p.meta }

// Rows is the sum of the row groups' rows.
func (p *File) Rows() int64 { return p.rows }

// Size is the file's length.
func (p *File) Size() int64 { return p.source.Size() }

// Groups lists the numbers of all row groups.
func (p *File) Groups() []int { return upTo(len(p.meta.RowGroups)) }

// FirstRow is the position of a row group's first row.
func (p *File) FirstRow(group int) int64 { return p.firstRows[group] }

// GroupOffset is the byte at which a row group starts.
func (p *File) GroupOffset(group int) int64 { return p.chunkRange(group, 0).from }

// StoredColumn returns the footer's column that holds a leaf, or false if none does.
func (p *File) StoredColumn(l *Leaf) (int, bool) {
	source := p.sources[l.Index]
	return source.column, !source.missing
}

// SkipCrossCheck spares some leaves the comparison of their values with their statistics. It must precede any read.
func (p *File) SkipCrossCheck(leaves []*Leaf) {
	if len(leaves) > 0 {
		_, p.unchecked = p.project(leaves)
	}
}

// Stats returns what the footer says of a leaf in a row group, in the file's own type.
func (p *File) Stats(group int, l *Leaf) Stats {
	source := p.sources[l.Index]
	if source.missing {
		if source.constant != nil {
			return Stats{Lower: source.constant, Upper: source.constant}
		}
		return Stats{Nulls: &p.meta.RowGroups[group].NumRows}
	}
	stats := p.meta.RowGroups[group].Columns[source.column].MetaData.Statistics
	if stats == nil {
		return Stats{}
	}
	if stats.MinValue == nil && l.physical.width > 0 {
		return Stats{Nulls: stats.NullCount, Lower: stats.Min, Upper: stats.Max}
	}
	return Stats{Nulls: stats.NullCount, Lower: stats.MinValue, Upper: stats.MaxValue}
}

// project returns the source of each leaf when only some are wanted, or all for nil, and the columns that this reads.
func (p *File) project(wanted []*Leaf) (sources []leafSource, columns []int) {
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

// MemoryToRead estimates the buffers for the wanted leaves of some row groups, read one after another.
// Verifying a file without a seal decodes the other columns too, one at a time.
func (p *File) MemoryToRead(groups []int, wanted []*Leaf, verify bool) (most int64) {
	const usualPage = 1 << 20
	_, columns := p.project(wanted)
	for _, group := range groups {
		var together, alone int64
		meta := p.meta.RowGroups[group]
		for column, chunk := range meta.Columns {
			// Writers put up to about a thousand rows in a page whatever their size. A column
			// holds a dictionary, and a page that is compressed, plain and in rows.
			size := chunk.MetaData.TotalUncompressedSize
			bytes := 5 * max(size/max(meta.NumRows/maxBatchRows, 1), min(size, usualPage), 0)
			if _, read := slices.BinarySearch(columns, column); read {
				together += bytes
			} else if verify && p.seal == nil {
				alone = max(alone, bytes)
			}
		}
		most = max(most, together+alone)
	}
	return most
}
