package notation

import (
	"strings"
	"time"
)

// date has numbers that need not be valid. If they are unordered, day is the first and month the second.
type date struct {
	year, month, day int
	unordered        bool
}

func (d date) midnight(order string) (time.Time, error) {
	at, ok := validDate(d.year, d.month, d.day)
	if d.unordered && order != DayFirst {
		other, otherOK := validDate(d.year, d.day, d.month)
		switch {
		case order == MonthFirst:
			at, ok = other, otherOK
		case ok && otherOK:
			return at, doubtfulOrder
		case ok:
			return at, dayFirst
		case otherOK:
			return at, monthFirst
		}
	}
	if !ok {
		return at, ErrUnreadable
	}
	return at, nil
}

func validDate(year, month, day int) (time.Time, bool) {
	at := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return at, month >= 1 && month <= 12 && day >= 1 && (day <= 28 || day <= 31 && at.Day() == day)
}

// date consumes a date. Joined says that a clock follows with nothing between.
func (c *cursor) date() (d date, joined, ok bool) {
	if ahead := *c; ahead.name(weekdays) > 0 {
		ahead.skip(",")
		ahead.spaces()
		*c = ahead
	}
	ahead := *c
	if digits := ahead.digits(); len(digits) == 8 || len(digits) == 12 || len(digits) == 14 {
		c.take(8)
		return date{year: valueOf(digits[:4]), month: valueOf(digits[4:6]), day: valueOf(digits[6:8])}, len(digits) > 8, true
	}
	first := c.datePart()
	if first.kind == noPart || !c.betweenParts() {
		return d, false, false
	}
	second := c.datePart()
	if second.kind == noPart || !c.betweenParts() {
		return d, false, false
	}
	third := c.datePart()
	joined = c.skip("日", "일", ".") && isDigit(c.peek(0)) && c.peek(2) == ':'
	switch [...]partKind{first.kind, second.kind, third.kind} {
	case [...]partKind{yearPart, shortPart, shortPart}, [...]partKind{yearPart, namePart, shortPart}:
		return date{first.value, second.value, third.value, false}, joined, true
	case [...]partKind{namePart, shortPart, yearPart}:
		return date{third.value, first.value, second.value, false}, joined, true
	case [...]partKind{shortPart, namePart, yearPart}, [...]partKind{shortPart, shortPart, yearPart}:
		return date{third.value, second.value, first.value, second.kind == shortPart}, joined, true
	}
	return d, false, false
}

func (c *cursor) betweenParts() bool {
	marked := c.skip("-", "/", ".", ":", "_", ",", "年", "月", "년", "월")
	return c.spaces() || marked
}

type partKind uint8

const (
	noPart partKind = iota
	shortPart
	yearPart
	namePart
)

type datePart struct {
	kind  partKind
	value int
}

func (c *cursor) datePart() datePart {
	switch digits := c.digits(); len(digits) {
	case 0:
		if month := c.name(months); month > 0 {
			return datePart{namePart, month}
		}
	case 1, 2:
		return datePart{shortPart, valueOf(digits)}
	case 4:
		return datePart{yearPart, valueOf(digits)}
	}
	return datePart{}
}

var (
	weekdays = strings.Fields("monday tuesday wednesday thursday friday saturday sunday")
	months   = strings.Fields("january february march april may june july august september october november december")
)

// name consumes a word, and returns the number from 1 of the name that has it as its first three or more letters, or 0.
func (c *cursor) name(names []string) int {
	var buffer [len("september")]byte
	if word := c.word(buffer[:0]); len(word) >= 3 {
		for i, name := range names {
			if len(name) >= len(word) && name[:len(word)] == string(word) {
				return i + 1
			}
		}
	}
	return 0
}
