package notation

import (
	"math/big"
	"strconv"
	"time"
)

// Moment is a date, or a date and a time.
type Moment struct {
	// At is in UTC, which is also the zone of a text that gives none.
	At time.Time
	// Day counts from 1970 to the date as it is written, whatever the zone.
	Day int64
	// HasClock says that the text has a time of day, and Timed that this is not midnight. A count since 1970 is not Timed,
	// since programs that write such counts have no other form for a date.
	HasClock, Timed bool
	Zoned           bool
	// WholeSeconds says that the time of day has seconds, and no fraction of one.
	WholeSeconds bool
}

const secondsPerDay = 24 * 60 * 60

// DayInUTC counts from 1970 to the moment's date in UTC, or to the date as written if it has no time.
func (m Moment) DayInUTC() int64 {
	if !m.HasClock {
		return m.Day
	}
	return m.At.Truncate(secondsPerDay*time.Second).Unix() / secondsPerDay
}

var (
	doubtfulOrder = &Doubt{"its day may come before or after its month", "pass --date-order dmy or --date-order mdy"}
	dayFirst      = &Doubt{"its day comes first, and in other such dates that cannot be told", "pass --date-order dmy"}
	monthFirst    = &Doubt{"its month comes first, and in other such dates that cannot be told", "pass --date-order mdy"}
	doubtfulUnit  = &Doubt{"it may count seconds or milliseconds since 1970", "pass --epoch-unit seconds or --epoch-unit milliseconds"}
	doubtfulZero  = &Doubt{"it may be the start of 1970, or stand for no date", "pass --epoch-unit milliseconds if it is the first"}
	doubtfulCount = &Doubt{"it may be a date and a time, or a count since 1970", "pass --date-order ymd or --epoch-unit milliseconds"}
	largeCount    = &Doubt{"as milliseconds since 1970 it lies beyond the year 9999", "pass --epoch-unit microseconds if it counts those"}
)

// Moment reads a date with its year first or its month by name, with any time and zone, or a count of milliseconds since 1970.
func (o Options) Moment(text []byte) (Moment, error) {
	text = Trim(text)
	const shortestISO = len("2006-01-02")
	if len(text) >= shortestISO && text[4] == '-' {
		return o.calendar(text)
	}
	var buffer [32]byte
	n, err := Options{}.Number(buffer[:0], text)
	if err != nil {
		return o.calendar(text)
	}
	whole, isWhole := n.Whole()
	if n.Digits == len("20060102150405") && !n.Exponent {
		whole, isWhole = n.Plain, true
	}
	// No count of a likely time reads as a date in these centuries, but for those of twelve digits.
	if isWhole && (whole[0] == '1' || whole[0] == '2') {
		switch m, err := o.calendar(whole); {
		case err != nil:
		case n.Digits != len("200601021504") || o.DateOrder == YearFirst:
			return m, nil
		case o.EpochUnit == "" && m.At.Year() >= 1900 && m.At.Year() < 2100:
			return Moment{}, doubtfulCount
		}
	}
	return o.sinceEpoch(n)
}

// Calendar reads what Moment does, but for a count since 1970. It is for a date that a command is given.
func Calendar(text string) (Moment, bool) {
	m, err := Options{}.calendar(Trim([]byte(text)))
	return m, err == nil
}

func (o Options) sinceEpoch(n Number) (Moment, error) {
	perSecond := int64(1e3)
	switch o.EpochUnit {
	case Seconds:
		perSecond = 1
	case Microseconds:
		perSecond = 1e6
	}
	count, nanos, ok := splitCount(n, 1e9/perSecond)
	at := time.Unix(count/perSecond, count%perSecond*(1e9/perSecond)+nanos).UTC()
	// Seconds stay below this until 2286, and milliseconds only within four months of 1970.
	const mostSeconds = 1e10
	switch inRange := at.Year() >= 1 && at.Year() <= 9999; {
	case !ok || !inRange && o.EpochUnit != "":
		return Moment{}, ErrUnreadable
	case !inRange:
		return Moment{}, largeCount
	case o.EpochUnit == "" && count == 0:
		return Moment{}, doubtfulZero
	case o.EpochUnit == "" && max(count, -count) < mostSeconds:
		return Moment{}, doubtfulUnit
	}
	m := Moment{At: at, HasClock: true, Zoned: true}
	m.Day = m.DayInUTC()
	return m, nil
}

// splitCount returns a number's whole units, and its fraction in nanoseconds.
func splitCount(n Number, nanosPerUnit int64) (count, nanos int64, ok bool) {
	const limit, longest = 1e18, 40
	if whole, ok := n.Whole(); ok {
		count, err := strconv.ParseInt(string(whole), 10, 64)
		return count, 0, err == nil && count > -limit && count < limit
	}
	// The float rules out the exponents that would take big.Rat long.
	if f, err := strconv.ParseFloat(string(n.Plain), 64); err != nil || len(n.Plain) > longest || max(f, -f) >= limit || max(f, -f) < 1 {
		return 0, 0, false
	}
	exact, _ := new(big.Rat).SetString(string(n.Plain))
	units, rest := new(big.Int).QuoRem(exact.Num(), exact.Denom(), new(big.Int))
	return units.Int64(), rest.Quo(rest.Mul(rest, big.NewInt(nanosPerUnit)), exact.Denom()).Int64(), true
}

func (o Options) calendar(text []byte) (m Moment, err error) {
	c := cursor{text}
	d, joined, ok := c.date()
	if !ok {
		return m, ErrUnreadable
	}
	var clock time.Duration
	if ahead := c; joined || ahead.beforeClock() {
		if clock, m.WholeSeconds, m.HasClock = ahead.clock(); m.HasClock {
			c = ahead
		}
	}
	offset, zoned, err := c.zone(m.HasClock)
	if err != nil {
		return Moment{}, err
	}
	midnight, err := d.midnight(o.DateOrder)
	m.At, m.Day, m.Timed, m.Zoned = midnight.Add(clock-offset), midnight.Unix()/secondsPerDay, clock != 0, zoned
	return m, err
}

func (c *cursor) beforeClock() bool {
	if c.skip("T", "t", "_") {
		return true
	}
	c.skip(",")
	return c.spaces()
}
