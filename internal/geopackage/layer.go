package geopackage

import (
	"cmp"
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
	rowID    string
	rootPage uint32
	columns  []column
	// These index the columns. keyAt is that of the one which stands for the row key, or -1.
	geometryAt, keyAt int
	properties        []int
}

// column is one of a table. SQLite lets any value stand in any column, so its type only says how to spell those that fit it.
type column struct {
	name, declared string
	// isReal says that its integers stand for floats, which SQLite stores so if they are whole.
	isKey, isReal bool
}

// hasRealAffinity follows SQLite's rules, in which the other words come first.
func hasRealAffinity(declared string) bool {
	has := func(word string) bool { return strings.Contains(declared, word) }
	return slices.ContainsFunc([]string{"REAL", "FLOA", "DOUB"}, has) && !slices.ContainsFunc([]string{"INT", "CHAR", "CLOB", "TEXT", "BLOB"}, has) //nolint:misspell // These are SQLite's.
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
		c := column{name: string(row.column(name).text()), declared: strings.ToUpper(row.column(declared).name()), isKey: row.column(key).integer() > 0}
		c.isReal = hasRealAffinity(c.declared)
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

func (m *metadata) describe(l *layer, opts feature.Options) (err error) {
	if l.columns, err = m.columnsOf(l.name); err != nil {
		return err
	}
	indexOf := func(name string) int {
		return slices.IndexFunc(l.columns, func(c column) bool { return strings.EqualFold(c.name, name) })
	}
	free := slices.DeleteFunc([]string{"rowid", "_rowid_", "oid"}, func(name string) bool { return indexOf(name) >= 0 })
	if l.geometryAt = indexOf(l.geometry); l.geometryAt < 0 || len(free) == 0 {
		return damaged("the layer %q lacks its geometry column %q, or a key", l.name, l.geometry)
	}
	l.rowID = free[0]
	for i, c := range l.columns {
		countsRows := c.isKey && c.declared == "INTEGER" && slices.Contains(rowNumbers, strings.ToLower(c.name))
		if i != l.geometryAt && (!countsRows || c.name == opts.IDProperty) {
			l.properties = append(l.properties, i)
		}
	}
	if err := cmp.Or(m.locate(l), m.markJSON(l)); err != nil {
		return err
	}
	stated, err := m.definition(l.srsID)
	if err == nil {
		l.srid, err = opts.SRIDOf(stated)
	}
	return err
}

// locate finds the layer's pages, and the column that is kept as their key: a primary one that has no index of its own.
func (m *metadata) locate(l *layer) error {
	const origin = 3
	l.keyAt = slices.IndexFunc(l.columns, func(c column) bool { return c.isKey })
	return cmp.Or(
		m.each("PRAGMA index_list("+quoted(l.name)+")", func(row statement) {
			if row.column(origin).name() == "pk" {
				l.keyAt = -1
			}
		}),
		m.each("SELECT rootpage FROM sqlite_schema WHERE type = 'table' AND name = '"+strings.ReplaceAll(l.name, "'", "''")+"' COLLATE NOCASE",
			func(row statement) { l.rootPage = uint32(row.column(0).integer()) }))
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
