package job

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Size is a byte count written like 512MiB, as a flag, in YAML and in JSON.
type Size int64

// Set parses a size.
func (s *Size) Set(text string) error {
	n, err := humanize.ParseBytes(text)
	if err != nil || n > math.MaxInt64 {
		return fmt.Errorf("%q is not a size; write it like 512MiB or 2GB", text)
	}
	*s = Size(n)
	return nil
}

func (s Size) String() string { return humanize.IBytes(uint64(s)) }

// Type names the flag's value in help texts.
func (Size) Type() string { return "SIZE" }

// MarshalText writes the exact count, which String would round.
func (s Size) MarshalText() ([]byte, error) { return strconv.AppendInt(nil, int64(s), 10), nil }

// UnmarshalText parses a size.
func (s *Size) UnmarshalText(text []byte) error { return s.Set(string(text)) }

// Duration is a time span written like 90m, 12h, 5d or 2w. It is never negative.
type Duration time.Duration

var daysOrWeeks = regexp.MustCompile(`[0-9.]+[dw]`)

// Set parses a duration.
func (d *Duration) Set(text string) error {
	inHours := daysOrWeeks.ReplaceAllStringFunc(text, func(part string) string {
		n, err := strconv.ParseFloat(part[:len(part)-1], 64)
		if err != nil {
			return part
		}
		if strings.HasSuffix(part, "w") {
			n *= 7
		}
		return strconv.FormatFloat(n*24, 'f', -1, 64) + "h"
	})
	span, err := time.ParseDuration(inHours)
	if err != nil || span < 0 {
		return fmt.Errorf("%q is not a duration; write it like 90m, 12h or 5d", text)
	}
	*d = Duration(span)
	return nil
}

func (d Duration) String() string {
	const day = Duration(24 * time.Hour)
	if d > 0 && d%day == 0 {
		return fmt.Sprintf("%dd", d/day)
	}
	return time.Duration(d).String()
}

// Type names the flag's value in help texts.
func (Duration) Type() string { return "DURATION" }

// MarshalText writes the duration as Set reads it.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText parses a duration.
func (d *Duration) UnmarshalText(text []byte) error { return d.Set(string(text)) }
