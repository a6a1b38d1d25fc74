package config

import (
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobspec"
	"github.com/geoberg/geoberg/internal/pathname"
)

func load(t *testing.T, text string) (*Config, string, error) {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "c.yaml"), []byte(text), 0o600))
	c, err := Load(filepath.Join(dir, "c.yaml"))
	return c, dir, err
}

func TestPathsStartAtTheFileAndDefaultsApply(t *testing.T) {
	c, dir, err := load(t, `
warehouse: ./warehouse
folders: [in, "s3://bucket/in"]
tables:
  - name: gis.*
    compact: &tuned {sort: hilbert, max_bytes: 2GiB}
  - name: gis.assets
    ingest: {drop: ./drops}
    compact: {<<: *tuned, schedule: "@every 2d"}
  - name: raw.log
    expire: {schedule: off}
`)
	require.NoError(t, err)
	require.Equal(t, filepath.Join(dir, "warehouse"), c.Warehouse)
	require.Equal(t, filepath.Join(dir, "warehouse", ".geoberg", "geoberg.sock"), c.Socket)
	require.Equal(t, defaultMemory(CgroupLimit()), c.Memory)
	require.Equal(t, pathname.Folders{filepath.Join(dir, "in"), "s3://bucket/in", filepath.Join(dir, "drops")}, c.AllowedFolders())

	assets := c.Table("gis.assets")
	require.Equal(t, job.CompactOptions{Sort: "hilbert", MaxBytes: 2 << 30}, *jobspec.Find[job.CompactOptions](assets.Defaults()))
	require.Equal(t, map[job.Kind]Schedule{job.Ingest: "@every 1m", job.Compact: "@every 2d"}, assets.Schedules())
	require.Equal(t, map[job.Kind]Schedule{job.Compact: "0 3 * * 0", job.Expire: "0 5 * * 0", job.Audit: "0 6 * * 0"}, c.Table("gis.roads").Schedules())
	require.Equal(t, map[job.Kind]Schedule{job.Compact: "0 3 * * 0", job.Audit: "0 6 * * 0"}, c.Table("raw.log").Schedules())
	require.Empty(t, c.Table("other.table").Schedules())
}

func TestVariablesStayText(t *testing.T) {
	t.Setenv("TOKEN", "a: b\n#\"${X}")
	t.Setenv("WORKERS", "3")
	c, _, err := load(t, `
# ${UNSET_IN_A_COMMENT}
warehouse: named
workers: ${WORKERS}
catalog:
  type: rest
  properties: {token: "${TOKEN}", literal: "$${TOKEN} $5", number: 007, flag: true}
`)
	require.NoError(t, err)
	require.Equal(t, 3, c.Workers)
	require.Equal(t, "named", c.Warehouse)
	require.Equal(t, map[string]string{"token": "a: b\n#\"${X}", "literal": "${TOKEN} $5", "number": "007", "flag": "true"}, c.Catalog.Properties)
}

func TestFaultsNameTheirLine(t *testing.T) {
	const table = "warehouse: w\ntables:\n  - name: gis.a\n"
	for text, want := range map[string]string{
		"":                             "the file is empty",
		"socket: s":                    "c.yaml:1: warehouse: missing",
		"warehouse: w\nwarehuose: x":   "c.yaml:2: warehuose: unknown key; use one of",
		"warehouse: w\nwarehouse: x":   "already defined at line 1",
		"warehouse: w\n---\nsocket: s": "c.yaml:2: a second YAML document",
		"warehouse: w\nsocket: [a":     "line",
		"warehouse: w\n\nsocket: ${GEOBERG_NOT_SET}":                               "c.yaml:3: socket: ${GEOBERG_NOT_SET} is not set",
		"warehouse: w\nmemory: lots":                                               `c.yaml:2: memory: "lots" is not a size`,
		"warehouse: w\nmemory: 1MiB":                                               "c.yaml:2: memory: 1.0 MiB is too little",
		"warehouse: w\nworkers: -1":                                                "c.yaml:2: workers:",
		"warehouse: w\nfolders: one":                                               "c.yaml:2: folders: expected a list",
		"warehouse: w\nlog: {level: loud}":                                         "c.yaml:2: log.level:",
		"warehouse: w\nmetrics: {listen: nowhere}":                                 "c.yaml:2: metrics.listen:",
		"warehouse: w\ncatalog:\n  properties:\n    s3.regoin: x":                  `c.yaml:4: catalog.properties.s3.regoin: no catalog or store reads it; write "s3.region"`,
		"warehouse: w\ncatalog: {type: mysql}":                                     "c.yaml:2: catalog.type:",
		"warehouse: w\ntables: &t [{name: a.b, create: *t}]":                       "c.yaml:2: tables[0].create: expected keys",
		"warehouse: w\ntables:\n  - name: assets":                                  "c.yaml:3: tables[0].name:",
		table + "  - name: gis.a":                                                  "c.yaml:4: tables[1].name: gis.a is listed twice",
		table + "    compact: {shedule: x}":                                        "c.yaml:4: tables[0].compact.shedule: unknown key",
		table + "    compact: {sort: zorder}":                                      "c.yaml:4: tables[0].compact:",
		table + "    audit:\n      schedule: 61 * * * *":                           "c.yaml:5: tables[0].audit.schedule:",
		table + "    audit: {schedule: 0 0 30 2 *}":                                "never fires",
		table + "    audit: {schedule: CRON_TZ=UTC}":                               "is not a schedule",
		table + "    audit: {schedule: '@every 5ms'}":                              "shortest interval",
		table + "    ingest: {schedule: '@every 5s'}":                              "nothing to ingest",
		table + "    ingest: {drop: d}\n  - name: gis.b\n    ingest: {drop: ./d/}": "c.yaml:6: tables[1].ingest.drop: gis.a already",
		table + "    ingest: {drop: d}\n  - name: gis.b\n    ingest: {drop: d/b}":  "c.yaml:6: tables[1].ingest.drop: gis.a already",
		table + "    ingest: {drop: .}":                                            "c.yaml:4: tables[0].ingest.drop: it holds",
	} {
		_, _, err := load(t, text)
		require.ErrorContains(t, err, want, text)
		require.NotContains(t, err.Error(), "\n")
		require.Equal(t, fault.Usage, fault.ClassOf(err))
	}
}

func TestSchedulesFireOnceAcrossDaylightSaving(t *testing.T) {
	firings := func(s Schedule, from string) (times []string) {
		at, err := time.Parse(time.RFC3339, from)
		require.NoError(t, err)
		for range 2 {
			at = s.Next(at)
			times = append(times, at.Format("01-02 15:04"))
		}
		return times
	}
	require.Equal(t, []string{"01-03 03:00", "01-10 03:00"}, firings("0 3 * * 0", "2027-01-02T12:00:00+09:00"))
	require.Equal(t, []string{"01-03 12:00", "01-04 12:00"}, firings("@every 1d", "2027-01-02T12:00:00Z"))
	const berlin = "CRON_TZ=Europe/Berlin 30 2 * * *"
	require.Equal(t, []string{"03-28 01:30", "03-29 00:30"}, firings(berlin, "2027-03-27T12:00:00Z"), "02:30 is skipped")
	require.Equal(t, []string{"10-31 01:30", "11-01 01:30"}, firings(berlin, "2027-10-30T12:00:00Z"), "02:30 comes twice")
}

func TestSevenIsSunday(t *testing.T) {
	saturdayNoon := time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
	for _, line := range []Schedule{"0 3 * * 7", "0 3 * * 5-7", "0 3 * * 2,7"} {
		require.Equal(t, saturdayNoon.Add(15*time.Hour), line.Next(saturdayNoon), line)
	}
}

func TestTheDefaultMemoryFitsACgroup(t *testing.T) {
	for limit, want := range map[job.Size]job.Size{math.MaxInt64: 1 << 30, 2 << 30: 1 << 30, 1 << 30: 819 << 20, 512 << 20: 409 << 20, 128 << 20: MinMemory} {
		require.Equal(t, want, defaultMemory(limit))
	}
}

func TestMistakesInNotifyQuoteNoSecret(t *testing.T) {
	for settings, want := range map[string]string{
		`notify: {webhook: {url: "hooks.example/s3cret"}}`:                                  "notify.webhook: url is missing or malformed",
		`notify: {webhook: "https://hooks.example/s3cret"}`:                                 "expected keys and values",
		`notify: {webhook: {url: "https://hooks.example", headers: {A: "s3cret\n"}}}`:       "a header cannot be sent",
		`notify: {webhook: {url: "https://hooks.example", headers: {"A:Bearer s3cret": }}}`: "a header cannot be sent",
		`notify: {command: "page s3cret"}`:                                                  "expected a list",
		`notify: {command: []}`:                                                             "has no program",
		`notify: {events: [job_failed]}`:                                                    "nothing would receive",
		`notify: {command: [page], events: [failed]}`:                                       `"failed" is not an event`,
		`tables: [{name: gis.a, expect_drops_every: 1d}]`:                                   "does not look for this table's drops",
	} {
		_, _, err := load(t, "warehouse: w\n"+settings)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "s3cret")
	}
}

func TestMistakesInTheCatalogAreFoundWithoutOpeningIt(t *testing.T) {
	for settings, want := range map[string]string{
		`{type: rest, uri: "http://127.0.0.1/?key=s3cret"}`: "c.yaml:2: catalog.uri: a REST catalog's address cannot have ?",
		`{properties: {client.timeout: soon}}`:              `c.yaml:2: catalog.properties: client.timeout is "soon"`,
		`{properties: {s3.connect-timeout: "0"}}`:           `s3.connect-timeout is "0"`,
	} {
		_, _, err := load(t, "warehouse: w\ncatalog: "+settings)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "s3cret")
	}
}

func TestAnSRIDMayHaveItsAuthority(t *testing.T) {
	const start = "warehouse: w\ntables:\n  - name: gis.assets\n    ingest: {srid: "
	c, _, err := load(t, start+"'EPSG:2056'}")
	require.NoError(t, err)
	require.Equal(t, 2056, c.Tables[0].Ingest().SRID)
	_, _, err = load(t, start+"Swiss}")
	require.ErrorContains(t, err, "give an EPSG code")
}
