package lake

import (
	"strconv"
	"strings"
	"time"

	"github.com/geoberg/geoberg/internal/lazy"
	"github.com/geoberg/geoberg/internal/notation"
)

const day = 24 * time.Hour

var (
	timeAgo  = lazy.Regexp(`^(\d{1,4}) ?(?:([a-z])|([a-z]{3,}?)s?) ago$`)
	agoUnits = map[string]time.Duration{
		"s": time.Second, "sec": time.Second, "second": time.Second, "m": time.Minute, "min": time.Minute, "minute": time.Minute,
		"h": time.Hour, "hour": time.Hour, "d": day, "day": day, "w": 7 * day, "week": 7 * day,
	}
)

// parseTime reads a time as people write it, in UTC unless it names an offset. A date stands for the end of its day,
// and a whole second for the end of that second, so that a time copied from a listing includes its snapshot.
func parseTime(text string, now time.Time) (when time.Time, ok bool) {
	words := strings.ToLower(strings.TrimSpace(text))
	if words == "yesterday" {
		return now.Truncate(day).Add(-time.Millisecond), true
	}
	if match := timeAgo().FindStringSubmatch(words); match != nil {
		count, _ := strconv.Atoi(match[1])
		unit, known := agoUnits[match[2]+match[3]]
		return now.Add(-time.Duration(count) * unit), known
	}
	m, ok := notation.Calendar(text)
	switch {
	case !m.HasClock:
		return m.At.Add(day - time.Millisecond), ok
	case m.WholeSeconds:
		return m.At.Add(time.Second - time.Millisecond), ok
	}
	return m.At, ok
}
