package geopackage

import (
	"context"
	"strconv"
	"strings"

	sqlite "modernc.org/sqlite/lib"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/geojson"
)

// rowReader is one worker's connection.
type rowReader struct {
	rows statement
	keys []*feature.Key
	json geojson.Checker
}

// The query gives the key, the geometry, and then the properties.
const keyColumn, geometryColumn, firstProperty = 0, 1, 2

func (s *scan) readerOf(ctx context.Context, out *feature.Emitter) (*rowReader, error) {
	if r := s.readers[out.Worker]; r != nil {
		return r, nil
	}
	db, err := openDatabase(ctx, s.address)
	if err != nil {
		return nil, err
	}
	selected := []string{s.rowID, quoted(s.geometry)}
	for _, name := range s.names {
		selected = append(selected, quoted(name))
	}
	rows, err := db.prepare("SELECT " + strings.Join(selected, ", ") + " FROM " + quoted(s.name) + " NOT INDEXED WHERE " + s.rowID + " >= ? ORDER BY 1")
	if err != nil {
		db.close()
		return nil, err
	}
	s.readers[out.Worker] = &rowReader{rows: rows, keys: out.Keys(s.names)}
	return s.readers[out.Worker], nil
}

func (s *scan) read(ctx context.Context, p piece, out *feature.Emitter) error {
	r, err := s.readerOf(ctx, out)
	if err == nil {
		err = r.rows.restart(p.from)
	}
	if err != nil {
		return err
	}
	const perRow = 64
	before, decoded := s.decoded.Load(), int64(0)
	for i := range p.count {
		if more, err := r.rows.step(); err != nil {
			return err
		} else if !more || !p.mayHave(i, r.rows.column(keyColumn).integer()) {
			return s.outOfOrder()
		}
		if geometry := r.rows.column(geometryColumn); geometry.class() != sqlite.SQLITE_NULL {
			setGeometry(out, geometry.blob())
		}
		for c := range s.columns {
			if decoded += r.add(out, c, s.columns[c].declared); c == s.id {
				out.IdentifyByLast()
			}
		}
		decoded += perRow + int64(len(out.WKB)+len(out.Text))
		out.SRID = s.srid
		if err := s.CheckExpansion(before+decoded, s.size); err != nil {
			return err
		}
		if err := out.Emit(p.first+i, 0); err != nil {
			return err
		}
	}
	s.decoded.Add(decoded)
	s.rows.Add(p.count)
	return nil
}

// add gives the record a column's value, and returns its size, unless that is in out.Text.
func (r *rowReader) add(out *feature.Emitter, c int, declared string) int64 {
	switch v, key := r.rows.column(firstProperty+c), r.keys[c]; v.class() {
	case sqlite.SQLITE_INTEGER:
		if n := v.integer(); declared == booleanType && n>>1 == 0 {
			out.AddSpelled(key, feature.Other, strconv.AppendBool(out.Text, n == 1))
		} else {
			out.AddSpelled(key, feature.Number, strconv.AppendInt(out.Text, n, 10))
		}
	case sqlite.SQLITE_FLOAT:
		number, bits := v.float(), 64
		if declared == float32Type && float64(float32(number)) == number {
			bits = 32
		}
		text, kind := feature.AppendReal(out.Text, number, bits)
		out.AddSpelled(key, kind, text)
	case sqlite.SQLITE_TEXT:
		text := v.text()
		if declared != jsonType {
			out.Add(key, feature.String, text)
			return int64(len(text))
		}
		text, kind := r.json.AppendEmbedded(out.Text, text)
		out.AddSpelled(key, kind, text)
	case sqlite.SQLITE_BLOB:
		out.AddSpelled(key, feature.String, feature.AppendHex(out.Text, v.blob()))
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
