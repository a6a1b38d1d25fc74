package csv

import (
	"bytes"

	"github.com/geoberg/geoberg/internal/notation"
)

// markOf returns the point or comma in a cell that is a number with one, or 0. Certain says that it cannot set off thousands.
func markOf(cell []byte) (mark byte, certain bool) {
	cell = bytes.TrimPrefix(cell, []byte("-"))
	at := digitsEnd(cell, 0)
	if at == len(cell) || cell[at] != '.' && cell[at] != ',' || !isNumber(cell, cell[at] == ',') {
		return 0, false
	}
	return cell[at], !mayBeGrouped(cell, at)
}

// stateDecimalMark overrules the guess, unless the mark is "".
func (l *layout) stateDecimalMark(mark string) {
	switch mark {
	case notation.Comma:
		l.decimalComma, l.doubtful, l.thousands = true, nil, '.'
	case notation.Point:
		l.decimalComma, l.doubtful, l.thousands = false, nil, ','
	}
}

// ungrouped returns a whole number such as 1.234 without its separators, if the user has said that they are such. Any other cell stays.
func (l *layout) ungrouped(cell []byte) []byte {
	if l.thousands == 0 {
		return cell
	}
	rest := bytes.TrimPrefix(cell, []byte("-"))
	first := digitsEnd(rest, 0)
	if first == 0 || first > 3 || first == len(rest) || rest[0] == '0' {
		return cell
	}
	for rest = rest[first:]; len(rest) > 0; rest = rest[4:] {
		if rest[0] != l.thousands || digitsEnd(rest, 1) != 4 {
			return cell
		}
	}
	return bytes.ReplaceAll(cell, []byte{l.thousands}, nil)
}

// settleDecimalMark goes by the coordinates, or between semicolons by the numbers that can be read only one way.
func (l *layout) settleDecimalMark(rows []sampleRow) {
	var commas, points bool
	for _, row := range rows {
		for i := range l.names[:min(len(l.names), len(row.cells))] {
			isCoordinate := l.isPair() && (i == l.x || i == l.y)
			switch mark, certain := markOf(row.cell(i)); {
			case mark == ',' && isCoordinate && (certain || l.degrees || l.delimiter == ';'):
				l.decimalComma, l.doubtful = true, nil
				return
			case mark == ',':
				commas = commas || certain
			case mark == '.' && (certain || isCoordinate):
				points = true
			case mark == '.':
				l.doubtful = append(l.doubtful, i)
			}
		}
	}
	if l.delimiter != ';' || points {
		l.doubtful = nil
	} else {
		l.decimalComma = commas
	}
}
