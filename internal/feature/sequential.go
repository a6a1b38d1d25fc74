package feature

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/geoberg/geoberg/internal/geometry"
)

// Sequential makes a Format.NewScanner of a function that reads one source on one core, and emits
// each record in turn. The function returns Emit's error, a *Refusal if the source as a whole is
// unusable, or an error of reading. io.EOF and io.ErrUnexpectedEOF refuse the source as truncated.
func Sequential(read func(source *io.SectionReader, out *Emitter) error) func(workers int) Scanner {
	return func(workers int) Scanner {
		s := &sequential{read: read, idle: make(chan int, workers)}
		for worker := range workers {
			s.idle <- worker
		}
		return s
	}
}

type sequential struct {
	read func(*io.SectionReader, *Emitter) error
	idle chan int
}

func (s *sequential) Scan(ctx context.Context, source *Source, open func(worker int) Chunk) (Summary, error) {
	worker := <-s.idle
	defer func() { s.idle <- worker }()
	size := source.Reach(math.MaxInt64)
	out := &Emitter{options: source.Options, ctx: ctx, open: func() Chunk { return open(worker) }, size: size, last: -1}
	err := s.read(io.NewSectionReader(source, 0, size), out)
	if out.err == nil && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)) {
		err = &Refusal{Reason: "truncated: it ends inside a record. Send the whole file again", Unfinished: true}
	}
	if err = cmp.Or(out.err, err); err == nil {
		err = out.flush(size)
	}
	return Summary{Records: out.records}, Locate(err, source)
}

const (
	// chunkBytes is about how much a chunk holds.
	chunkBytes = 512 << 10
	// maxKeys bounds the memory for sources whose keys never repeat.
	maxKeys = 1 << 14
)

// Emitter puts records together, one at a time. Set its fields and properties, and call Emit, which clears them.
// It works out the box, applies the Options, and quarantines a record whose WKB or UTF-8 is invalid.
type Emitter struct {
	// ID may stay zero, for an id that ingest derives.
	ID Value
	// WKB is any WKB or EWKB. It comes empty, to be appended to.
	WKB []byte
	// SRID is 0 unless the source states one.
	SRID int
	// Problem quarantines the record, with whatever else of it has been set.
	Problem string

	options Options
	ctx     context.Context
	open    func() Chunk
	size    int64

	feature Feature
	keys    map[string]*seenKey
	// texts has the values of the current record.
	texts, swapped []byte

	chunk Chunk
	// held counts the chunk's bytes, accepted the records before it, and last is the offset of the latest.
	held                    int
	records, accepted, last int64
	err                     error
}

// seenKey says in which record, from 1, and at which index a key was last set.
type seenKey struct {
	Key
	record int64
	index  int
}

// Set gives the record a property, and copies its text.
func (e *Emitter) Set(name string, v Value) { e.set(name, v.Kind, append(e.texts, v.Text...)) }

// SetString is Set for a string.
func (e *Emitter) SetString(name string, text []byte) { e.Set(name, Value{text, String}) }

// SetNull is Set for a null.
func (e *Emitter) SetNull(name string) { e.set(name, Null, append(e.texts, "null"...)) }

// SetBool is Set for a boolean.
func (e *Emitter) SetBool(name string, v bool) { e.set(name, Other, strconv.AppendBool(e.texts, v)) }

// SetInt is Set for an integer.
func (e *Emitter) SetInt(name string, v int64) {
	e.set(name, Number, strconv.AppendInt(e.texts, v, 10))
}

// SetFloat is Set for a float.
func (e *Emitter) SetFloat(name string, v float64) {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		e.set(name, LooseNumber, strconv.AppendFloat(e.texts, v, 'g', -1, 64))
		return
	}
	e.set(name, Number, AppendFloat(e.texts, v))
}

// set takes e.texts with the value's text appended.
func (e *Emitter) set(name string, kind Kind, texts []byte) {
	f := &e.feature
	if e.keys == nil || len(e.keys) > maxKeys && len(f.Properties) == 0 {
		e.keys = map[string]*seenKey{}
	}
	key := e.keys[name]
	if key == nil {
		key = &seenKey{Name: []byte(name)}
		e.keys[string(key.Name)] = key
	}
	if key.record != e.records+1 {
		key.record, key.index, f.Properties = e.records+1, len(f.Properties), append(f.Properties, Property{Key: &key.Key})
	}
	f.Properties[key.index].Value, e.texts = Value{texts[len(e.texts):], kind}, texts
}

// Emit hands the record over, with its place as in Feature.Offset and Feature.Size. Offsets must rise.
func (e *Emitter) Emit(offset, size int64) error {
	if e.err == nil && offset <= e.last {
		e.err = fmt.Errorf("the format gave the position %d after %d; please report this as a bug", offset, e.last)
	}
	if e.err != nil {
		return e.err
	}
	f := &e.feature
	f.Offset, f.Size, f.SRID, f.ID = offset, size, cmp.Or(e.SRID, e.options.SRID), Value{}
	if e.ID.CanIdentify() {
		f.ID = e.ID
	}
	if f.Problem = cmp.Or(e.Problem, e.setGeometry(), e.checkTexts()); f.Problem != "" {
		f.WKB = e.WKB
	}
	if e.chunk == nil {
		e.chunk = e.open()
	}
	e.chunk.Add(f)
	const perRecord = 64
	e.held += perRecord + len(f.WKB) + len(f.ID.Text) + len(e.texts) + int(size)
	e.records, e.last = e.records+1, offset
	e.ID, e.WKB, e.SRID, e.Problem, e.texts, f.Properties = Value{}, e.WKB[:0], 0, "", e.texts[:0], f.Properties[:0]
	if e.held >= chunkBytes {
		e.err = e.flush(min(offset+size, e.size))
	}
	return e.err
}

func (e *Emitter) setGeometry() (problem string) {
	f := &e.feature
	if len(e.WKB) == 0 {
		return "it has no geometry"
	}
	wkb, err := geometry.ISO(e.WKB)
	if err == nil && e.options.SwapAxes {
		e.swapped, err = geometry.AppendSwapped(e.swapped[:0], wkb)
		wkb = e.swapped
	}
	var extent geometry.Extent
	if err == nil {
		err = extent.Measure(wkb)
	}
	switch {
	case err != nil:
		return err.Error()
	case extent.HasNaN || !extent.IsEmpty() && math.IsInf(max(-extent.MinX, -extent.MinY, extent.MaxX, extent.MaxY), 0):
		return "a coordinate is not a finite number"
	}
	f.WKB, f.Box = wkb, extent.Box
	return ""
}

func (e *Emitter) checkTexts() (problem string) {
	valid := utf8.Valid(e.ID.Text)
	for _, p := range e.feature.Properties {
		valid = valid && utf8.Valid(p.Key.Name) && utf8.Valid(p.Text)
	}
	if !valid {
		return "its text is not valid UTF-8"
	}
	return ""
}

func (e *Emitter) flush(done int64) error {
	chunk, before := e.chunk, e.accepted
	if e.chunk, e.held, e.accepted = nil, 0, e.records; chunk == nil {
		return nil
	}
	if err := cmp.Or(e.ctx.Err(), chunk.Accept(before, done)); err != nil {
		return err
	}
	return chunk.Deliver()
}
