package catalog

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"slices"

	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/storage"
)

// sqlCatalog keeps each table's metadata location in the layout of Java's
// JdbcCatalog and PyIceberg's SqlCatalog. It replaces iceberg-go's, which
// escapes locations as URLs, parses all metadata again on every commit, and
// swaps against the version that it loads then rather than the one we checked.
type sqlCatalog struct {
	pointerCatalog
	db   *sql.DB
	name string
	// embeddedFile is the database, if it is the one in the warehouse folder.
	embeddedFile string
	// layout reports whether iceberg_tables exists and whether it has an iceberg_type column.
	layout func(ctx context.Context) (exists, typed bool, err error)
	// initialize creates the database's tables.
	initialize func(ctx context.Context) error
}

func newSQLCatalog(db *sql.DB, config Config, store *storage.Router) *sqlCatalog {
	c := &sqlCatalog{db: db, name: config.Name}
	c.pointerCatalog = pointerCatalog{caller{intercept: config.Intercept}, c, store, config.Warehouse}
	return c
}

const sqlSchema = `
CREATE TABLE IF NOT EXISTS iceberg_tables (
	catalog_name VARCHAR(255) NOT NULL, table_namespace VARCHAR(255) NOT NULL, table_name VARCHAR(255) NOT NULL,
	metadata_location VARCHAR(1000), previous_metadata_location VARCHAR(1000), iceberg_type VARCHAR(5),
	PRIMARY KEY (catalog_name, table_namespace, table_name));
CREATE TABLE IF NOT EXISTS iceberg_namespace_properties (
	catalog_name VARCHAR(255) NOT NULL, namespace VARCHAR(255) NOT NULL,
	property_key VARCHAR(255) NOT NULL, property_value VARCHAR(1000),
	PRIMARY KEY (catalog_name, namespace, property_key))`

const sqlOneTable = ` catalog_name = $1 AND table_namespace = $2 AND table_name = $3`

// notViews is the condition that leaves out views, where the layout has any.
func notViews(typed bool) string {
	if typed {
		return ` AND (iceberg_type = 'TABLE' OR iceberg_type IS NULL)`
	}
	return ""
}

func (c *sqlCatalog) pointer(ctx context.Context, name string) (location string, err error) {
	exists, typed, err := c.layout(ctx)
	if err != nil {
		return "", err
	}
	if !exists {
		return "", ErrNoTable
	}
	namespace, short := SplitName(name)
	err = c.db.QueryRowContext(ctx, `SELECT metadata_location FROM iceberg_tables WHERE`+sqlOneTable+notViews(typed),
		c.name, namespace, short).Scan(&location)
	if errors.Is(err, sql.ErrNoRows) {
		return "", ErrNoTable
	}
	return location, err
}

func (c *sqlCatalog) newLocation(ctx context.Context, name string) (string, error) {
	namespace, short := SplitName(name)
	var folder string
	// It is part of the creation, and no call of its own to an interceptor.
	err := caller{nil, c.remote, c.deadline}.read(ctx, "", name, func(ctx context.Context) error {
		exists, _, err := c.layout(ctx)
		if !exists {
			return err
		}
		return c.db.QueryRowContext(ctx, `SELECT property_value FROM iceberg_namespace_properties
			WHERE catalog_name = $1 AND namespace = $2 AND property_key = 'location'`, c.name, namespace).Scan(&folder)
	})
	if errors.Is(err, sql.ErrNoRows) || err == nil && folder == "" {
		folder, err = c.inWarehouse(namespace)
	}
	if err != nil {
		return "", err
	}
	return c.unusedLocation(ctx, pathname.Join(folder, short))
}

func (c *sqlCatalog) insert(ctx context.Context, name string, first *Version) error {
	location := first.Location
	exists, typed, err := c.layout(ctx)
	if err == nil && !exists {
		if err = c.initialize(ctx); err == nil {
			_, typed, err = c.layout(ctx)
		}
	}
	if err != nil {
		return err
	}
	namespace, short := SplitName(name)
	if err := c.addNamespace(ctx, namespace); err != nil {
		return err
	}
	if err := c.noteHome(ctx, location); err != nil {
		return err
	}
	columns := `) VALUES ($1, $2, $3, $4)`
	if typed {
		columns = `, iceberg_type) VALUES ($1, $2, $3, $4, 'TABLE')`
	}
	return c.changeRow(ctx, ErrTableExists, `INSERT INTO iceberg_tables (catalog_name, table_namespace, table_name, metadata_location`+
		columns+` ON CONFLICT DO NOTHING`, c.name, namespace, short, location)
}

// changeRow runs a statement, and returns ifNone when it changed nothing.
func (c *sqlCatalog) changeRow(ctx context.Context, ifNone error, statement string, args ...any) error {
	result, err := c.db.ExecContext(ctx, statement, args...)
	if err != nil {
		return err
	}
	changed, err := result.RowsAffected()
	if err == nil && changed == 0 {
		return ifNone
	}
	return err
}

func (c *sqlCatalog) swap(ctx context.Context, name string, base, next *Version) error {
	namespace, short := SplitName(name)
	return c.changeRow(ctx, ErrStale, `UPDATE iceberg_tables SET metadata_location = $4, previous_metadata_location = $5
		WHERE`+sqlOneTable+` AND metadata_location = $5`, c.name, namespace, short, next.Location, base.Location)
}

func (c *sqlCatalog) List(ctx context.Context) (Listing, error) {
	pointers, err := c.pointers(ctx)
	return Listing{Tables: slices.Collect(maps.Keys(pointers))}, err
}

func (c *sqlCatalog) Close() error { return c.db.Close() }

func readLayout(ctx context.Context, db *sql.DB, columnNames string) (exists, typed bool, err error) {
	err = db.QueryRowContext(ctx, `SELECT COUNT(*) > 0, COUNT(CASE WHEN name = 'iceberg_type' THEN 1 END) > 0
		FROM (`+columnNames+`) AS c`).Scan(&exists, &typed)
	return exists, typed, err
}

func inTransaction(ctx context.Context, db *sql.DB, statements string) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, statements); err != nil {
		_ = tx.Rollback()
		return err
	}
	return tx.Commit()
}
