package csv

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/geojson"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/wkt"
)

// recordReader is what one worker needs to turn pieces into records.
type recordReader struct {
	*scan
	splitter splitter
	keys     []*feature.Key
	// counted has a census of each column in the worker's pieces.
	counted []census
	json    geojson.Checker
}

func (s *scan) newReader() *recordReader {
	return &recordReader{scan: s, splitter: splitter{dialect: s.dialect}, counted: make([]census, len(s.names))}
}

// each splits the records of a piece that lies at an offset, and passes over those that are empty or repeat the header.
func (r *recordReader) each(piece []byte, offset int64, visit func(offset, size int64, ended bool) error) error {
	for len(piece) > 0 {
		s := &r.splitter
		end, next := s.split(piece, len(r.names))
		if s.fault == strayQuote || s.fault == unclosedQuote && !r.options.AllowPartial {
			return quoteRefusal(s.fault, offset+int64(s.faultAt))
		}
		if !s.isEmpty() && !bytes.Equal(bytes.TrimPrefix(piece[:end], []byte("\ufeff")), r.line) {
			if err := visit(offset, int64(end), next > end); err != nil {
				return err
			}
		}
		piece, offset = piece[next:], offset+int64(next)
	}
	return nil
}

func quoteRefusal(fault quoteFault, offset int64) error {
	refusal := feature.Truncated("inside the quotes that open here")
	if fault == strayQuote {
		refusal = &feature.Refusal{Reason: "the CSV has a quote here that is not closed at the end of a cell, which leaves the rows " +
			"after it in doubt. Put quotes around the cell, and double those in it"}
	}
	refusal.Offset, refusal.Located = offset, true
	return refusal
}

func (r *recordReader) cell(i int) []byte {
	if i >= len(r.splitter.cells) {
		return nil
	} else if r.padded {
		return trim(r.splitter.cells[i])
	}
	return r.splitter.cells[i]
}

// emit hands over the record that has just been split.
func (r *recordReader) emit(out *feature.Emitter, offset, size int64, ended bool) error {
	switch s := &r.splitter; {
	case s.fault == unclosedQuote || !ended && len(s.cells) < r.width:
		if out.Problem, out.Garbled = "the row is truncated", true; !r.options.AllowPartial {
			refusal := feature.Truncated("before its last row has all its cells")
			refusal.Offset, refusal.Located = offset, true
			return refusal
		}
	case s.surplus:
		out.Garbled = true
		out.Problem = fmt.Sprintf("the row has more than the %d cells of the header; put quotes around a cell that has a %q", len(r.names), r.delimiter)
	default:
		r.setGeometry(out)
		out.SRID = cmp.Or(out.SRID, r.srid)
		out.Garbled = len(s.cells) < r.width && (out.Problem != "" || len(out.WKB) == 0)
	}
	// A note or a total below the table must not turn its numbers into text.
	counts := out.Problem == "" && len(out.WKB) > 0
	for i, key := range r.keys {
		switch cell := r.cell(i); {
		case i == r.x || i == r.y || len(cell) == 0 && r.names[i] == "":
		case len(cell) == 0:
			out.AddNull(key)
		default:
			if r.addValue(out, key, cell, r.classOf(i, cell, counts)); i == r.id {
				out.IdentifyByLast()
			}
		}
	}
	return out.Emit(offset, size)
}

// classOf says what a cell that is not empty is read as, and may note what it looks like.
func (r *recordReader) classOf(column int, cell []byte, note bool) classes {
	typ := r.types[column]
	switch {
	case typ == settled || typ == 0 && r.counted[column].seen&codeCell != 0:
		return wordCell
	case typ&jsonCell != 0:
		return jsonCell
	case typ&digitCell != 0 && len(cell) == 1 && cell[0]|1 == '1':
		return digitCell
	}
	class := classify(r.ungrouped(trim(cell)), r.decimalComma)
	if note {
		r.counted[column].note(class)
	}
	return class & typ
}

// surveyAll only counts the cells in a piece, of the same records as emit does.
func (r *recordReader) surveyAll(piece []byte, offset int64) error {
	var scratch feature.Emitter
	return r.each(piece, offset, func(int64, int64, bool) error {
		r.survey(&scratch)
		return nil
	})
}

func (r *recordReader) survey(scratch *feature.Emitter) {
	scratch.WKB, scratch.Problem = scratch.WKB[:0], ""
	if r.setGeometry(scratch); r.splitter.surplus || r.splitter.fault != 0 || scratch.Problem != "" || len(scratch.WKB) == 0 {
		return
	}
	for i := range r.splitter.cells {
		if cell := r.cell(i); len(cell) > 0 && i != r.x && i != r.y {
			r.classOf(i, cell, true)
		}
	}
}

func (r *recordReader) setGeometry(out *feature.Emitter) {
	first := trim(r.cell(r.x))
	if !r.isPair() {
		var err error
		if len(first) == 0 {
			return
		} else if out.WKB, out.SRID, err = wkt.Append(out.WKB, first); err != nil {
			out.Problem = err.Error()
		}
		return
	}
	second := trim(r.cell(r.y))
	if len(first) == 0 && len(second) == 0 {
		return
	}
	y := r.ordinate(out, r.y, second)
	out.WKB = geometry.AppendPoint(out.WKB, r.ordinate(out, r.x, first), y)
}

func (r *recordReader) ordinate(out *feature.Emitter, column int, cell []byte) float64 {
	if len(cell) == 0 {
		out.Problem = fmt.Sprintf("its coordinate %.80q is empty", r.names[column])
		return 0
	}
	if !r.degrees {
		cell = r.ungrouped(cell)
	}
	value, err := coordinate(cell, r.decimalComma, r.degrees)
	if err != nil {
		out.Problem = fmt.Sprintf("its coordinate %.80q is %.40q, which %v", r.names[column], cell, err)
	}
	return value
}
