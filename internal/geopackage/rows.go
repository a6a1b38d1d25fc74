package geopackage

import (
	"bytes"
	"fmt"
	"strconv"

	"golang.org/x/text/transform"
	sqlite "modernc.org/sqlite/lib"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/geojson"
)

// rowReader is what one worker needs to turn rows into records.
type rowReader struct {
	*scan
	keys []*feature.Key
	// cells has the current row's value in each column. defaults has those that have been asked for, and else class 0.
	cells, defaults []cell
	// decoder is nil for UTF-8, and else recoded has the row's texts.
	decoder transform.Transformer
	recoded []byte
	json    geojson.Checker
}

func (s *scan) readerOf(out *feature.Emitter) *rowReader {
	if s.readers[out.Worker] == nil {
		s.readers[out.Worker] = &rowReader{scan: s, keys: out.Keys(s.names), decoder: s.file.newDecoder(),
			cells: make([]cell, len(s.columns)), defaults: make([]cell, len(s.columns))}
	}
	return s.readers[out.Worker]
}

// read emits the rows in a worker's buffer, the first of which has a number.
func (s *scan) read(out *feature.Emitter, number int64) error {
	const perRow = 64
	r, before, decoded := s.readerOf(out), s.decoded.Load(), int64(0)
	for rest := out.Buffer; len(rest) > 0; number++ {
		var key int64
		var record []byte
		key, record, rest = cutRow(rest)
		if err := r.setCells(key, record); err != nil {
			return err
		}
		if geometry := &r.cells[s.geometryAt]; geometry.class == sqlite.SQLITE_BLOB || geometry.class == sqlite.SQLITE_TEXT {
			setGeometry(out, geometry.bytes)
		}
		for i, c := range s.properties {
			if decoded += r.add(out, r.keys[i], &r.cells[c], &s.columns[c]); i == s.id {
				out.IdentifyByLast()
			}
		}
		decoded += perRow + int64(len(out.WKB)+len(out.Text))
		out.SRID = s.srid
		if err := s.CheckExpansion(before+decoded, s.file.Size()); err != nil {
			return err
		}
		if err := out.Emit(number, 0); err != nil {
			return err
		}
	}
	// They would keep a large row in memory.
	clear(r.cells)
	r.recoded = nil
	s.decoded.Add(decoded)
	return nil
}

func (r *rowReader) setCells(key int64, record []byte) error {
	count, ok := r.split(record)
	if !ok {
		return damaged("the row of %q with the key %d is malformed", r.name, key)
	}
	// A record lacks the columns that were added after it.
	for c := count; c < len(r.cells); c++ {
		if r.defaults[c].class == 0 {
			if err := r.askDefault(c, key); err != nil {
				return err
			}
		}
		r.cells[c] = r.defaults[c]
	}
	if r.keyAt >= 0 {
		r.cells[r.keyAt].class, r.cells[r.keyAt].integer = sqlite.SQLITE_INTEGER, key
	}
	return nil
}

// askDefault has SQLite read a column of a row that lacks it.
func (r *rowReader) askDefault(c int, key int64) error {
	r.dbLock.Lock()
	defer r.dbLock.Unlock()
	query := fmt.Sprintf("SELECT %s FROM %s NOT INDEXED WHERE %s = %d", quoted(r.columns[c].name), quoted(r.name), r.rowID, key)
	err := r.db.each(query, func(row statement) {
		v := row.column(0)
		r.defaults[c] = cell{v.class(), v.integer(), v.float(), nil}
		if r.defaults[c].class == sqlite.SQLITE_BLOB {
			r.defaults[c].bytes = bytes.Clone(v.blob())
		} else {
			r.defaults[c].bytes = bytes.Clone(v.text())
		}
	})
	if err == nil && r.defaults[c].class == 0 {
		return outOfOrder(r.name)
	}
	return err
}

// add gives the record a column's value, and returns its size, unless that is in out.Text.
func (r *rowReader) add(out *feature.Emitter, key *feature.Key, v *cell, c *column) int64 {
	if c.isReal && v.class == sqlite.SQLITE_INTEGER {
		v.class, v.float = sqlite.SQLITE_FLOAT, float64(v.integer)
	}
	switch v.class {
	case sqlite.SQLITE_INTEGER:
		if c.declared == booleanType && v.integer>>1 == 0 {
			out.AddSpelled(key, feature.Other, strconv.AppendBool(out.Text, v.integer == 1))
		} else {
			out.AddSpelled(key, feature.Number, strconv.AppendInt(out.Text, v.integer, 10))
		}
	case sqlite.SQLITE_FLOAT:
		bits := 64
		if c.declared == float32Type && float64(float32(v.float)) == v.float {
			bits = 32
		}
		text, kind := feature.AppendReal(out.Text, v.float, bits)
		out.AddSpelled(key, kind, text)
	case sqlite.SQLITE_TEXT:
		if c.declared != jsonType {
			out.Add(key, feature.String, v.bytes)
			return int64(len(v.bytes))
		}
		text, kind := r.json.AppendEmbedded(out.Text, v.bytes)
		out.AddSpelled(key, kind, text)
	case sqlite.SQLITE_BLOB:
		out.AddSpelled(key, feature.String, feature.AppendHex(out.Text, v.bytes))
	default:
		out.AddNull(key)
	}
	return 0
}

// envelopeBytes is by the code in a geometry's flags.
var envelopeBytes = [...]int{0, 32, 48, 48, 64}

// setGeometry passes over the header before the WKB. That only repeats the box and the column's CRS.
func setGeometry(out *feature.Emitter, blob []byte) {
	const headerBytes, extended = 8, 1 << 5
	if len(blob) >= headerBytes && string(blob[:3]) == "GP\x00" && blob[3]&extended == 0 {
		if code := int(blob[3] >> 1 & 7); code < len(envelopeBytes) && len(blob) > headerBytes+envelopeBytes[code] {
			out.WKB = append(out.WKB, blob[headerBytes+envelopeBytes[code]:]...)
			return
		}
	}
	out.WKB, out.Problem = append(out.WKB, blob...), "its geometry does not begin with a standard GeoPackage header"
}
