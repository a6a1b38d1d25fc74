package geopackage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/geoberg/geoberg/internal/feature"
)

// layer is a table of features.
type layer struct {
	name, geometry string
	srsID          int64
	// alone is set if the file has no other.
	alone bool

	// The rest is set by describe.
	srid int
	// rowID is a name for SQLite's row key that no column hides.
	rowID   string
	columns []column
}

// column is a property. SQLite lets any value stand in any column, so its type only says how to spell those that fit it.
type column struct {
	name, declared string
	isKey          bool
}

// The declared types that matter, and the one that stands for a text column that is marked as JSON.
const (
	booleanType = "BOOLEAN"
	float32Type = "FLOAT"
	jsonType    = "JSON"
)

// metadataTime is far more than any real file's tables of contents take.
const metadataTime = 30 * time.Second

// metadata reads what a GeoPackage says of itself.
type metadata struct {
	*database
	// kinds has "table", "view" or "virtual table" for each name, in lower case.
	kinds map[string]string
}

// inspect calls read with the layer that the options pick.
func inspect(ctx context.Context, address, wanted string, read func(*metadata, *layer) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, metadataTime, damaged("its metadata cannot be read in %v", metadataTime))
	defer cancel()
	db, err := openDatabase(ctx, address)
	if err != nil {
		return err
	}
	defer db.close()
	m := &metadata{db, map[string]string{}}
	err = db.each("SELECT name, iif(type = 'table' AND rootpage = 0, 'virtual table', type) FROM sqlite_schema WHERE type IN ('table', 'view')",
		func(row statement) { m.kinds[strings.ToLower(row.column(0).name())] = row.column(1).name() })
	if err != nil {
		return err
	}
	l, err := m.pick(wanted)
	if err != nil {
		return err
	}
	return read(m, l)
}

// columnsOf refuses whatever would have SQLite run the file's own SQL, since no limit on that is both safe and fair.
func (m *metadata) columnsOf(table string) (columns []column, err error) {
	const remedy = "geoberg runs no SQL from a source. Save it as a plain table with ogr2ogr"
	switch kind := m.kinds[strings.ToLower(table)]; kind {
	case "":
		return nil, damaged("it lacks the table %q", table)
	case "table":
	default:
		return nil, &feature.Refusal{Reason: fmt.Sprintf("%q is a %s, and %s", table, kind, remedy)}
	}
	const name, declared, key, hidden, computedOnReading = 1, 2, 5, 6, 2
	var computed error
	err = m.each("PRAGMA table_xinfo("+quoted(table)+")", func(row statement) {
		c := column{string(row.column(name).text()), strings.ToUpper(row.column(declared).name()), row.column(key).integer() > 0}
		if columns = append(columns, c); row.column(hidden).integer() == computedOnReading {
			computed = &feature.Refusal{Reason: fmt.Sprintf("the column %.80q of %q is computed, and %s", c.name, table, remedy)}
		}
	})
	return columns, errors.Join(err, computed)
}

// query visits the rows of a table of metadata.
func (m *metadata) query(columns, table string, visit func(statement)) error {
	if _, err := m.columnsOf(table); err != nil {
		return err
	}
	return m.each("SELECT "+columns+" FROM "+table+" NOT INDEXED", visit)
}

func (m *metadata) pick(wanted string) (*layer, error) {
	if m.kinds["gpkg_contents"] == "" {
		return nil, &feature.Refusal{Reason: "not a GeoPackage: it is a SQLite database without gpkg_contents; convert it with ogr2ogr", Foreign: true}
	}
	var layers []*layer
	var names []string
	if m.kinds["gpkg_geometry_columns"] != "" {
		err := m.query("table_name, column_name, srs_id", "gpkg_geometry_columns", func(row statement) {
			l := &layer{name: row.column(0).name(), geometry: row.column(1).name(), srsID: row.column(2).integer()}
			layers, names = append(layers, l), append(names, l.name)
		})
		if err != nil {
			return nil, err
		}
	}
	i, err := feature.Choose(names, wanted)
	if err != nil {
		return nil, err
	}
	layers[i].alone = len(layers) == 1
	return layers[i], nil
}

// rowNumbers are the keys that only count rows, and so are no property. The second is in the files that GDAL writes for us.
var rowNumbers = []string{"fid", "geoberg_row"}

func (m *metadata) describe(l *layer, opts feature.Options) error {
	columns, err := m.columnsOf(l.name)
	if err != nil {
		return err
	}
	has := func(name string) bool {
		return slices.ContainsFunc(columns, func(c column) bool { return strings.EqualFold(c.name, name) })
	}
	free := slices.DeleteFunc([]string{"rowid", "_rowid_", "oid"}, has)
	if !has(l.geometry) || len(free) == 0 {
		return damaged("the layer %q lacks its geometry column %q, or a key", l.name, l.geometry)
	}
	l.rowID, l.columns = free[0], slices.DeleteFunc(columns, func(c column) bool {
		countsRows := c.isKey && c.declared == "INTEGER" && slices.Contains(rowNumbers, strings.ToLower(c.name))
		return strings.EqualFold(c.name, l.geometry) || countsRows && c.name != opts.IDProperty
	})
	if err := m.markJSON(l); err != nil {
		return err
	}
	stated, err := m.definition(l.srsID)
	if err == nil {
		l.srid, err = opts.SRIDOf(stated)
	}
	return err
}

func (m *metadata) markJSON(l *layer) error {
	if m.kinds["gpkg_data_columns"] == "" {
		return nil
	}
	return m.query("table_name, column_name, mime_type", "gpkg_data_columns", func(row statement) {
		if row.column(2).name() != "application/json" || !strings.EqualFold(row.column(0).name(), l.name) {
			return
		}
		name := row.column(1).name()
		if i := slices.IndexFunc(l.columns, func(c column) bool { return strings.EqualFold(c.name, name) }); i >= 0 {
			l.columns[i].declared = jsonType
		}
	})
}

// definition returns a CRS as a code or as WKT, or "" for the two that the standard keeps for an undefined one.
func (m *metadata) definition(srsID int64) (stated string, err error) {
	if srsID == 0 || srsID == -1 {
		return "", nil
	}
	const table, wkt2 = "gpkg_spatial_ref_sys", "definition_12_063"
	columns, err := m.columnsOf(table)
	if err != nil {
		return "", err
	}
	wkt := "definition"
	if slices.ContainsFunc(columns, func(c column) bool { return c.name == wkt2 }) {
		wkt = "iif(length(" + wkt2 + ") > length('undefined'), " + wkt2 + ", definition)"
	}
	found := false
	err = m.query("srs_id, organization, organization_coordsys_id, "+wkt, table, func(row statement) {
		if row.column(0).integer() != srsID {
			return
		}
		if found, stated = true, string(row.column(3).text()); strings.EqualFold(row.column(1).name(), "EPSG") {
			stated = "EPSG:" + row.column(2).name()
		}
	})
	if err == nil && !found {
		return fmt.Sprintf("srs_id %d, which the file does not define", srsID), nil
	}
	return stated, err
}
