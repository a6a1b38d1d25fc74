package tabledef

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/notation"
	"github.com/geoberg/geoberg/internal/parquetrow"
)

func fitOf(how notation.Options, texts ...string) *Fit {
	var fit Fit
	for _, text := range texts {
		fit.Add(&feature.Value{Text: []byte(text), Kind: feature.String}, &how)
	}
	return &fit
}

var narrowestTypes = map[string]string{
	"| ": "", "NA|": "string", "NA|DE": "string", "a|1": "string",
	"yes|N|1|": "boolean", "Y|N": "boolean", "N": "string", "yes|2": "string",
	"t|F|NA": "boolean", "on|off": "boolean", "NO|NA": "string", "ON": "string", "ON|NO": "string", "F|N|T": "string", "T|N": "string",
	"0|1": "int", "2147483647|-2147483648|NA": "int", " +5|1'000": "int", "2147483648": "long", "9007199254740993|-9223372036854775808": "long",
	"9223372036854775808": "decimal(19,0)", "9007199254740993|0.25": "decimal(18,2)", "9007199254740993|1e-3": "string", strings.Repeat("9", 39): "string",
	"1|2.5|NaN": "double", "12.0": "double", "1.5e300": "double", "1.5e999": "string", "1,234.5": "double",
	"007|12": "string", "+4930123456": "string", "12E3": "string", "100 200": "string", "1,234": "string", "12,5": "string",
	"2015-10-15|2015/1/5|2015-10-15T00:00:00Z": "date", "2015-10-15|2015-10-15 10:00": "timestamp", "2015-10-15 10:00|2015-10-15T10:00+02": "timestamptz",
	"1.10|1.1": "string", "2.3|1.100": "string", "1.10|2.25|3": "double", "1.0|2.25": "double",
	"2015-10-15|12": "string", "03/04/2021": "string",
}

func TestNarrowestType(t *testing.T) {
	for texts, want := range narrowestTypes {
		require.Equal(t, want, fitOf(notation.Options{}, strings.Split(texts, "|")...).Type(), texts)
	}
	require.Equal(t, "to make it a date, pass --date-order dmy", fitOf(notation.Options{}, "03/04/2021", "25/04/2021").Hint())
	require.Equal(t, "date", fitOf(notation.Options{DateOrder: notation.DayFirst}, "03/04/2021", "25/04/2021").Type())
	require.Equal(t, "to make it a double, pass --decimal-mark comma", fitOf(notation.Options{}, "1,234", "2,5", "3").Hint())
	require.Contains(t, fitOf(notation.Options{}, "1.10", "1.1").Hint(), "fits double too")
	require.Empty(t, fitOf(notation.Options{}, "1,234", "many").Hint())
	require.Contains(t, fitOf(notation.Options{}, "1714213354016", "-86400000000").Hint(), "timestamptz")
	require.EqualValues(t, 1, fitOf(notation.Options{}, "1", "NA", "").Filled())
	require.EqualValues(t, 2, fitOf(notation.Options{}, "NA", "DE", "").Filled())
}

func TestTheNarrowestTypeHoldsItsValuesInAnyOrder(t *testing.T) {
	var pool []string
	for texts := range narrowestTypes {
		pool = append(pool, strings.Split(texts, "|")...)
	}
	slices.Sort(pool)
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		how := everyNotation[random.IntN(len(everyNotation))]
		texts := []string{pool[random.IntN(len(pool))], pool[random.IntN(len(pool))]}
		fit, merged := fitOf(how, texts...), fitOf(how, texts[1])
		merged.Merge(fitOf(how, texts[0]))
		require.Equal(t, []any{fit.Type(), fit.Filled(), fit.Hint()}, []any{merged.Type(), merged.Filled(), merged.Hint()}, texts)
		if fit.Type() == "" {
			continue
		}
		column, shape := columnOf(t, fit.Type())
		column.Notation = how
		for _, text := range texts {
			b := shape.NewBuilder()
			_, err := column.Set(b, []byte(text))
			require.NoError(t, err)
			row, err := b.AppendTo(nil)
			require.NoError(t, err)
			require.True(t, fit.Type() == "string" || column.Holds(row, []byte(text)), "%s %q", fit.Type(), text)
		}
	}
}

func columnOf(t *testing.T, typ string) (Column, *parquetrow.Shape) {
	field, err := Field(job.ColumnSpec{Name: "value", Type: typ})
	require.NoError(t, err)
	schema, err := numbered(append(BoxFields("none"), field))
	require.NoError(t, err)
	shape, err := parquetrow.NewShape(schema, false)
	require.NoError(t, err)
	column, ok := NewColumn(shape.Leaves[0])
	require.True(t, ok)
	return column, shape
}

func TestExamplesAreFewDistinctAndShort(t *testing.T) {
	var examples Examples
	for _, text := range []string{"", "a", "a", "x" + strings.Repeat("é", 40), " ", "b", "c"} {
		examples.Add([]byte(text))
	}
	require.Equal(t, Examples{"a", "x" + strings.Repeat("é", 29) + "…", "b"}, examples)
}
