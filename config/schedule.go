package config

import (
	"errors"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // a named zone must work on hosts without a zone database

	"github.com/robfig/cron/v3"

	"github.com/geoberg/geoberg/internal/job"
)

// Schedule is "@every 5m" or a cron line, in UTC unless it starts with CRON_TZ=Zone.
type Schedule string

// Off is the schedule that never fires.
const Off Schedule = "off"

// parse returns the function that gives the first firing after a time, or the zero time.
func (s Schedule) parse() (func(time.Time) time.Time, error) {
	line, zone := strings.TrimSpace(string(s)), time.UTC
	if named, ok := strings.CutPrefix(strings.TrimPrefix(line, "CRON_"), "TZ="); ok {
		var err error
		named, line, _ = strings.Cut(named, " ")
		if zone, err = time.LoadLocation(named); err != nil {
			return nil, err
		}
	}
	if span, ok := strings.CutPrefix(line, "@every "); ok {
		var every job.Duration
		if err := every.Set(strings.TrimSpace(span)); err != nil {
			return nil, err
		}
		if time.Duration(every) < time.Second {
			return nil, errors.New("the shortest interval is 1s")
		}
		return func(after time.Time) time.Time { return after.Add(time.Duration(every)) }, nil
	}
	parsed, err := cron.ParseStandard("CRON_TZ=UTC " + sundayAsZero(line))
	if err != nil {
		return nil, err
	}
	// The line is matched against the wall clock, so that a time which daylight
	// saving skips or repeats still fires, and fires once.
	return func(after time.Time) time.Time {
		for wall := parsed.Next(sameClock(after.In(zone), time.UTC)); !wall.IsZero(); wall = parsed.Next(wall) {
			if next := sameClock(wall, zone); next.After(after) {
				return next
			}
		}
		return time.Time{}
	}, nil
}

// sundayAsZero rewrites the 7 that crontabs allow for Sunday and the library does not.
func sundayAsZero(line string) string {
	fields := strings.Fields(line)
	if len(fields) != 5 {
		return line
	}
	days := strings.Split(fields[4], ",")
	for i, day := range days {
		if from, toSunday := strings.CutSuffix(day, "-7"); toSunday {
			days[i] = from + "-6,0"
		} else if day == "7" {
			days[i] = "0"
		}
	}
	return strings.Join(append(fields[:4], strings.Join(days, ",")), " ")
}

func sameClock(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
}

// Next returns the first time after the given one at which the schedule fires, or the zero time.
func (s Schedule) Next(after time.Time) time.Time {
	next, err := s.parse()
	if err != nil {
		return time.Time{}
	}
	return next(after).UTC()
}

// Validate refuses a schedule that cannot be read or would never fire.
func (s Schedule) Validate() error {
	if s == "" || s == Off {
		return nil
	}
	next, err := s.parse()
	if err == nil && next(time.Now()).IsZero() {
		err = errors.New("it never fires")
	}
	if err != nil {
		return fmt.Errorf(`%q is not a schedule (%w); write it like "0 3 * * 0", "@every 5m" or off`, s, err)
	}
	return nil
}

func (s Schedule) fires() bool { return s != "" && s != Off }
