package catalog

import (
	"context"
	"errors"
)

func (c *sqlCatalog) Register(ctx context.Context, name, metadataLocation string) error {
	return c.change(ctx, "catalog-register", name, func(ctx context.Context) error {
		return c.insert(ctx, name, &Version{Location: metadataLocation})
	})
}

func (c *sqlCatalog) Rename(ctx context.Context, from, to string) error {
	if _, err := c.current(ctx, from); err != nil {
		return err
	}
	namespace, short := SplitName(from)
	toNamespace, toShort := SplitName(to)
	err := c.change(ctx, "catalog-rename", from, func(ctx context.Context) error {
		if err := c.addNamespace(ctx, toNamespace); err != nil {
			return err
		}
		return c.changeRow(ctx, ErrNoTable, `UPDATE iceberg_tables SET table_namespace = $4, table_name = $5 WHERE`+sqlOneTable,
			c.name, namespace, short, toNamespace, toShort)
	})
	// Each database has its own error for a key that is taken.
	if err != nil && !errors.Is(err, ErrNoTable) {
		_, fromErr := c.current(ctx, from)
		if _, toErr := c.current(ctx, to); fromErr == nil && toErr == nil {
			return ErrTableExists
		}
	}
	return err
}

func (c *sqlCatalog) Drop(ctx context.Context, name string) error {
	if _, err := c.current(ctx, name); err != nil {
		return err
	}
	namespace, short := SplitName(name)
	return c.change(ctx, "catalog-drop", name, func(ctx context.Context) error {
		return c.changeRow(ctx, ErrNoTable, `DELETE FROM iceberg_tables WHERE`+sqlOneTable, c.name, namespace, short)
	})
}

func (c *sqlCatalog) addNamespace(ctx context.Context, namespace string) error {
	_, err := c.db.ExecContext(ctx, `INSERT INTO iceberg_namespace_properties (catalog_name, namespace, property_key, property_value)
		VALUES ($1, $2, 'exists', 'true') ON CONFLICT DO NOTHING`, c.name, namespace)
	return err
}
