package geojson

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/geometry"
)

// frame is what encloses a record. The zero frame is the top level, where
// documents follow each other: one a line, after record separators, or just so.
type frame struct {
	inArray, inCollection bool
	// typed says that the collection has called itself a FeatureCollection.
	typed bool
	systems
}

// systems is what a collection says of its features' coordinates: by a crs member, and as JSON-FG does.
type systems struct {
	srid  int
	scope placeScope
}

func (f frame) isTop() bool { return !f.inArray && !f.inCollection }

// place is a point between records.
type place struct {
	offset int64
	frame
}

// edge is the opening or the closing of a collection.
type edge struct {
	place
	closes bool
	bbox   statedBox
	paging paging
	// records counts those before the edge: in its chunk, and once that is accepted in the source.
	records int64
	// extent holds the features since the chunk's last edge.
	extent geometry.Box
}

// step is the outcome of reading one piece of a source.
type step struct {
	end   int
	frame frame
	// A step yields a record, in the decoder, or up to two edges, or neither.
	record   bool
	edges    []edge
	refusal  *feature.Refusal
	syntax   syntaxError
	document kind
}

// separators passes what may stand between records, stray commas and the byte order marks of joined files included.
func (w *worker) separators(i int) int {
	for {
		switch i = w.space(i); {
		case w.b[i] == ',' || w.b[i] == recordSeparator || w.b[i] == dosEndOfFile:
			i++
		case w.b[i] == byteOrderMark[0] && bytes.HasPrefix(w.b[i:], []byte(byteOrderMark)):
			i += len(byteOrderMark)
		default:
			return i
		}
	}
}

const (
	recordSeparator = 0x1e
	dosEndOfFile    = 0x1a
	byteOrderMark   = "\ufeff"
)

// advance reads the record or bracket at i into s.
func (w *worker) advance(i int, in frame, s *step) {
	edges := s.edges[:0]
	*s = step{} // A literal with fields would be built elsewhere and copied.
	s.frame, s.edges, w.multiline = in, edges, !in.isTop()
	defer catch(&s.syntax)
	switch c := w.b[i]; {
	case c == ']' && in.inCollection:
		s.document = featureCollection
		w.collectionMembers(w.next(i+1, '}'), s)
	case c == ']' && in.inArray:
		s.frame.inArray, s.end = false, i+1
	case c == '[' && in.isTop() && bytes.IndexByte([]byte("{]"), w.b[w.space(i+1)]) >= 0:
		s.frame.inArray, s.end = true, i+1
	case c != '{' && in.isTop():
		w.reset()
		if c == '[' {
			i = w.space(i + 1)
		}
		fail(i, "a GeoJSON object")
	default:
		w.collectionScope = in.scope
		switch s.document, s.end = w.record(i, !in.inCollection); s.document {
		case featureCollection:
			s.frame.systems = w.lateSystems[w.base+int64(i)]
			s.edges = append(s.edges, edge{offset: w.base + int64(i)})
			w.collectionMembers(w.space(i+1), s)
		case topology:
			s.refusal = notGeoJSON("this is TopoJSON, not GeoJSON; convert it with ogr2ogr or topo2geo")
		default:
			s.record = true
			if in.isTop() {
				w.checkLineEnd(s.end)
			}
		}
	}
}

// checkLineEnd keeps the inside of a line whose start is lost from passing for a record.
func (w *worker) checkLineEnd(end int) {
	if w.b[end] == '\n' {
		return
	}
	next := w.separators(end)
	if c := w.b[next]; c != '{' && c != '[' && next < w.size() && !bytes.ContainsAny(w.b[end:next], "\n\r\x1e") {
		fail(next, "the end of the line")
	}
}

// collectionMembers reads a collection's own members, up to its first feature or to its end.
func (w *worker) collectionMembers(i int, s *step) {
	var bbox statedBox
	var page paging
	hasFeatures := s.frame.inCollection
	w.exactNames = false
	for ; w.b[i] != '}'; i = w.next(i, '}') {
		m, value := w.member(i, typeMember|featuresMember|crsMember|bboxMember|propertiesMember, &memberSet{})
		switch {
		case m == featuresMember && w.b[value] == '[':
			s.frame.inCollection, s.end = true, value+1
			if !hasFeatures {
				s.edges[0].frame, s.edges[0].bbox, s.edges[0].paging = s.frame, bbox, page
			}
			return
		case m == featuresMember:
			hasFeatures, i = hasFeatures || w.b[value] == 'n', w.skip(value)
		case m == typeMember:
			var stated kind
			if stated, i = w.kind(value); stated != featureCollection {
				s.refusal = notGeoJSON("not valid GeoJSON: an object with a features array has the type " + excerpt(w.b[value:i]))
			}
			s.frame.typed = true
		case m == crsMember:
			var srid int
			srid, i = w.crs(value)
			s.frame.srid = cmp.Or(srid, s.frame.srid)
		case m == bboxMember:
			bbox, i = w.bbox(value), w.skip(value)
		default:
			w.nested, i = w.keepMember(w.nested[:0], i)
			page.read(w.nested)
			s.frame.scope.note(w.nested, &w.meaning)
		}
	}
	if !hasFeatures {
		s.refusal = &feature.Refusal{Reason: "not valid GeoJSON: a FeatureCollection has no features array"}
	}
	s.edges = append(s.edges, edge{frame: s.frame, closes: true, bbox: bbox, paging: page})
	s.frame, s.end = frame{inArray: s.frame.inArray}, i+1
}

// brokenEnd finds where the broken top-level record at i ends: with its line, and with
// any lines that go on with it because they are indented further or cannot start a record.
func (w *worker) brokenEnd(i int) (end, next int) {
	text := w.b[:w.size()]
	indent := 0
	for indent < i && (text[i-1-indent] == ' ' || text[i-1-indent] == '\t') {
		indent++
	}
	for next = i; ; {
		n := bytes.IndexAny(text[next:], "\n\r\x1e")
		if n < 0 {
			return len(text), len(text)
		}
		end = next + n
		next = w.space(end)
		depth := next - end - bytes.LastIndexAny(text[end:next], "\n\r") - 1
		if c := w.b[next]; next == len(text) || c == recordSeparator || depth <= indent && c != '"' && c != '}' && c != ']' {
			return end, next
		}
	}
}

// salvage turns a syntax error into a record with a problem, if it lies on a line
// of a sequence, and into a refusal otherwise.
func (w *worker) salvage(i int, in frame, s *step) {
	at, offset := s.syntax.at, w.base+int64(s.syntax.at)
	cutShort := truncated("inside the value that starts here", w.base+int64(i))
	s.record, s.edges, s.end, s.frame = false, s.edges[:0], at, in
	fault := fmt.Sprintf("malformed JSON: expected %s, found %s", s.syntax.expected, excerpt(w.b[min(at, w.size()):w.size()]))
	if s.syntax.expected == validUTF8 {
		s.refusal = feature.NotUTF8(w.b[at], offset)
		return
	}
	end, next := 0, 0
	if in.isTop() && s.document == untyped {
		end, next = w.brokenEnd(i)
		s.end = max(at, next)
	}
	switch cutOff := at >= w.size(); {
	case end == 0 || w.b[i] == '{' && bytes.Contains(w.b[i:end], []byte(`"features"`)) && !w.recognised:
		if s.refusal = cutShort; !cutOff {
			s.refusal = &feature.Refusal{Reason: fault, Offset: offset, Located: true}
		}
	case cutOff && next == w.size() && (end == next || bytes.ContainsAny(w.b[i:end], "\n\r")) && !w.AllowPartial:
		s.refusal = cutShort
	case w.nearEnd(s.end):
		// The caller widens the window and tries again.
	default:
		if at >= end {
			fault = "the line is truncated: it ends inside a JSON value"
		}
		w.problem, w.feature.Garbled, s.record, s.end = fault, true, true, end
	}
}

func excerpt(text []byte) string {
	return fmt.Sprintf("%+q", text[:min(len(text), 24)])
}
