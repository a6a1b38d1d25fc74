package csv

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/wkt"
)

// layout is what the start of a text says of all of it.
type layout struct {
	dialect
	place
	// names has "" for a column without one.
	names []string
	// id is the column that gives ids, or -1.
	id int
	// line is the header as it stands in the text, and start where the records begin.
	line  []byte
	start int
	// padded is set if the header has spaces around its delimiters, which the other rows then have too.
	padded       bool
	decimalComma bool
	// thousands is the other mark, if the user has stated the decimal one.
	thousands byte
	// doubtful lists the columns whose points may be separators of thousands, and which therefore stay text.
	doubtful []int
	// holdsDegrees is set for columns of longitude and latitude whose first values can be that.
	holdsDegrees bool

	// These rank the guesses at a delimiter: err is set if the columns are ambiguous.
	shown   bool
	fitting int
	err     error
}

// The first sampleRows of the first sampleBytes decide the layout, and the header is among the first maxTitles.
const (
	sampleBytes = 256 << 10
	sampleRows  = 100
	maxTitles   = 50
)

// sampleRow is a record that is not empty. The last may be cut off.
type sampleRow struct {
	cells            [][]byte
	start, end, next int
	filled           int
}

func (r sampleRow) cell(i int) []byte {
	if i < len(r.cells) {
		return trim(r.cells[i])
	}
	return nil
}

func (r sampleRow) position(p place) (x, y float64, ok bool) {
	if len(r.cell(p.x)) == 0 || len(r.cell(p.y)) == 0 {
		return 0, 0, false
	}
	x, errX := coordinate(r.cell(p.x), false, true)
	y, errY := coordinate(r.cell(p.y), false, true)
	return x, y, errX == nil && errY == nil
}

func (r sampleRow) names() []string {
	names := make([]string, len(r.cells))
	for i := range names {
		names[i] = strings.Trim(string(r.cell(i)), "\ufeff\u200b")
	}
	return names
}

func (r sampleRow) hasGeometry() bool { return slices.ContainsFunc(r.cells, wkt.Begins) }

func (r sampleRow) hasNumber() bool {
	return slices.ContainsFunc(r.cells, func(cell []byte) bool { return isNumber(trim(cell), false) })
}

func (d dialect) sample(head []byte, from int) (rows []sampleRow) {
	s := splitter{dialect: d}
	for from < len(head) && len(rows) < sampleRows {
		end, next := s.split(head[from:], feature.MaxColumns+1)
		if !s.isEmpty() {
			row := sampleRow{cells: slices.Clone(s.cells), start: from, end: from + end, next: from + next}
			for _, cell := range row.cells {
				row.filled += min(len(trim(cell)), 1)
			}
			rows, s.unquoted = append(rows, row), nil
		}
		from += next
	}
	return rows
}

// dialects lists those that a text may have, with where it starts after the line on which Excel may be told the delimiter.
func dialects(head []byte) (all []dialect, from int) {
	d := dialect{newline: '\n'}
	if i := bytes.IndexAny(head, "\r\n"); i >= 0 && head[i] == '\r' && !bytes.Contains(head, []byte("\r\n")) {
		d.newline = '\r'
	}
	end := indexFrom(head, 0, d.newline)
	if stated, ok := bytes.CutPrefix(bytes.Trim(head[:end], "\"\r"), []byte("sep=")); ok && len(stated) == 1 && stated[0] != ' ' {
		d.delimiter = stated[0]
		return []dialect{d}, min(end+1, len(head))
	}
	// A tab also stands for no delimiter at all.
	for _, d.delimiter = range []byte(",;\t|") {
		if d.delimiter == '\t' || bytes.IndexByte(head, d.delimiter) >= 0 {
			all = append(all, d)
		}
	}
	return all, 0
}

// possibleHeaders lists the rows that have more in them than any title above.
func possibleHeaders(rows []sampleRow) (indexes []int) {
	widest := 0
	for i, row := range rows[:min(len(rows), maxTitles)] {
		if row.hasGeometry() {
			break
		}
		if row.filled > widest {
			if indexes = append(indexes, i); !bytes.HasPrefix(row.cells[0], []byte("#")) {
				widest = row.filled
			}
		}
	}
	return indexes
}

// layoutIn returns nil if no row is the header of a table with geometry.
func (d dialect) layoutIn(head []byte, rows []sampleRow, opts feature.Options) (best *layout) {
	indexes := possibleHeaders(rows)
	for _, i := range indexes {
		h := header{rows[i].names(), rows[i+1:]}
		// Below the first row, a name alone could be a value, as in a list of the fields of another file.
		if p, found, err := h.locate(opts); found && (i == 0 || opts.NamesColumns() || len(h.rows) == 0 && p.isPair() || h.shows(p)) {
			if best = d.newLayout(head, rows[i], h, p, err); best.shown {
				return best
			}
		}
	}
	for _, i := range slices.Backward(indexes) {
		if best != nil || opts.NamesColumns() || i > indexes[0] && rows[i].hasNumber() {
			continue
		}
		h := header{rows[i].names(), rows[i+1:]}
		if p, found, err := h.geometryColumn(); found {
			best = d.newLayout(head, rows[i], h, p, err)
		}
	}
	return best
}

func (d dialect) newLayout(head []byte, row sampleRow, h header, p place, err error) *layout {
	l := &layout{dialect: d, place: p, names: h.names, id: h.idColumn(), line: head[row.start:row.end], start: row.next, shown: h.shows(p), err: err}
	padded := 0
	for _, cell := range row.cells {
		padded += min(len(cell)-len(trim(cell)), 1)
	}
	l.padded = padded > 0 && 2*padded >= row.filled
	l.holdsDegrees = p.degrees && !h.beyondDegrees(p)
	l.settleDecimalMark(h.rows)
	for _, row := range h.rows {
		if len(row.cells) == len(h.names) {
			l.fitting++
		}
	}
	return l
}

func (l *layout) rank() []int {
	shown := 0
	if l.shown {
		shown = 1
	}
	return []int{shown, min(len(l.names), 2), l.fitting, len(l.names)}
}

// findLayout returns nil if the text has no geometry, and then also the most likely names of its columns.
func findLayout(head []byte, opts feature.Options) (best *layout, names []string) {
	all, from := dialects(head)
	for _, d := range all {
		rows := d.sample(head, from)
		if l := d.layoutIn(head, rows, opts); l != nil && (best == nil || slices.Compare(l.rank(), best.rank()) > 0) {
			best = l
		}
		for _, i := range possibleHeaders(rows) {
			if rows[i].filled > len(names) && (i == 0 || !rows[i].hasNumber()) {
				names = rows[i].names()
			}
		}
	}
	return best, names
}

// layoutOf refuses a text in which the geometry cannot be found.
func layoutOf(head []byte, opts feature.Options) (*layout, error) {
	l, names := findLayout(head, opts)
	switch {
	case l != nil && len(l.names) > feature.MaxColumns:
		return nil, feature.ErrTooManyColumns
	case l != nil:
		return l, l.err
	case isBlank(head):
		return nil, &feature.Refusal{Reason: "empty: it holds no CSV", NoGeometry: true, Unfinished: true}
	case bytes.IndexByte(head, 0) >= 0:
		return nil, &feature.Refusal{NoGeometry: true,
			Reason: fmt.Sprintf("not CSV: it begins %+q. If this is UTF-16, pass --encoding utf-16le or utf-16be", head[:min(len(head), 24)])}
	case opts.NamesColumns():
		_, _, err := header{names: names}.locate(opts)
		if refusal, ok := errors.AsType[*feature.Refusal](err); ok {
			own, _ := findLayout(head, feature.Options{})
			refusal.NoGeometry = own == nil
			return nil, refusal
		}
	}
	columns := "Its first row must name the columns"
	if len(names) > 0 {
		columns = "Its first row names the columns " + feature.ListNames(names)
	}
	return nil, &feature.Refusal{NoGeometry: true,
		Reason: fmt.Sprintf("as CSV it has no column of WKT or WKB, and none named like lon and lat or x and y; pass %s. %s", feature.ColumnFlags, columns)}
}
