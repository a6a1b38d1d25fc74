package notation

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const unreadable = "not a value"

// requireRead compares what was read, or else looks for the wanted text in the error.
func requireRead(t *testing.T, text, want, got string, err error) {
	t.Helper()
	if err != nil {
		require.ErrorContains(t, err, want, "%q", text)
	} else {
		require.Equal(t, want, got, "%q", text)
	}
}

func TestBool(t *testing.T) {
	for want, texts := range map[bool][]string{true: {"true", "TRUE", " Yes ", "Y", "t", "1", "on", "1.0"}, false: {"False", "no", "N", "F", "0", "OFF"}} {
		for _, text := range texts {
			got, ok := Bool([]byte(text))
			require.True(t, ok, text)
			require.Equal(t, want, got, text)
		}
	}
	for _, text := range []string{"", "2", "-1", "ye", "falsey", "01"} {
		_, ok := Bool([]byte(text))
		require.False(t, ok, text)
	}
}

func TestNumber(t *testing.T) {
	for mark, cases := range map[string]map[string]string{
		"": {
			"12": "12", " 12.5\t": "12.5", "\u00a0+7": "7", "- 3": "-3", "−4.5": "-4.5", "12.5-": "-12.5", ".5": ".5", "5.": "5", "1E+3": "1e3", "1e-3": "1e-3",
			"1.234": "1.234", "1,234.5": "1234.5", "1,234,567": "1234567", "12,34,567": "1234567", "1 234": "1234", "1'234.5": "1234.5", "1\u202f234": "1234",
			"1,234": "--decimal-mark comma or --decimal-mark point", "-12,345": "--decimal-mark comma or", "12,5": "has a decimal comma", "0,123": "has a decimal comma",
			"1.234,5": "has a decimal comma", "1.234.567": "between thousands",
			"": unreadable, "-": unreadable, ".": unreadable, "1e": unreadable, "--1": unreadable, "-1-": unreadable, "1 2": unreadable, "1,2,3": unreadable,
			"1,234 567": unreadable, "1234,567.5": unreadable, "1,234,56": unreadable, "0x10": unreadable, "1_0": unreadable, "Infinity": unreadable, "12 m": unreadable, "1.x": unreadable,
		},
		Point: {"1,234": "1234", "1.234": "1.234", "12,5": unreadable},
		Comma: {"1,234": "1.234", "1.234": "1234", "-1.234.567,8": "-1234567.8", "1 234,5": "1234.5", "12": "12", "1,5e3": "1.5e3", "12.5": unreadable, "0.123": unreadable},
	} {
		for text, want := range cases {
			n, err := Options{DecimalMark: mark}.Number(nil, []byte(text))
			requireRead(t, text, want, string(n.Plain), err)
		}
	}
}

func TestMoment(t *testing.T) {
	const day, noon = "2015-10-15T00:00:00Z", "2019-05-21T10:47:00Z"
	all := func(want string, texts ...string) {
		for _, text := range texts {
			m, err := Options{}.Moment([]byte(text))
			requireRead(t, text, want, m.At.Format(time.RFC3339Nano), err)
		}
	}
	all(day, "2015-10-15", "2015-10-15Z", "2015/10/15", " 2015.10.15 ", "20151015", "20151015.0", "2015-10-15T00:00:00.000Z", "2015年10月15日", "2015. 10. 15.",
		"15 Oct 2015", "15-OCT-2015", "October 15, 2015", "Thursday, 15 October 2015", "2015-Oct-15", "2015/10/15 12:00:00 AM", "1444867200000", "1.4448672e12")
	all(noon, "2019/05/21 12:47:00+02", "2019-05-21T10:47Z", "2019-5-21 10:47", "2019-05-21 10:47:00 UTC", "2019-05-21 12:47:00.000 +0200", "Tue, 21 May 2019 10:47:00 GMT",
		"2019-05-21t10:47:00z", "20190521T104700Z", "20190521104700", "2019:05:21 10:47:00", "2019-05-21_10.47.00", "2019-05-21 12:47 CEST", "2019-05-21 4:17 PM +05:30",
		"2019-05-21T12:47:00+02:00[Europe/Paris]", "Tue May 21 2019 12:47:00 GMT+0200 (Central European Summer Time)", "2019-05-21 12:47:00 +0200 CEST", "2019-05-21 07:47 UTC-3")
	all("2024-04-27T10:22:34.016Z", "1714213354016", "1714213354016.0", "2024-04-27T10:22:34,016", "20240427102234.016")
	all("1900-01-01T00:00:00Z", "-2208988800000")
	all("stand for no date", "0")
	all(unreadable, "", "2023-02-29", "2015-13-01", "2015-00-10", "15-10-15", "2015-10", "2015-10-15-05", "2015-10-15T", "2015-10-15 24:00", "2015-10-15 10:60", "2015-10-15 10.50",
		"2015-10-15 13:00 PM", "2015-10-15 10:00+25", "2015-10-15 10:00 CET+1", "2015-10-15 soon", "31/31/2015", "15 Octopus 2015", "1e999999999", "1e-999999999", "99999999999999999999")
	all("dmy or --date-order mdy", "03/04/2021", "3.4.2021 10:00")
	all("day comes first", "25/12/2021")
	all("month comes first", "12/25/2021")
	all("--epoch-unit seconds or", "1714213354", "2015", "20151315", "1714213354.5")
	all("--date-order ymd or", "201905211047")
	all("--epoch-unit microseconds", "1714213354016000")
	all("as an offset", "2019-05-21 10:47 CST")

	for options, cases := range map[Options]map[string]string{
		{DateOrder: DayFirst}:     {"15/10/2015": day, "2015/10/15": day, "10/15/2015": unreadable},
		{DateOrder: MonthFirst}:   {"5/21/2019 10:47:00 AM": noon, "15 Oct 2015": day, "15/10/2015": unreadable},
		{DateOrder: YearFirst}:    {"201905211047": noon, "03/04/2021": "--date-order dmy or"},
		{EpochUnit: Seconds}:      {"1714213354.016": "2024-04-27T10:22:34.016Z", "-1.5": "1969-12-31T23:59:58.5Z", "1714213354016": unreadable},
		{EpochUnit: Milliseconds}: {"0": "1970-01-01T00:00:00Z", "86400000": "1970-01-02T00:00:00Z", "201905211047": "1976-05-25T20:46:51.047Z", "20151015": day},
		{EpochUnit: Microseconds}: {"1714213354016001": "2024-04-27T10:22:34.016001Z"},
	} {
		for text, want := range cases {
			m, err := options.Moment([]byte(text))
			requireRead(t, text, want, m.At.Format(time.RFC3339Nano), err)
		}
	}
}

func TestMomentReadsWhatGoWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	layouts := []string{time.RFC3339Nano, time.RFC1123Z, "2006/1/2 3:04:05.000 PM -0700", "20060102T150405Z0700", "January 2, 2006, 15:04:05 Z07:00"}
	for range 5000 {
		at := time.Unix(random.Int64N(2e11)-5e10, 0).In(time.FixedZone("", (random.IntN(100)-48)*900))
		text := at.Format(layouts[random.IntN(len(layouts))])
		m, err := Options{}.Moment([]byte(text))
		require.NoError(t, err, text)
		require.True(t, m.At.Equal(at), text)
		require.Equal(t, at.Format(time.DateOnly), time.Unix(m.Day*secondsPerDay, 0).UTC().Format(time.DateOnly))

		// No damage may cause a panic.
		damaged := []byte(text)[:random.IntN(len(text))+1]
		damaged[random.IntN(len(damaged))] = "0-+.,:eT /"[random.IntN(10)]
		_, _ = Options{}.Moment(damaged)
	}
}

func TestEncodings(t *testing.T) {
	for want, names := range map[string][]string{
		"CP932": {"cp932", "CP932", "932", "ms932", "Shift-JIS", "sjis", "windows-932"}, "CP949": {"cp949", "uhc", "euc_kr"}, "GBK": {"cp936"}, "CP950": {"cp950"},
		"windows-1252": {"latin-1", "1252", "ANSI 1252", "ISO8859_1"}, "IBM437": {"cp437", "437"}, "IBM850": {"cp850"}, "CP858": {"cp858"},
		"UTF-8": {"utf_8", "utf-8-sig", "65001"}, "UTF-16LE": {"utf_16_le"},
	} {
		for _, name := range names {
			require.Equal(t, want, IconvName(name), name)
		}
	}
	for _, name := range []string{"", "klingon", "cp9", "iso-2022-kr"} {
		_, err := Encoding(name)
		require.ErrorContains(t, err, "is unknown", name)
	}
}
