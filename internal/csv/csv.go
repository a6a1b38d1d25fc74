// Package csv reads tables with a geometry or coordinates in their text, on all cores, also as spreadsheets save them.
package csv

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/lazy"
	"github.com/geoberg/geoberg/internal/scratch"
)

// Format reads text with commas, semicolons, tabs or bars between its cells. It sniffs loosely, so it comes last.
var Format = &feature.Format{
	Name: "CSV", Extensions: []string{".csv", ".tsv", ".psv"},
	Sniff: sniff, NewScanner: feature.Parallel(cut),
	Bundle: feature.SideFiles(".csv", []string{systemPart, typesPart}, nil).Expecting(systemPart),
}

// jsonMember is in GeoJSON that has lost its start, and not in a cell, where quotes are doubled.
var jsonMember = lazy.Regexp(`[{,]\s*"\w+"\s*:`)

// systemText begins a .prj, whose false easting and northing would pass for the names of columns.
var systemText = lazy.Regexp(`^[A-Z_]+CR?S\s*\[`)

// sniff also takes a table that shows no geometry, since that may lie beyond the head, or in columns that options name.
func sniff(head []byte) bool {
	text := bytes.TrimSpace(head)
	if len(text) == 0 || bytes.ContainsAny(text[:1], "{[<\x1e") || bytes.IndexByte(head, 0) >= 0 || jsonMember().Match(head) || systemText().Match(text) {
		return false
	}
	all, from := dialects(head)
	return slices.ContainsFunc(all, func(d dialect) bool {
		rows := d.sample(head, from)
		if len(rows) == 0 || d.layoutIn(head, rows, feature.Options{}) != nil {
			return len(rows) > 0
		}
		const longHeader = 8
		cutOff, columns := len(rows) <= 2 && len(head) == feature.HeadSize, len(rows[0].cells)
		return cutOff && columns >= longHeader || len(rows) > 1 && columns > 1 && len(rows[1].cells) == columns
	})
}

// scan is one pass over a text.
type scan struct {
	*layout
	options feature.Options
	// unique are the names of the properties, and width counts the columns up to the last that has a name.
	unique []string
	width  int
	// types are those of the first rows, or of a whole earlier pass.
	types   []classes
	srid    int
	readers []*recordReader
}

const (
	pieceBytes = 256 << 10
	// maxRecord is the limit that GeoJSON has for a feature.
	maxRecord = 256 << 20
)

func cut(_ context.Context, source *feature.Source, pieces *feature.Pieces) error {
	text := io.NewSectionReader(source, 0, source.Reach(math.MaxInt64))
	s, err := newScan(source, text)
	if err != nil {
		return err
	}
	s.readers = make([]*recordReader, pieces.Workers())
	var piece []byte
	for offset := int64(s.start); offset < text.Size() && err == nil; {
		if piece, err = s.nextPiece(text, offset, piece); err != nil {
			return err
		}
		from := offset
		offset += int64(len(piece))
		take := func(out *feature.Emitter) { out.Buffer, piece = piece, out.Buffer }
		err = pieces.Go(take, offset, func(out *feature.Emitter) error { return s.read(out, from) })
	}
	if err = cmp.Or(pieces.Wait(), err); err != nil || !s.retype(s.readers...) {
		return err
	}
	if source.Memo != nil {
		return io.EOF // Only a file that has changed since the first pass has new types.
	}
	source.Memo = s.types
	return feature.ErrScanAgain
}

// retype gives the columns the types of what some readers have counted, and reports whether that changes a cell.
func (s *scan) retype(readers ...*recordReader) (changed bool) {
	for i, assumed := range s.types {
		var all census
		for _, r := range readers {
			if r != nil {
				all = all.plus(r.counted[i])
			}
		}
		if assumed&settled == 0 {
			s.types[i] = all.typeOf()
			changed = changed || (assumed^s.types[i])&all.seen != 0
		}
	}
	return changed
}

func newScan(source *feature.Source, text *io.SectionReader) (*scan, error) {
	head := make([]byte, min(text.Size(), sampleBytes))
	if n, err := text.ReadAt(head, 0); n < len(head) {
		return nil, err
	}
	stated, err := statedTypes(source)
	if err != nil {
		return nil, err
	}
	l, err := layoutOf(head, withStatedPlace(source.Options, head, stated))
	if err != nil {
		return nil, err
	}
	if l.start == sampleBytes && head[l.start-1] != l.newline {
		return nil, &feature.Refusal{Reason: "its header is longer than the limit of 256 KiB; leave some columns out"}
	}
	s := &scan{layout: l, options: source.Options, unique: feature.UniqueNames(l.names), types: make([]classes, len(l.names))}
	for i, name := range l.names {
		if name != "" {
			s.width = i + 1
		}
	}
	l.stateDecimalMark(source.DecimalMark)
	for _, column := range l.doubtful {
		s.types[column] = settled
	}
	if err := cmp.Or(s.applyTypes(stated), s.settleSystem(source)); err != nil {
		return nil, err
	}
	if learnt, _ := source.Memo.([]classes); len(learnt) == len(l.names) {
		s.types = learnt
	} else {
		first, records := s.newReader(), head[l.start:]
		_ = first.surveyAll(records[:l.lastEnd(records)], 0) // The pass meets any fault again.
		s.retype(first)
	}
	return s, checkText(l.line, int64(bytes.Index(head, l.line)))
}

// nextPiece reads whole records from an offset, in buffer if they fit.
func (s *scan) nextPiece(text *io.SectionReader, offset int64, buffer []byte) ([]byte, error) {
	for size := int64(pieceBytes); size <= maxRecord; size *= 4 {
		buffer = scratch.Resize(buffer, int(min(size, text.Size()-offset)))
		if n, err := text.ReadAt(buffer, offset); n < len(buffer) {
			return nil, err
		}
		if offset+int64(len(buffer)) == text.Size() {
			return buffer, nil
		} else if end := s.lastEnd(buffer); end > 0 {
			return buffer[:end], nil
		}
	}
	return nil, &feature.Refusal{Reason: "a row is larger than the limit of 256 MiB, or has a quote that is not closed", Offset: offset, Located: true}
}

func (s *scan) read(out *feature.Emitter, offset int64) error {
	if err := checkText(out.Buffer, offset); err != nil {
		return err
	}
	r := s.readers[out.Worker]
	if r == nil {
		r = s.newReader()
		r.keys, s.readers[out.Worker] = out.Keys(s.unique), r
	}
	return r.each(out.Buffer, offset, func(offset, size int64, ended bool) error { return r.emit(out, offset, size, ended) })
}

// checkText refuses a piece with bytes that no text has, since their meaning would be lost in every such row.
func checkText(piece []byte, offset int64) error {
	if zero := bytes.IndexByte(piece, 0); zero >= 0 {
		return &feature.Refusal{Reason: "the CSV is damaged: it has a zero byte. Send it again", Offset: offset + int64(zero), Located: true}
	}
	if utf8.Valid(piece) {
		return nil
	}
	for i, c := range string(piece) {
		if c == utf8.RuneError && !bytes.HasPrefix(piece[i:], []byte(string(utf8.RuneError))) {
			return feature.NotUTF8(piece[i], offset+int64(i))
		}
	}
	return nil
}
