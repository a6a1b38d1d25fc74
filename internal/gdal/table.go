package gdal

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode/utf8"

	_ "modernc.org/sqlite" // The driver.

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/geojson"
)

const (
	tableName = "features"
	rowColumn = "geoberg_row"
	// rowsPerQuery ends a read now and then, so that GDAL can reuse its log.
	rowsPerQuery = 10_000
)

// table turns the rows that GDAL writes into features.
type table struct {
	path  string
	layer layer
	// geometry is the index of the feature's own among the layer's.
	geometry, srid int
	kind           *kind
	out            *feature.Emitter
	// guessesUTF8 says that neither the source nor the user has stated an encoding.
	guessesUTF8 bool

	db      *sql.DB
	query   string
	columns []column
	// count is how many rows have been emitted, and last the number of the latest.
	count, last int64
	emitErr     error
	json        geojson.Checker
}

type column struct {
	key  *feature.Key
	role role
	// isID marks the column that also gives a feature its id.
	isID bool
}

// role is what a value means beyond its type in SQLite.
type role int

const (
	plain role = iota
	ignored
	ownGeometry
	boolean
	float32Value
	jsonValue
	list
	booleanList
)

func (t *table) close() {
	if t.db != nil {
		_ = t.db.Close() // It was only read.
	}
}

// prepare works out the columns, of which the first is the row's number.
func (t *table) prepare(ctx context.Context) (err error) {
	if t.db == nil {
		address := url.URL{Scheme: "file", Path: t.path, RawQuery: "mode=rw&_pragma=busy_timeout(5000)&_pragma=synchronous(off)&_pragma=trusted_schema(off)"}
		if t.db, err = sql.Open("sqlite", address.String()); err != nil {
			return err
		}
	}
	// The columns are final only once there is a row.
	if err := t.db.QueryRowContext(ctx, `SELECT 1 FROM `+tableName).Scan(new(int)); errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	var geometryName string
	if err := t.db.QueryRowContext(ctx, `SELECT f_geometry_column FROM geometry_columns ORDER BY rowid LIMIT 1 OFFSET ?`, t.geometry).Scan(&geometryName); err != nil {
		return err
	}
	rows, err := t.db.QueryContext(ctx, `SELECT name, type FROM pragma_table_info(?) ORDER BY pk DESC, cid`, tableName)
	if err != nil {
		return err
	}
	defer rows.Close()
	var selected, names []string
	for t.columns = nil; rows.Next(); {
		var name, declared string
		if err := rows.Scan(&name, &declared); err != nil {
			return err
		}
		// The plus keeps the driver from parsing dates.
		selected = append(selected, `+"`+strings.ReplaceAll(name, `"`, `""`)+`"`)
		// Newer GDALs give KML's own ids in a column id, and older ones do not.
		t.columns = append(t.columns, column{role: t.roleOf(name, declared, geometryName), isID: name == feature.IDColumn && !t.kind.heldWhole})
		names = append(names, name)
	}
	if err := rows.Err(); err != nil {
		return err
	}
	for i, key := range t.out.Keys(feature.UniqueNames(names)) {
		t.columns[i].key = key
	}
	t.query = fmt.Sprintf(`SELECT %s FROM %s WHERE %s > ? ORDER BY %[3]s LIMIT %d`, strings.Join(selected, ","), tableName, rowColumn, rowsPerQuery)
	return nil
}

func (t *table) roleOf(name, declared, geometryName string) role {
	switch {
	case name == rowColumn:
		return ignored
	case name == geometryName:
		return ownGeometry
	case t.layer.hasType(name, "IntegerList(Boolean)"):
		return booleanList
	case t.layer.hasType(name, "String(JSON)"):
		return jsonValue
	case strings.HasPrefix(declared, "JSON"):
		return list
	case strings.HasSuffix(declared, "_BOOLEAN"):
		return boolean
	case strings.HasSuffix(declared, "_FLOAT32"):
		return float32Value
	}
	return plain
}

// emitNew emits the rows that have been committed since the last call.
func (t *table) emitNew(ctx context.Context) error {
	if t.query == "" {
		if err := t.prepare(ctx); err != nil {
			return err
		} else if t.query == "" {
			return nil
		}
	}
	for {
		before := t.count
		if err := t.emitSome(ctx); err != nil || t.count-before < rowsPerQuery {
			return err
		}
	}
}

func (t *table) emitSome(ctx context.Context) error {
	rows, err := t.db.QueryContext(ctx, t.query, t.last)
	if err != nil {
		return err
	}
	defer rows.Close()
	values, targets := make([]any, len(t.columns)), make([]any, len(t.columns))
	for i := range values {
		targets[i] = &values[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		number, ok := values[0].(int64)
		if !ok {
			return errors.New("a row has no number")
		}
		if t.emitErr = t.checkEncoding(values); t.emitErr != nil {
			return t.emitErr
		}
		t.fill(values)
		if t.emitErr = t.out.Emit(t.count, 0); t.emitErr != nil {
			return t.emitErr
		}
		t.count, t.last = t.count+1, number
	}
	return rows.Err()
}

// checkEncoding refuses a source whose text shows the guess to be wrong. In the quarantine, that text would be lost.
func (t *table) checkEncoding(values []any) error {
	if !t.guessesUTF8 {
		return nil
	}
	for i, value := range values {
		if text, ok := value.(string); ok && !utf8.ValidString(text) {
			return &feature.Refusal{Unfinished: true, Reason: fmt.Sprintf(
				"feature %d: its %q is %.40q, which is not UTF-8. Send the Shapefile with its .cpg, or pass --encoding, such as windows-1252",
				t.count+1, t.columns[i].key.Name, text)}
		}
	}
	return nil
}
