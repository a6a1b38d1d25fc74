package catalog

import (
	"context"
	"database/sql"
	"errors"

	"github.com/geoberg/geoberg/internal/pathname"
)

// pairs runs a query of two columns on the catalog's name.
func (c *sqlCatalog) pairs(ctx context.Context, query func(typed bool) string) (map[string]string, error) {
	found := map[string]string{}
	err := c.read(ctx, "catalog-list", "", func(ctx context.Context) error {
		exists, typed, err := c.layout(ctx)
		if err != nil || !exists {
			return err
		}
		rows, err := c.db.QueryContext(ctx, query(typed), c.name)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			var key, value sql.NullString
			if err := rows.Scan(&key, &value); err != nil {
				return err
			}
			found[key.String] = value.String
		}
		return rows.Err()
	})
	return found, err
}

// pointers returns the metadata file of each table.
func (c *sqlCatalog) pointers(ctx context.Context) (map[string]string, error) {
	return c.pairs(ctx, func(typed bool) string {
		return `SELECT table_namespace || '.' || table_name, metadata_location FROM iceberg_tables WHERE catalog_name = $1` + notViews(typed)
	})
}

func (c *sqlCatalog) Placements(ctx context.Context) (all []Placement, err error) {
	pointers, err := c.pointers(ctx)
	if err != nil {
		return nil, err
	}
	for name, pointer := range pointers {
		p, err := c.place(ctx, name, pointer)
		if err != nil {
			return nil, classify(err)
		}
		all = append(all, p)
	}
	return all, nil
}

func (c *sqlCatalog) Repoint(ctx context.Context, name, from, to string) error {
	namespace, short := SplitName(name)
	return c.change(ctx, "catalog-commit", name, func(ctx context.Context) error {
		return c.changeRow(ctx, ErrStale, `UPDATE iceberg_tables SET metadata_location = $4, previous_metadata_location = NULL
			WHERE`+sqlOneTable+` AND metadata_location = $5`, c.name, namespace, short, to, from)
	})
}

func (c *sqlCatalog) MoveNamespaces(ctx context.Context, move func(string) string) error {
	const locations = ` WHERE catalog_name = $1 AND property_key = 'location'`
	folders, err := c.pairs(ctx, func(bool) string {
		return `SELECT namespace, property_value FROM iceberg_namespace_properties` + locations
	})
	for namespace, folder := range folders {
		if err == nil && !c.holds(folder) {
			_, err = c.db.ExecContext(ctx, `UPDATE iceberg_namespace_properties SET property_value = $3`+locations+` AND namespace = $2`, c.name, namespace, move(folder))
		}
	}
	return classify(err)
}

// The paths of a table outside the warehouse do not show that the warehouse was copied.
// So an embedded catalog that gets such a table records its own place, which is its home.

func (c *sqlCatalog) home(ctx context.Context) (folder string, err error) {
	if c.embeddedFile == "" || !exists(c.embeddedFile) {
		return "", nil
	}
	err = c.db.QueryRowContext(ctx, `SELECT name FROM sqlite_schema WHERE name = 'geoberg_home'`).Scan(new(string))
	if err == nil {
		err = c.db.QueryRowContext(ctx, `SELECT folder FROM geoberg_home`).Scan(&folder)
	}
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return folder, err
}

func (c *sqlCatalog) noteHome(ctx context.Context, tableLocation string) error {
	if c.embeddedFile == "" || c.holds(tableLocation) {
		return nil
	}
	return c.setHome(ctx, "IGNORE")
}

func (c *sqlCatalog) Settle(ctx context.Context) error {
	home, err := c.home(ctx)
	if home != "" {
		err = c.setHome(ctx, "REPLACE")
	}
	return classify(err)
}

func (c *sqlCatalog) setHome(ctx context.Context, onConflict string) error {
	_, err := c.db.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS geoberg_home (id INTEGER PRIMARY KEY, folder TEXT NOT NULL)`)
	if err == nil {
		_, err = c.db.ExecContext(ctx, `INSERT OR `+onConflict+` INTO geoberg_home VALUES (1, $1)`, pathname.Real(c.folder()))
	}
	return err
}
