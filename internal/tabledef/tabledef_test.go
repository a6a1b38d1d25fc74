package tabledef

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/spatial"
)

func TestDefaultTable(t *testing.T) {
	def, err := Define(job.TableSpec{})
	require.NoError(t, err)
	var columns []string
	for _, field := range def.Schema.Fields() {
		text := field.Name + " " + TypeName(field.Type)
		if field.Required {
			text += " required"
		}
		columns = append(columns, text)
	}
	require.Equal(t, []string{
		"asset_id string required", "geom_wkb binary required",
		"bbox_min_x double", "bbox_max_x double", "bbox_min_y double", "bbox_max_y double", "srid int",
		"properties map<string, string>", "ingestion_ts timestamp required", "partition_date date", "geojson_extra string", "source_file string",
	}, columns)
	require.Equal(t, "none", FormatPartitioning(PartitionTerms(def.Partitioning, def.Schema)))
	require.Equal(t, "true", def.Properties[BloomFilterProperty("asset_id")])
	require.Equal(t, "2", def.Properties["format-version"])
	require.NotContains(t, def.Properties, spatial.SRIDProperty)
}

func TestPartitioning(t *testing.T) {
	for text, want := range map[string]string{
		" none ":              "none",
		ReferencePartitioning: ReferencePartitioning,
		"DAYS( ingestion_ts ),truncate(2,asset_id)": "day(ingestion_ts), truncate(2, asset_id)",
		"identity(srid), addr:city":                 "srid, addr:city",
	} {
		def, err := Define(job.TableSpec{PartitionBy: text, Columns: []job.ColumnSpec{{Name: "addr:city", Type: "string"}}})
		require.NoError(t, err)
		require.Equal(t, want, FormatPartitioning(PartitionTerms(def.Partitioning, def.Schema)))
	}
}

func TestBadSpecsAreUsageErrors(t *testing.T) {
	for want, spec := range map[string]job.TableSpec{
		`no column "height"`:     {PartitionBy: "height"},
		"N above 0":              {PartitionBy: "bucket(0, asset_id)"},
		"cannot read":            {PartitionBy: "bucket(16, asset_id"},
		"does not apply":         {PartitionBy: "day(asset_id)"},
		"type map":               {PartitionBy: "properties"},
		"duplicate":              {PartitionBy: "srid, srid"},
		"clashes":                {Columns: []job.ColumnSpec{{Name: "SRID", Type: "int"}}},
		"reserves":               {Columns: []job.ColumnSpec{{Name: "_row_id", Type: "long"}}},
		"1 to 38":                {Columns: []job.ColumnSpec{{Name: "a", Type: "decimal(39,2)"}}},
		"use string, int":        {Columns: []job.ColumnSpec{{Name: "a", Type: "text"}}},
		"needs format version 3": {Geometry: "geometry", FormatVersion: 2},
		"SRID 27700 is not":      {Geometry: "geography", SRID: 27700},
		"geoberg's to set":       {Properties: map[string]string{"geoberg.srid": "x"}},
	} {
		_, err := Define(spec)
		require.ErrorContains(t, err, want)
		require.Equal(t, fault.Usage, fault.ClassOf(err))
	}
}

func TestTextBecomesTypedValues(t *testing.T) {
	const unfit = "unfit"
	for typ, cases := range map[string]map[string]string{
		"string":  {"": "", "é 1": "é 1"},
		"boolean": {"true": "true", "False": "false", "1": "true", " no": "false", "2": unfit},
		"int": {
			"-12": "-12", "007": "7", "12.0": "12", "1e3": "1000", "2147483647": "2147483647",
			"2147483648": unfit, "1.5": unfit, "0x10": unfit, "1_0": unfit, "4/2": unfit, "1e999999999": unfit, "1,234": unfit, " +1 234 ": "1234",
		},
		"long":   {"9007199254740993": "9007199254740993", "9007199254740993.0": "9007199254740993", "9223372036854775808": unfit},
		"double": {"12.5": "12.5", "12.50": "12.5", "-0": "-0", "1e300": "1e+300", "1e999": unfit, "inf": unfit, "0x1p2": unfit},
		"float":  {"0.1": "0.1", "1e39": unfit},
		"decimal(5,2)": {
			"-999.99": "-999.99", "1.5": "1.50", "010": "10.00", "1.230": "1.23", "1000": unfit, "1.234": unfit,
		},
		"decimal(38,1)": {"-1234567890123456789012345678901234567.8": "-1234567890123456789012345678901234567.8", "0": "0.0"},
		"date":          {"1969-12-31": "1969-12-31", "2024-02-29": "2024-02-29", "2023-02-29": unfit, "2024-01-01T10:00:00Z": unfit},
		"timestamp": {
			"2024-03-01T10:00:00": "2024-03-01T10:00:00", "2024-03-01 00:30:00.250+02:00": "2024-02-29T22:30:00.25",
			"1601-01-01": "1601-01-01T00:00:00", "1700000000": unfit,
		},
		"timestamptz": {"2024-03-01T10:00:00Z": "2024-03-01T10:00:00Z", "2024-03-01T10:00:00.1234567-01": "2024-03-01T11:00:00.123456Z"},
		"time":        {"23:59:01.5": "23:59:01.5", "24:00:00": unfit},
		"uuid":        {"F79C3E09-677C-4BBD-A479-3F349CB785E7": "f79c3e09-677c-4bbd-a479-3f349cb785e7", "f79c": unfit},
	} {
		column, shape := columnOf(t, typ)
		for text, want := range cases {
			b := shape.NewBuilder()
			exact, err := column.Set(b, []byte(text))
			if want == unfit {
				require.ErrorContains(t, err, "does not fit", "%s %q", typ, text)
				continue
			}
			require.NoError(t, err)
			row, err := b.AppendTo(nil)
			require.NoError(t, err)
			got, ok := column.AppendText(nil, row)
			require.True(t, ok)
			require.Equal(t, want, string(got), typ)
			require.Equal(t, want == text, exact, "%s %q", typ, text)
			require.True(t, column.Holds(row, []byte(text)))
			require.False(t, column.Holds(row, []byte("31")))
		}
	}
}
