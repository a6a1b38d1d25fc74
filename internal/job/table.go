package job

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/geoberg/geoberg/internal/notation"
)

// TableSpec describes a table to create. Its zero value is the default table.
type TableSpec struct {
	PartitionBy string       `json:"partition_by,omitempty" yaml:"partition_by"`
	SRID        int          `json:"srid,omitempty"         yaml:"srid"`
	Columns     []ColumnSpec `json:"columns,omitempty"      yaml:"columns"`
	// Geometry is an encoding for a binary column, or a native type.
	Geometry      string            `json:"geometry,omitempty"       yaml:"geometry"`
	Edges         string            `json:"edges,omitempty"          yaml:"edges"`
	Box           string            `json:"box,omitempty"            yaml:"box"`
	FormatVersion int               `json:"format_version,omitempty" yaml:"format_version"`
	Properties    map[string]string `json:"properties,omitempty"     yaml:"properties"`
}

// Validate checks what can be checked without a table.
func (s TableSpec) Validate() error {
	if s.SRID < 0 || s.SRID > 1<<31-1 {
		return fmt.Errorf("srid %d is not an EPSG code", s.SRID)
	}
	if s.FormatVersion != 0 && s.FormatVersion != 2 && s.FormatVersion != 3 {
		return fmt.Errorf("format version %d cannot be created; use 2 or 3", s.FormatVersion)
	}
	return cmp.Or(
		validateColumns(s.Columns),
		validateChoice("geometry", s.Geometry, "wkb", "ewkb", "sedona", "sedona-geography", "geometry", "geography"),
		validateChoice("edges", s.Edges, "planar", "spherical"),
		validateChoice("box", s.Box, "flat", "float", "box2d", "box3d", "none"),
	)
}

func validateChoice(option, value string, choices ...string) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return fmt.Errorf("%s is %q; use one of %s", option, value, strings.Join(choices, ", "))
}

// ColumnSpec declares a column for the property of the same name.
type ColumnSpec struct {
	Name     string `json:"name"               yaml:"name"`
	Type     string `json:"type"               yaml:"type"`
	Required bool   `json:"required,omitempty" yaml:"required"`
}

var columnType = regexp.MustCompile(`^(?:string|int|long|float|double|boolean|date|timestamp|timestamptz|decimal\((\d+), ?(\d+)\))$`)

// ParseColumnSpec reads NAME:TYPE or NAME:TYPE:required. The name may hold colons, as OpenStreetMap's keys do.
func ParseColumnSpec(text string) (ColumnSpec, error) {
	rest, required := strings.CutSuffix(text, ":required")
	colon := strings.LastIndexByte(rest, ':')
	if colon < 0 {
		return ColumnSpec{}, fmt.Errorf("%q has no type; write it like height:double or name:string:required", text)
	}
	column := ColumnSpec{Name: rest[:colon], Type: rest[colon+1:], Required: required}
	return column, column.Validate()
}

// Validate checks the name and the type.
func (c ColumnSpec) Validate() error {
	if c.Name == "" {
		return errors.New("a column has no name")
	}
	match := columnType.FindStringSubmatch(c.Type)
	if match == nil {
		return fmt.Errorf("column %q has type %q; use string, int, long, float, double, boolean, date, timestamp, timestamptz or decimal(P,S)", c.Name, c.Type)
	}
	precision, _ := strconv.Atoi(match[1])
	scale, _ := strconv.Atoi(match[2])
	if match[1] != "" && (precision < 1 || precision > 38 || scale > precision) {
		return fmt.Errorf("column %q has type %s; a decimal has 1 to 38 digits, and no more after the point", c.Name, c.Type)
	}
	return nil
}

func validateColumns(columns []ColumnSpec) error {
	for _, column := range columns {
		if err := column.Validate(); err != nil {
			return err
		}
	}
	return nil
}

// AlterOptions say how to change a table. A change that is already made is finished, not refused.
type AlterOptions struct {
	AddColumns []ColumnSpec `json:"add_columns,omitempty"`
	// RenameColumns has the new name for each old one.
	RenameColumns map[string]string `json:"rename_columns,omitempty"`
	RetypeColumns []ColumnSpec      `json:"retype_columns,omitempty"`
	DropColumns   []string          `json:"drop_columns,omitempty"`
	// KeepMisfits leaves in the map the values that a new type cannot hold, and Discard loses those of dropped columns.
	KeepMisfits bool `json:"keep_misfits,omitempty"`
	Discard     bool `json:"discard,omitempty"`
	notation.Options

	AddBox      string `json:"add_box,omitempty"`
	PartitionBy string `json:"partition_by,omitempty"`
	// AddSourceColumn adds the column that names each new row's source file.
	AddSourceColumn bool `json:"add_source_column,omitempty"`
	// SetProperties sets table properties. An empty value removes one.
	SetProperties map[string]string `json:"set_properties,omitempty"`
	// Migrate repeats the geometry in a native column, and DropWKB then drops the old one.
	Migrate bool `json:"migrate,omitempty"`
	DropWKB bool `json:"drop_wkb,omitempty"`
	// Column is the native column's name.
	Column string `json:"column,omitempty"`
	// SRID is the native column's, for a table that states none.
	SRID int `json:"srid,omitempty"`
}

// Validate checks what can be checked without the table.
func (o AlterOptions) Validate() error {
	if _, ok := o.SetProperties["format-version"]; ok {
		return errors.New("format-version is not a property; geoberg table migrate upgrades a table")
	}
	if o.Migrate && (len(o.namedColumns()) > 0 || o.AddBox != "" || o.AddSourceColumn || o.PartitionBy != "") {
		return errors.New("a migration cannot be combined with other changes")
	}
	return cmp.Or(
		o.validateColumnChanges(),
		o.Options.Validate(),
		validateChoice("--add-box", o.AddBox, "flat", "float", "box2d", "box3d"),
		TableSpec{SRID: o.SRID}.Validate(),
	)
}

// ReadsRows is false of a change to the definition alone.
func (o AlterOptions) ReadsRows() bool {
	return len(o.namedColumns()) > 0 || o.AddBox != "" || o.Migrate
}

func (o AlterOptions) namedColumns() []string {
	names := slices.Clone(o.DropColumns)
	for _, column := range slices.Concat(o.AddColumns, o.RetypeColumns) {
		names = append(names, column.Name)
	}
	for old, name := range o.RenameColumns {
		names = append(names, old, name)
	}
	return names
}

func (o AlterOptions) validateColumnChanges() error {
	names := slices.Sorted(slices.Values(o.namedColumns()))
	for i, name := range names {
		if name == "" {
			return errors.New("a column has no name")
		} else if i > 0 && name == names[i-1] {
			return fmt.Errorf("column %q is named twice; make one change to it at a time", name)
		}
	}
	switch {
	case o.Discard && len(o.DropColumns) == 0:
		return errors.New("--discard goes with --drop-column")
	case o.KeepMisfits && len(o.AddColumns)+len(o.RetypeColumns) == 0:
		return errors.New("--keep-misfits goes with --add-column or --retype-column")
	case slices.ContainsFunc(o.RetypeColumns, func(c ColumnSpec) bool { return c.Required }):
		return errors.New("--retype-column cannot make a column required; leave out :required")
	}
	return validateColumns(slices.Concat(o.AddColumns, o.RetypeColumns))
}

// CreateResult describes a new table.
type CreateResult struct {
	Location      string            `json:"location,omitempty"`
	FormatVersion int               `json:"format_version"`
	Columns       []ColumnSpec      `json:"columns"`
	PartitionBy   string            `json:"partition_by"`
	Properties    map[string]string `json:"properties"`
}

// AlterResult reports a change to a table, or with a dry run its plan.
type AlterResult struct {
	// Changes are those to the schema, the partitioning and the format version.
	Changes        []string `json:"changes"`
	RowsFilled     int64    `json:"rows_filled"`
	FilesRewritten int      `json:"files_rewritten"`
	BytesRewritten int64    `json:"bytes_rewritten"`
	// Unfilled counts the values that do not fit their new column. They stay where they were.
	Unfilled        int64  `json:"unfilled"`
	UnfilledExample string `json:"unfilled_example,omitempty"`
	// Next says what is left for the operator to do.
	Next string `json:"next,omitempty"`
}
