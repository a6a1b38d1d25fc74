package csv

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/lazy"
)

// maxWhole is the most digits of a whole number. Longer ones are codes, which no integer type holds.
const maxWhole = 19

// isNumber is true of what JSON takes for one, but for codes such as 12E3. With a decimal comma, 1.234 may be either.
func isNumber(cell []byte, decimalComma bool) bool {
	if len(cell) > 0 && cell[0] == '-' {
		cell = cell[1:]
	}
	whole := digitsEnd(cell, 0)
	if whole == 0 || whole > 1 && cell[0] == '0' {
		return false
	} else if whole == len(cell) {
		return whole <= maxWhole
	}
	end := whole
	if cell[whole] == '.' || cell[whole] == ',' && decimalComma {
		if end = digitsEnd(cell, whole+1); end == whole+1 || decimalComma && cell[whole] == '.' && mayBeGrouped(cell, whole) {
			return false
		}
	}
	if end+1 >= len(cell) || cell[end]|0x20 != 'e' {
		return end == len(cell)
	}
	first := end + 1
	if cell[first] == '+' || cell[first] == '-' {
		first++
	} else if end == whole {
		return false
	}
	return first < len(cell) && digitsEnd(cell, first) == len(cell)
}

// isGrouped is true of a number whose thousands are set off beyond doubt. 100,200 and 100 200 may be lists or codes.
func isGrouped(cell []byte, decimalComma bool) bool {
	if cell = bytes.TrimPrefix(cell, []byte("-")); len(cell) < len("1'000") || cell[0]-'1' > 8 || digitsEnd(cell, 0) > 3 {
		return false
	} else if decimalComma {
		return groupedWithComma().Match(cell)
	}
	return groupedWithPoint().Match(cell)
}

var (
	groupedWithPoint = lazy.Regexp(`^\d{1,3}(([, ]\d{3})+\.\d+|(['’\x{a0}\x{202f}]\d{3})+(\.\d+)?)$`)
	groupedWithComma = lazy.Regexp(`^\d{1,3}(([. ]\d{3})+,\d+|(['’\x{a0}\x{202f}]\d{3})+(,\d+)?)$`)
)

// appendPlain appends a number with a decimal point and no separators. Of its points and commas, the last is the decimal one.
func appendPlain(dst, number []byte) []byte {
	mark := bytes.LastIndexAny(number, ".,")
	for i, c := range number {
		if i == mark {
			dst = append(dst, '.')
		} else if inNumber[c] && c != '.' {
			dst = append(dst, c)
		}
	}
	return dst
}

var inNumber = func() (table [256]bool) {
	for _, c := range "0123456789+-.eE" {
		table[c] = true
	}
	return table
}()

func digitsEnd(text []byte, i int) int {
	for i < len(text) && text[i]-'0' <= 9 {
		i++
	}
	return i
}

// mayBeGrouped is true of an unsigned number whose one mark, at an index, could be a separator of thousands.
func mayBeGrouped(number []byte, mark int) bool {
	return mark >= 1 && mark <= 3 && len(number) == mark+4 && number[0] != '0'
}

// addValue gives the record a cell as its class, or as text if its column is.
func (r *recordReader) addValue(out *feature.Emitter, key *feature.Key, cell []byte, class classes) {
	switch class {
	case numberCell:
		if cell = r.ungrouped(trim(cell)); slices.ContainsFunc(cell, func(c byte) bool { return !inNumber[c] }) {
			out.AddSpelled(key, feature.Number, appendPlain(out.Text, cell))
		} else {
			out.Add(key, feature.Number, cell)
		}
	case booleanCell, digitCell:
		out.AddSpelled(key, feature.Other, strconv.AppendBool(out.Text, trim(cell)[0]|0x20 == 't' || cell[0] == '1'))
	case jsonCell:
		text, kind := r.json.AppendEmbedded(out.Text, cell)
		out.AddSpelled(key, kind, text)
	case missingCell:
		out.AddNull(key)
	default:
		out.Add(key, feature.String, withoutFormula(cell))
	}
}

// withoutFormula undoes ="007", which is how exports keep Excel from dropping the zeros.
func withoutFormula(cell []byte) []byte {
	if len(cell) > 3 && cell[0] == '=' && cell[1] == '"' && bytes.IndexByte(cell[2:], '"') == len(cell)-3 {
		return cell[2 : len(cell)-1]
	}
	return cell
}

var (
	errNoNumber  = errors.New("is not a decimal number")
	errAmbiguous = errors.New("may or may not have a separator of thousands; pass --decimal-mark point or comma")
)

// coordinate reads a trimmed cell that is not empty. Degrees have no thousands, so one mark in them is the decimal one.
func coordinate(cell []byte, decimalComma, degrees bool) (float64, error) {
	unsigned := cell
	if cell[0] == '-' {
		unsigned = cell[1:]
	}
	mark := digitsEnd(unsigned, 0)
	doubtful := !degrees && mayBeGrouped(unsigned, mark) && digitsEnd(unsigned, mark+1) == len(unsigned)
	if doubtful && (unsigned[mark] == '.' && decimalComma || unsigned[mark] == ',' && !decimalComma) {
		return 0, errAmbiguous
	}
	var buffer [40]byte
	if mark < len(unsigned) && unsigned[mark] == ',' {
		cell = append(buffer[:0], cell...)
		cell[len(cell)-len(unsigned)+mark] = '.'
	}
	if value, size := feature.CutFloat(cell); size == len(cell) {
		return value, nil
	}
	return styledCoordinate(string(cell[:len(cell)-len(unsigned)]) + string(unsigned))
}

// styled matches a number as a spreadsheet shows it: with groups of thousands, a typographic minus or a degree sign.
var styled = lazy.Regexp(`^([-+−]?)(\d+|\d{1,3}(?:(,)\d{3})+|\d{1,3}(?:(\.)\d{3})+|\d{1,3}(?:['’ \x{a0}\x{202f}]\d{3})+)(?:([.,])(\d+))?°?$`)

func styledCoordinate(cell string) (float64, error) {
	const sign, whole, commaGroups, pointGroups, mark, fraction = 1, 2, 3, 4, 5, 6
	parts := styled().FindStringSubmatch(cell)
	if parts == nil || parts[mark] != "" && parts[mark] == parts[commaGroups]+parts[pointGroups] {
		return 0, errNoNumber
	}
	digits := slices.DeleteFunc([]byte(parts[whole]), func(c byte) bool { return c-'0' > 9 })
	value, size := feature.CutFloat([]byte(strings.ReplaceAll(parts[sign], "−", "-") + string(digits) + "." + parts[fraction]))
	if size == 0 {
		return 0, errNoNumber
	}
	return value, nil
}
