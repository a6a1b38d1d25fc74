package ingest

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/job"
)

// withValues has a feature for each value of v, with ids from 0.
func withValues(values ...string) (lines string) {
	for i, value := range values {
		lines += point(strconv.Itoa(i), 1, `"properties":{"v":`+value+`}`)
	}
	return lines
}

func TestValuesLoadAsPeopleWriteThemAndComeBackSo(t *testing.T) {
	for i, c := range []struct {
		typ, where string
		opts       job.IngestOptions
		values     []string
	}{
		{typ: "boolean", where: "v", values: []string{`1`, `"1"`, `"yes"`, `"Y"`, `"t"`}},
		{typ: "boolean", where: "v = 'no'", values: []string{`0`, `"0"`, `"no"`, `"N"`, `"f"`}},
		{typ: "double", where: "v IS NULL", values: []string{`""`, `" "`, `"NaN"`, `"N/A"`, `null`}},
		{typ: "date", where: "v IS NULL", values: []string{`""`, `"NaT"`, `"0000-00-00"`}},
		{typ: "double", where: "v = 1234.5", values: []string{`" 1234.5"`, `"+1,234.50"`, `1.2345e3`}},
		{typ: "decimal(9,3)", where: "v = 1.234", opts: job.IngestOptions{DecimalMark: "comma"}, values: []string{`"1,234"`, `1.234`}},
		{typ: "int", where: "v = 1234", opts: job.IngestOptions{DecimalMark: "comma"}, values: []string{`"1.234"`, `"1 234,0"`}},
		{typ: "date", where: "v = '2015/10/15'", values: []string{
			`"2015-10-15Z"`, `"2015/10/15"`, `"2015-10-15T00:00:00"`, `"2015-10-15T00:00:00.000+02:00"`, `"2015-10-15 "`, `20151015`, `1444867200123`,
		}},
		{typ: "date", where: "v = '2021-03-04'", opts: job.IngestOptions{DateOrder: "mdy"}, values: []string{`"03/04/2021"`}},
		{typ: "timestamptz", where: "v = '2019-05-21T10:47:00Z'", values: []string{`"2019/05/21 12:47:00+02"`, `"Tue, 21 May 2019 10:47:00 GMT"`, `1558435620000`}},
		{typ: "timestamp", where: "v = '2019-05-21 10:47'", opts: job.IngestOptions{EpochUnit: "seconds"}, values: []string{`1558435620`}},
	} {
		t.Run(fmt.Sprint(i, c.typ), func(t *testing.T) {
			s := newSite(t)
			s.spec.Columns = []job.ColumnSpec{{Name: "v", Type: c.typ}}
			require.Empty(t, s.load(c.opts, withValues(c.values...)).Examples)
			exported := s.exported(c.where)
			for id, value := range c.values {
				require.Contains(t, exported, fmt.Sprintf(`"id":"%d","properties":{"v":%s}`, id, value))
			}
		})
	}
}

func TestAFilterReadsTheMapAsColumnsDo(t *testing.T) {
	s := newSite(t)
	s.load(plain, withValues(`"yes"`, `" +12.5"`, `"2024/04/27 10:22:34.016"`, `1714213354016`, `"03/04/2021"`))
	for where, want := range map[string]int{"v = true": 1, "v = 12.5": 1, "v > TIMESTAMP '2020-01-01 00:00:00'": 2} {
		require.Equal(t, want, strings.Count(s.exported(where), `"Feature"`), where)
	}
}

func TestAnAmbiguousValueWaitsForItsOption(t *testing.T) {
	s := newSite(t)
	s.spec.Columns = []job.ColumnSpec{{Name: "v", Type: "date"}}
	result := s.load(job.IngestOptions{PartitionDateProperty: "v"}, withValues(`1714213354016`, `"03/04/2021"`, `1714213354`, `""`))
	for i, want := range []string{"pass --date-order dmy or", "pass --epoch-unit seconds or", "is missing or empty"} {
		require.Contains(t, result.Examples[i].Reason, want)
	}
	s.ingest(job.IngestOptions{FromQuarantine: true, DateOrder: "dmy", EpochUnit: "seconds"})
	require.Equal(t, []string{"0/2024-04-27/2024-04-27", "1/2021-04-03/2021-04-03", "2/2024-04-27/2024-04-27"}, s.rows("asset_id", "v", "partition_date"))
}

func TestAPartitionDateIsOneScopeInAnySpelling(t *testing.T) {
	s := newSite(t)
	s.load(job.IngestOptions{Mode: job.Replace, PartitionDate: "2024-04-03"}, features("a"))
	s.load(job.IngestOptions{Mode: job.Replace, PartitionDate: "3/4/2024", DateOrder: "dmy", MaxRemoveShare: new(1.0)}, features("b"))
	require.Equal(t, []string{"b/2024-04-03"}, s.rows("asset_id", "partition_date"))
}

func TestASyncTellsOneSpellingOrReadingFromAnother(t *testing.T) {
	s := newSite(t)
	s.spec.Columns = []job.ColumnSpec{{Name: "v", Type: "date"}}
	sync := func(order string, values ...string) job.Difference {
		return s.load(job.IngestOptions{Mode: job.Sync, DateOrder: order}, withValues(values...)).Difference
	}
	sync("dmy", `""`, `"2015/10/15"`, `"03/04/2021"`)
	require.Equal(t, job.Difference{Unchanged: 3}, sync("dmy", `""`, `"2015/10/15"`, `"03/04/2021"`))
	require.Equal(t, job.Difference{Changed: 1, Unchanged: 2}, sync("mdy", `""`, `"2015/10/15"`, `"03/04/2021"`))
	require.Equal(t, job.Difference{Changed: 2, Unchanged: 1}, sync("mdy", `null`, `"2015-10-15"`, `"03/04/2021"`))
}

func TestALineBreakInAStringSurvivesTheQuarantine(t *testing.T) {
	s := newSite(t)
	const broken = "\"properties\":{\"v\":\"a \\\"\nb\",\n\"w\":[\"c\r\n\"]}"
	collection := `{"type":"FeatureCollection","features":[` + point("in", 1, broken) + "," + point("out", 50, broken) + "]}"
	require.EqualValues(t, 1, s.load(job.IngestOptions{Extent: "0,0,5,5"}, collection).Quarantined)
	s.ingest(job.IngestOptions{FromQuarantine: true})
	require.Equal(t, 2, strings.Count(s.exported(), `{"v":"a \"\nb","w":["c\r\n"]}`))
}

func TestWindowsCodePages(t *testing.T) {
	for encoding, tokyo := range map[string]string{"cp932": "\x93\x8c\x8b\x9e", "cp949": "\xd4\xd4\xcc\xc8"} {
		t.Run(encoding, func(t *testing.T) {
			s := newSite(t)
			s.load(job.IngestOptions{Encoding: encoding}, withValues(`"`+tokyo+`"`))
			require.Equal(t, []string{"[{v 東京}]"}, s.rows("properties"))
		})
	}
}
