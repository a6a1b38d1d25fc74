package csv

import (
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/notation"
)

// classes is a set of what cells look like. A column's type is the set of those that it does not take as text.
type classes uint8

const (
	numberCell classes = 1 << iota
	booleanCell
	// A missingCell, such as NA, is null among numbers or booleans. Otherwise it may well be Namibia.
	missingCell
	// A codeCell, such as 007, would not survive as a number. It shows that the numbers in its column are codes too.
	codeCell
	wordCell
	// These two are only in stated types. A digitCell is 0 or 1 for a boolean.
	digitCell
	jsonCell
	// settled marks a type that the cells have no say in.
	settled

	numbers  = numberCell | missingCell
	booleans = booleanCell | missingCell
)

// classify takes a cell without its surrounding spaces.
func classify(cell []byte, decimalComma bool) classes {
	if len(cell) > 0 && inNumber[cell[0]] {
		if isNumber(cell, decimalComma) || isGrouped(cell, decimalComma) {
			return numberCell
		} else if _, size := feature.CutFloat(cell); size == len(cell) {
			return codeCell
		}
	}
	switch string(cell) {
	case "true", "false", "True", "False", "TRUE", "FALSE":
		return booleanCell
	}
	if notation.IsMissing(cell) {
		return missingCell
	}
	return wordCell
}

// census counts the cells of a column.
type census struct {
	seen                     classes
	numbers, booleans, words int64
}

func (c *census) note(class classes) {
	switch c.seen |= class; class {
	case numberCell:
		c.numbers++
	case booleanCell:
		c.booleans++
	case wordCell:
		c.words++
	default:
	}
}

func (c census) plus(d census) census {
	return census{c.seen | d.seen, c.numbers + d.numbers, c.booleans + d.booleans, c.words + d.words}
}

// typeOf goes by most cells, so that a word in one row does not change all the others.
func (c census) typeOf() classes {
	switch {
	case c.seen == 0:
		return numbers | booleans
	case c.seen&codeCell != 0:
		return 0
	case c.numbers > c.booleans+c.words:
		return numbers
	case c.booleans > c.numbers+c.words:
		return booleans
	}
	return 0
}
