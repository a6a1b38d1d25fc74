package feature

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/geoberg/geoberg/internal/geometry"
)

const (
	// chunkBytes is about the most that a chunk holds.
	chunkBytes = 2 << 20
	// keptBytes is the largest buffer that a worker keeps from one piece to the next.
	keptBytes = 4 << 20
	// maxKeys bounds the memory for sources whose keys never repeat.
	maxKeys = 1 << 14
)

// Emitter puts records together, one at a time. Set its fields and properties, and call Emit, which clears them.
// It works out the box, applies the Options, closes open rings, gives curves without arcs their plain kinds,
// and quarantines a record whose WKB or UTF-8 is invalid.
type Emitter struct {
	// ID may stay zero, for an id that ingest derives.
	ID Value
	// WKB is any WKB or EWKB. It comes empty, to be appended to.
	WKB []byte
	// SRID is 0 unless the source states one.
	SRID int
	// Problem quarantines the record, with whatever else of it has been set.
	Problem string
	// Garbled is as in Feature.
	Garbled bool
	// Text comes empty, for the values that must be spelled out. See AddSpelled.
	Text []byte

	// Worker numbers the emitter, and Buffer is for the format to hold a piece in. Emit leaves both.
	Worker int
	Buffer []byte

	feature                Feature
	keys                   map[string]*seenKey
	emitted                int64
	plain, normal, swapped []byte

	pieces *Pieces
	turn   <-chan struct{}
	chunk  Chunk
	// held and records count the chunk's, and last is the offset of the latest record.
	held          int
	records, last int64
	err           error
}

// seenKey says in which record, from 1, and at which index a key was last set.
type seenKey struct {
	Key
	record int64
	index  int
}

func (e *Emitter) start(p *Pieces) {
	e.pieces, e.turn, e.chunk, e.held, e.records, e.last, e.err = p, p.turn, nil, 0, 0, -1, nil
	e.clear()
}

func (e *Emitter) clear() {
	e.ID, e.WKB, e.SRID, e.Problem, e.Garbled, e.Text = Value{}, e.WKB[:0], 0, "", false, e.Text[:0]
	e.feature.Properties = e.feature.Properties[:0]
	e.emitted++
}

func (e *Emitter) release() {
	if cap(e.WKB)+cap(e.Text)+cap(e.Buffer) > keptBytes {
		*e = Emitter{Worker: e.Worker}
	}
}

func (e *Emitter) key(name string) *seenKey {
	if e.keys == nil || len(e.keys) > maxKeys && len(e.feature.Properties) == 0 {
		e.keys = map[string]*seenKey{}
	}
	key := e.keys[name]
	if key == nil {
		key = &seenKey{Name: []byte(strings.ToValidUTF8(name, "\ufffd"))}
		e.keys[strings.Clone(name)] = key
	}
	return key
}

// Keys returns this worker's keys for the columns of a table, whose names must differ. See UniqueNames.
func (e *Emitter) Keys(names []string) []*Key {
	keys := make([]*Key, len(names))
	for i, name := range names {
		keys[i] = &e.key(name).Key
	}
	return keys
}

// Add gives the record a property that it does not have yet. The text must last until Emit.
func (e *Emitter) Add(key *Key, kind Kind, text []byte) {
	f := &e.feature
	f.Properties = append(f.Properties, Property{})
	p := &f.Properties[len(f.Properties)-1]
	p.Key, p.Kind, p.Text = key, kind, text
	e.held += len(text) + len(key.Name)
}

// AddSpelled is Add for a value whose text has been appended to e.Text, which gave extended.
func (e *Emitter) AddSpelled(key *Key, kind Kind, extended []byte) {
	e.Add(key, kind, extended[len(e.Text):])
	e.Text = extended
}

var nullText = []byte("null")

// AddNull is Add for a null.
func (e *Emitter) AddNull(key *Key) { e.Add(key, Null, nullText) }

// IDColumn names the column of a table that gives its records their ids. It stays a property too.
const IDColumn = "id"

// IdentifyByLast makes the property that has just been added the record's id.
func (e *Emitter) IdentifyByLast() { e.ID = e.feature.Properties[len(e.feature.Properties)-1].Value }

// Set gives the record a property, in place of any with that name, and copies its text.
func (e *Emitter) Set(name string, v Value) { e.set(name, v.Kind, append(e.Text, v.Text...)) }

// SetString is Set for a string.
func (e *Emitter) SetString(name string, text []byte) { e.Set(name, Value{text, String}) }

// SetNull is Set for a null.
func (e *Emitter) SetNull(name string) { e.Set(name, Value{nullText, Null}) }

// SetBool is Set for a boolean.
func (e *Emitter) SetBool(name string, v bool) { e.set(name, Other, strconv.AppendBool(e.Text, v)) }

// SetInt is Set for an integer.
func (e *Emitter) SetInt(name string, v int64) { e.set(name, Number, strconv.AppendInt(e.Text, v, 10)) }

// SetFloat is Set for a float.
func (e *Emitter) SetFloat(name string, v float64) {
	text, kind := AppendReal(e.Text, v, 64)
	e.set(name, kind, text)
}

func (e *Emitter) set(name string, kind Kind, extended []byte) {
	key := e.key(name)
	if key.record == e.emitted {
		e.feature.Properties[key.index].Value, e.Text = Value{extended[len(e.Text):], kind}, extended
		return
	}
	key.record, key.index = e.emitted, len(e.feature.Properties)
	e.AddSpelled(&key.Key, kind, extended)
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
	if f.Problem, f.Garbled = e.Problem, e.Garbled; f.Problem == "" {
		f.Problem = cmp.Or(e.setGeometry(), e.checkTexts())
	}
	if f.Problem != "" {
		f.WKB = e.WKB
	}
	f.Offset, f.Size, f.SRID, f.ID = offset, size, cmp.Or(e.SRID, e.pieces.options.SRID), Value{}
	if e.ID.CanIdentify() {
		f.ID = e.ID
	}
	if e.chunk == nil {
		e.chunk = e.pieces.open(e.Worker)
	}
	e.chunk.Add(f)
	const perRecord = 96
	e.held, e.records, e.last = e.held+perRecord+len(f.WKB)+len(f.ID.Text), e.records+1, offset
	if e.clear(); e.held >= chunkBytes {
		if e.err = e.awaitTurn(); e.err == nil {
			e.err = e.flush(max(offset+size, e.pieces.done), func() {})
		}
	}
	return e.err
}

func (e *Emitter) setGeometry() (problem string) {
	f := &e.feature
	if len(e.WKB) == 0 {
		return "it has no geometry"
	}
	normal, err := geometry.Normalize(&e.normal, e.WKB)
	if err != nil {
		if plain, curveErr := straighten(e.plain[:0], e.WKB); plain != nil {
			e.plain = plain
			normal, err = geometry.Normalize(&e.normal, plain)
		} else if curveErr != nil {
			err = curveErr
		}
	}
	if err == nil && e.pieces.options.SwapAxes {
		e.swapped, err = geometry.AppendSwapped(e.swapped[:0], normal.WKB)
		normal.WKB = e.swapped
	}
	var extent geometry.Extent
	if err == nil {
		err = extent.Measure(normal.WKB)
	}
	switch {
	case err != nil:
		return err.Error()
	case extent.HasNaN || !extent.IsEmpty() && math.IsInf(max(-extent.MinX, -extent.MinY, extent.MaxX, extent.MaxY), 0):
		return "a coordinate is not a finite number"
	}
	if f.WKB, f.Box, f.Repairs, e.SRID = normal.WKB, extent.Box, 0, cmp.Or(e.SRID, normal.SRID); normal.RingClosed {
		f.Repairs = RingClosed
	}
	return ""
}

// InvalidText is the problem of a record with bytes that are not UTF-8.
const InvalidText = "its text is not valid UTF-8"

func (e *Emitter) checkTexts() (problem string) {
	valid := utf8.Valid(e.ID.Text)
	for i := range e.feature.Properties {
		if p := &e.feature.Properties[i]; p.Kind == String || p.Kind == Other {
			valid = valid && utf8.Valid(p.Text)
		}
	}
	if !valid {
		return InvalidText
	}
	return ""
}

// awaitTurn waits until the pieces before this one have been accepted.
func (e *Emitter) awaitTurn() error {
	select {
	case <-e.turn:
	case <-e.pieces.ctx.Done():
	}
	return e.pieces.ctx.Err()
}

// flush needs the turn, and calls accepted once it no longer does.
func (e *Emitter) flush(done int64, accepted func()) error {
	p, chunk := e.pieces, e.chunk
	if chunk == nil {
		accepted()
		return nil
	}
	if err := chunk.Accept(p.records, done); err != nil {
		return err
	}
	p.records, p.done = p.records+e.records, done
	e.chunk, e.held, e.records = nil, 0, 0
	accepted()
	return chunk.Deliver()
}
