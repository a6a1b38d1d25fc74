// Package lake gives jobs a table: its files, its history, and the one path by which any change
// is committed. It joins the packages catalog, manifest and storage.
package lake

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// Catalog finds and creates tables. It is safe for concurrent use.
type Catalog struct {
	backend catalog.Catalog
	store   *storage.Router
}

// Open prepares a catalog. It creates nothing and connects to nothing until first use.
func Open(_ context.Context, config catalog.Config) (*Catalog, error) {
	store := storage.New(config.Properties, config.Intercept)
	backend, err := catalog.Open(config, store)
	if err != nil {
		return nil, err
	}
	return &Catalog{backend, store}, nil
}

// Load returns the current version of a table, or ErrNoTable.
func (c *Catalog) Load(ctx context.Context, name string) (*Table, error) {
	if err := catalog.CheckName(name); err != nil {
		return nil, err
	}
	loaded, err := c.backend.Load(ctx, name, nil)
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", name, err)
	}
	return newTable(c.backend, name, loaded), nil
}

// Create makes a table, and its namespace if need be, or fails with ErrTableExists.
// It renumbers the fields: take their ids from the result. The property
// format-version chooses the format, which is 2 by default.
func (c *Catalog) Create(ctx context.Context, name string, schema *iceberg.Schema, spec iceberg.PartitionSpec, props iceberg.Properties) (*Table, error) {
	if err := catalog.CheckName(name); err != nil {
		return nil, err
	}
	created, err := c.backend.Create(ctx, name, "", schema, spec, props)
	if err != nil {
		return nil, fmt.Errorf("create %s: %w", name, err)
	}
	return newTable(c.backend, name, created), nil
}

// Draft returns the table that Create would make, with the same field ids, in
// memory only. It has no files and no location, and cannot be committed to.
func (c *Catalog) Draft(name string, schema *iceberg.Schema, spec iceberg.PartitionSpec, props iceberg.Properties) (*Table, error) {
	if err := catalog.CheckName(name); err != nil {
		return nil, err
	}
	metadata, err := tablemeta.New(schema, spec, "draft://"+name, props)
	if err != nil {
		return nil, fmt.Errorf("create %s: %w", name, err)
	}
	return newTable(nil, name, &catalog.Version{Metadata: metadata, Storage: c.store}), nil
}

// List returns the names of all tables but companions, sorted. It passes over the namespaces that it may not list.
func (c *Catalog) List(ctx context.Context) ([]string, error) {
	names, err := c.ListAll(ctx)
	return slices.DeleteFunc(names, IsCompanion), err
}

// ListAll is List with the companions.
func (c *Catalog) ListAll(ctx context.Context) ([]string, error) {
	found, err := c.backend.List(ctx)
	if err != nil {
		return nil, fmt.Errorf("list tables: %w", err)
	}
	slices.Sort(found.Tables)
	return found.Tables, nil
}

// Names is the catalog itself, for the jobs that change names and no table.
func (c *Catalog) Names() catalog.Catalog { return c.backend }

// Read returns the table in a metadata file, which the catalog need not know. It cannot be reloaded or committed to.
func (c *Catalog) Read(ctx context.Context, name, metadataLocation string) (*Table, error) {
	read, err := catalog.ReadVersion(ctx, c.store, metadataLocation)
	if err != nil {
		return nil, err
	}
	return newTable(nil, name, read), nil
}

// Storage reaches a location outside any table, with the catalog's storage properties.
func (c *Catalog) Storage(ctx context.Context, location string) (storage.Storage, error) {
	if err := c.store.Connect(ctx, location); err != nil {
		return nil, fmt.Errorf("open %s: %w", location, err)
	}
	return c.store, nil
}

// Close releases the catalog's connections.
func (c *Catalog) Close() error { return c.backend.Close() }
