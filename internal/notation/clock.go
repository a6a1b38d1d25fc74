package notation

import (
	"bytes"
	"time"
)

// Clock reads a time of day that has no zone, as the time since midnight.
func Clock(text []byte) (time.Duration, bool) {
	c := cursor{Trim(text)}
	clock, _, ok := c.clock()
	return clock, ok && c.done() && bytes.IndexByte(text, ':') > 0
}

// clock consumes hours and minutes, with any seconds, fraction, and AM or PM.
func (c *cursor) clock() (_ time.Duration, wholeSeconds, ok bool) {
	hours, minutes, seconds, ok := c.clockParts()
	var fraction time.Duration
	if wholeSeconds = len(seconds) > 0; wholeSeconds && isDigit(c.peek(1)) && c.skip(".", ",") {
		wholeSeconds = false
		unit := time.Second
		for _, digit := range c.digits() {
			unit /= 10
			fraction += unit * time.Duration(digit-'0')
		}
	}
	hour, minute, second := valueOf(hours), valueOf(minutes), valueOf(seconds)
	ahead := *c
	ahead.spaces()
	if afternoon := ahead.skip("PM", "pm", "p.m."); afternoon || ahead.skip("AM", "am", "a.m.") {
		if *c, ok, hour = ahead, ok && hour >= 1 && hour <= 12, hour%12; afternoon {
			hour += 12
		}
	}
	return time.Duration((hour*60+minute)*60+second)*time.Second + fraction, wholeSeconds, ok && hour < 24 && minute < 60 && second < 60
}

func (c *cursor) clockParts() (hours, minutes, seconds []byte, ok bool) {
	hours = c.digits()
	if len(hours) == len("1504") || len(hours) == len("150405") {
		return hours[:2], hours[2:4], hours[4:], true
	}
	separator := ":"
	if c.peek(0) == '.' {
		separator = "."
	}
	if len(hours) == 0 || len(hours) > 2 || !c.skip(separator) {
		return nil, nil, nil, false
	}
	if minutes = c.digits(); !c.skip(separator) {
		// 10.50 may be half past ten.
		return hours, minutes, nil, len(minutes) == 2 && separator == ":"
	}
	seconds = c.digits()
	return hours, minutes, seconds, len(minutes) == 2 && len(seconds) == 2
}

// zoneMinutes has the abbreviations that have one meaning.
var zoneMinutes = map[string]int{
	"z": 0, "ut": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 60, "cet": 60, "cest": 120, "eet": 120, "eest": 180,
	"wat": 60, "cat": 120, "sast": 120, "eat": 180, "pkt": 300, "hkt": 480, "sgt": 480, "jst": 540, "kst": 540,
	"awst": 480, "acst": 570, "acdt": 630, "aest": 600, "aedt": 660, "nzst": 720, "nzdt": 780,
	"est": -300, "edt": -240, "mst": -420, "mdt": -360, "pdt": -420, "akst": -540, "akdt": -480, "hst": -600,
}

var doubtfulZone = &Doubt{"its zone's name is unknown, or stands for several zones", "write the zone as an offset, such as -06:00"}

// zone consumes the rest of a text: nothing, a name, an offset, or both as in GMT+2 or +02:00[Europe/Paris].
func (c *cursor) zone(afterClock bool) (offset time.Duration, zoned bool, err error) {
	if c.spaces(); c.done() {
		return 0, false, nil
	}
	var buffer [len("cest")]byte
	named := isLetter(c.peek(0))
	minutes, known := zoneMinutes[string(c.word(buffer[:0]))]
	if named && !known && afterClock && c.done() {
		return 0, false, doubtfulZone
	}
	ok := known
	if c.spaces(); !c.done() && named == known && minutes == 0 {
		minutes, ok = c.offset(afterClock)
		c.remark()
	}
	if !ok || !c.done() {
		return 0, false, ErrUnreadable
	}
	return time.Duration(minutes) * time.Minute, true, nil
}

// offset needs a colon after a date, since 2015-10-15-05 may name an hour.
func (c *cursor) offset(afterClock bool) (minutes int, ok bool) {
	sign, hours, rest := c.sign(), c.digits(), []byte("00")
	if colon := c.skip(":"); colon {
		rest = c.digits()
	} else if !afterClock {
		return 0, false
	} else if len(hours) == 4 {
		hours, rest = hours[:2], hours[2:]
	}
	ok = sign != 0 && len(hours) >= 1 && len(hours) <= 2 && len(rest) == 2 && valueOf(hours) <= 24 && valueOf(rest) < 60
	return sign * (valueOf(hours)*60 + valueOf(rest)), ok
}

// remark consumes the zone's name with which a text may end after its offset.
func (c *cursor) remark() {
	spaced := c.spaces()
	if c.peek(0) == '(' && bytes.HasSuffix(c.rest, []byte(")")) || c.peek(0) == '[' && bytes.HasSuffix(c.rest, []byte("]")) {
		c.take(len(c.rest))
	} else if spaced {
		c.word(nil)
	}
}
