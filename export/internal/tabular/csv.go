package tabular

import (
	"bytes"
	"context"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// csvGeometry is the name by which GDAL and QGIS know the geometry's column.
const csvGeometry = "WKT"

// csvLines is CSV as RFC 4180 has it. Text is always in quotes, so that the empty text differs from null.
type csvLines struct {
	text    []byte
	escaped int64
}

func writeCSV(ctx context.Context, s *Sheet) error {
	out, err := s.create(".csv")
	if err != nil {
		return err
	}
	// Without the byte order mark, Excel takes UTF-8 for the local code page.
	header, quoted := &csvLines{text: []byte("\ufeff")}, make([]bool, len(s.columns))
	for i, c := range s.columns {
		header.text, quoted[i] = append(header.appendText(header.text, []byte(c.name)), ','), c.typ.Equals(textType)
	}
	header.text = append(header.text, csvGeometry+"\r\n"...)
	emit := func(lines *csvLines) error {
		s.result.FormulasEscaped += lines.escaped
		_, err := out.Write(lines.text)
		return err
	}
	if err := emit(header); err != nil {
		return err
	}
	buffers := make([][]byte, parallel.Workers())
	err = s.eachGroup(ctx, func(worker int, features *group) (func() error, error) {
		lines := csvLines{text: buffers[worker][:0]} // Neighbours in a slice would share a line of the cache.
		err := features.each(func(r *record) error { return lines.add(r, quoted) })
		buffers[worker] = lines.text
		return func() error { return emit(&lines) }, err
	})
	if err != nil || s.parts == nil {
		return err
	}
	return writeCSVSides(s)
}

func (l *csvLines) add(r *record, quoted []bool) error {
	line := l.text
	for i, text := range r.values {
		switch {
		case text == nil:
		case quoted[i]:
			line = l.appendText(line, text)
		default:
			line = append(line, text...)
		}
		line = append(line, ',')
	}
	if r.wkb != nil {
		text, err := geometry.AppendWKT(append(line, '"'), r.wkb, feature.AppendFloat)
		if err != nil {
			return err
		}
		line = append(text, '"')
	} else if len(r.values) == 0 {
		line = append(line, `""`...) // Readers pass over an empty line.
	}
	l.text = append(line, "\r\n"...)
	return nil
}

func (l *csvLines) appendText(line, text []byte) []byte {
	if line = append(line, '"'); isFormula(text) {
		line, l.escaped = append(line, '\''), l.escaped+1
	}
	for {
		quote := bytes.IndexByte(text, '"')
		if quote < 0 {
			return append(append(line, text...), '"')
		}
		line, text = append(append(line, text[:quote+1]...), '"'), text[quote+1:]
	}
}

// isFormula reports whether a spreadsheet might work a text out, and not show it. A negative number is harmless.
func isFormula(text []byte) bool {
	if len(text) == 0 || text[0]-'0' <= 9 || text[0] > '@' && text[0] < utf8.RuneSelf {
		return false
	}
	first, _ := utf8.DecodeRune(bytes.TrimLeftFunc(text, func(c rune) bool { return unicode.IsSpace(c) || unicode.IsControl(c) }))
	if text[0] == '-' {
		_, isNumber := tabledef.ParseFloat(text, 64)
		return !isNumber
	}
	return strings.ContainsRune("=+-@＝＋－＠", first)
}

// writeCSVSides writes what CSV has no place for, as GDAL and QGIS read it: the columns' types and the CRS.
func writeCSVSides(s *Sheet) error {
	var types strings.Builder
	for _, c := range s.columns {
		types.WriteString(typeNamesOf(c.typ).csv + ",")
	}
	system, err := crs.WKT(s.srid)
	if err != nil {
		if crs.IsCustom(s.srid) {
			return err
		}
		system = crs.EPSG(s.srid) // GDAL reads a code there too.
	}
	for _, side := range [][2]string{{".csvt", types.String() + "WKT"}, {".prj", system}} {
		out, err := s.create(side[0])
		if err == nil {
			_, err = io.WriteString(out, side[1]+"\n")
		}
		if err != nil {
			return err
		}
	}
	return nil
}
