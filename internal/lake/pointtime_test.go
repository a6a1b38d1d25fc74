package lake

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestParseTime(t *testing.T) {
	now := time.Date(2027, 1, 9, 15, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"2027-01-08":                  "2027-01-08T23:59:59.999Z",
		"yesterday":                   "2027-01-08T23:59:59.999Z",
		"2027-01-08 02:30":            "2027-01-08T02:30:00Z",
		"2027-01-08 2:30 UTC":         "2027-01-08T02:30:00Z",
		"2027-01-08 02:30:05Z":        "2027-01-08T02:30:05.999Z",
		"2027-01-08T02:30:05.25+0100": "2027-01-08T01:30:05.25Z",
		"2027-01-08T02:30-05:00":      "2027-01-08T07:30:00Z",
		"2027/01/08 02:30:05.000":     "2027-01-08T02:30:05Z",
		"8 Jan 2027 2:30 pm CET":      "2027-01-08T13:30:00Z",
		"3h ago":                      "2027-01-09T12:00:00Z",
		"90s ago":                     "2027-01-09T14:58:30Z",
		"2 Days ago":                  "2027-01-07T15:00:00Z",
	} {
		when, ok := parseTime(text, now)
		require.True(t, ok, text)
		require.Equal(t, want, when.UTC().Format(time.RFC3339Nano), text)
	}
	for _, text := range []string{"", "2027-02-30", "08/01/2027", "2027-01-08 25:00", "3 months ago", "5ms ago", "1799375405000", "3h"} {
		_, ok := parseTime(text, now)
		require.False(t, ok, text)
	}
}
