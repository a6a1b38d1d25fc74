package catalog

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// pointerKeeper keeps only a pointer for each table: the location of its current metadata file.
type pointerKeeper interface {
	pointer(ctx context.Context, name string) (string, error)
	// vet may refuse a pointer, or know better why its file is missing.
	vet(ctx context.Context, pointer string, missing bool) error
	// newLocation chooses the folder of a new table.
	newLocation(ctx context.Context, name string) (string, error)
	insert(ctx context.Context, name string, first *Version) error
	// swap fails with ErrStale unless the table is at base.
	swap(ctx context.Context, name string, base, next *Version) error
}

// pointerCatalog reads and writes the metadata files for a SQL database, Glue or Hive.
type pointerCatalog struct {
	caller
	keeper    pointerKeeper
	store     *storage.Router
	warehouse string
}

// ErrNoMetadata means that the metadata file which the catalog names is gone.
var ErrNoMetadata = fault.Errorf(fault.Corrupt, "restore it, or drop the table and register an older version")

func (c *pointerCatalog) current(ctx context.Context, name string) (location string, err error) {
	err = c.read(ctx, "catalog-load", name, func(ctx context.Context) (err error) {
		location, err = c.keeper.pointer(ctx, name)
		return err
	})
	return location, err
}

func (c *pointerCatalog) Load(ctx context.Context, name string, known *Version) (*Version, error) {
	var missing string
	for {
		location, err := c.current(ctx, name)
		if err != nil {
			return nil, err
		}
		if known != nil && location == known.Location {
			return known, nil
		}
		if err := c.keeper.vet(ctx, location, location == missing); err != nil {
			return nil, err
		}
		if location == missing {
			return nil, fmt.Errorf("the catalog names %s, which is missing; %w", location, ErrNoMetadata)
		}
		loaded, err := ReadVersion(ctx, c.store, location)
		if !errors.Is(err, fs.ErrNotExist) {
			return loaded, err
		}
		// Later commits may have deleted this version since we read the pointer.
		missing = location
	}
}

func (c *pointerCatalog) Create(ctx context.Context, name, location string, schema *iceberg.Schema, spec iceberg.PartitionSpec, props iceberg.Properties) (*Version, error) {
	if _, err := c.current(ctx, name); err == nil {
		return nil, ErrTableExists
	} else if !errors.Is(err, ErrNoTable) {
		return nil, err
	}
	if location == "" {
		var err error
		if location, err = c.keeper.newLocation(ctx, name); err != nil {
			return nil, classify(err)
		}
	}
	metadata, err := tablemeta.New(schema, spec, location, props)
	if err != nil {
		return nil, err
	}
	first, err := writeVersion(ctx, c.store, nil, metadata)
	if err != nil {
		return nil, err
	}
	err = c.change(ctx, "catalog-create", name, func(ctx context.Context) error { return c.keeper.insert(ctx, name, first) })
	if err != nil && isRefusal(err) {
		storage.Discard(ctx, c.store, first.Location)
	}
	return first, err
}

// inWarehouse returns the folder of a namespace that names none itself.
func (c *pointerCatalog) inWarehouse(folder string) (string, error) {
	if c.warehouse == "" {
		return "", fault.Errorf(fault.Usage, "new tables have no place to go; set warehouse")
	}
	return pathname.Join(c.warehouse, folder), nil
}

// Commit needs no requirements: the swap succeeds only on base itself.
func (c *pointerCatalog) Commit(ctx context.Context, name string, base *Version, _ []tablemeta.Requirement, updates []tablemeta.Update) (*Version, error) {
	metadata, err := base.Metadata.Apply(base.Location, updates...)
	if err != nil {
		return nil, err
	}
	next, err := writeVersion(ctx, c.store, base, metadata)
	if err != nil {
		return nil, err
	}
	err = c.commit(ctx, name, func(ctx context.Context) error { return c.keeper.swap(ctx, name, base, next) })
	if err != nil && !errors.Is(err, ErrUnknownOutcome) {
		storage.Discard(ctx, c.store, next.Location)
	}
	return next, err
}

func (c *pointerCatalog) Traits() Traits { return Traits{Warehouse: c.warehouse, SwapsVersions: true} }
