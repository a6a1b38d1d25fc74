package lake

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/storage"
)

// Config names a catalog. With only Warehouse set, it is the embedded one:
// SQLite in Warehouse/catalog.db.
type Config struct {
	// Warehouse is where new tables go: a folder, or a URL such as s3://bucket/prefix.
	Warehouse string
	// Type is sqlite (the default), postgres, rest, glue or hive.
	Type string
	// Name tells apart the catalogs in one SQL database. It defaults to "default".
	Name string
	URI  string
	// Properties are Iceberg's catalog and storage properties, such as token or s3.endpoint.
	Properties map[string]string
	// Intercept may be nil.
	Intercept storage.Interceptor
}

// Catalog finds and creates tables. It is safe for concurrent use.
type Catalog struct {
	backend backend
	store   *storage.Router
}

// backend is what differs between kinds of catalog.
type backend interface {
	// load may return known, which may be nil, if that is still the current version.
	load(ctx context.Context, name string, known *version) (*version, error)
	// create chooses a location if given none.
	create(ctx context.Context, name, location string, schema *iceberg.Schema, spec iceberg.PartitionSpec, props iceberg.Properties) (*version, error)
	// commit fails with errStale if base is outdated, and with ErrUnknownOutcome if it cannot tell.
	commit(ctx context.Context, name string, base *version, requirements []table.Requirement, updates []table.Update) (*version, error)
	list(ctx context.Context) ([]string, error)
	close() error
}

// version is one metadata file of a table.
type version struct {
	metadata table.Metadata
	location string
	store    *storage.Router
	// text is the file's JSON. It is nil where a REST catalog keeps the file.
	text []byte
}

var errStale = fault.Errorf(fault.Transient, "other writers kept committing first")

// Open prepares a catalog. It creates nothing and connects to nothing until first use.
func Open(_ context.Context, config Config) (*Catalog, error) {
	if config.Name == "" {
		config.Name = "default"
	}
	// A REST catalog's warehouse is whatever its server calls it.
	if path, local := pathname.Local(config.Warehouse); local && path != "" && config.Type != "rest" {
		absolute, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		config.Warehouse = "file://" + absolute
		// PyIceberg reads a file: URL only up to these, but takes a bare path whole.
		if strings.ContainsAny(absolute, "#?") {
			config.Warehouse = absolute
		}
	}
	c := &Catalog{store: storage.New(config.Properties, config.Intercept)}
	var err error
	switch config.Type {
	case "", "sqlite":
		c.backend, err = openSQLite(config, c.store)
	case "postgres":
		c.backend, err = openPostgres(config, c.store)
	case "rest", "glue", "hive":
		c.backend, err = openRemote(config, c.store)
	default:
		err = fmt.Errorf("unknown type %q; use sqlite, postgres, rest, glue or hive", config.Type)
	}
	if err != nil {
		return nil, fault.Errorf(fault.Usage, "catalog: %w", err)
	}
	return c, nil
}

// CheckName refuses what is not namespace.name, or could leave the warehouse as a path.
func CheckName(name string) error {
	parts := strings.Split(name, ".")
	if len(parts) < 2 || slices.Contains(parts, "") || strings.ContainsAny(name, `/\`) || strings.ContainsFunc(name, unicode.IsControl) {
		return fault.Errorf(fault.Usage, "%q is not a table name; write it as namespace.name, like gis.assets", name)
	}
	return nil
}

// Load returns the current version of a table, or ErrNoTable.
func (c *Catalog) Load(ctx context.Context, name string) (*Table, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	loaded, err := c.backend.load(ctx, name, nil)
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", name, err)
	}
	return newTable(c.backend, name, loaded), nil
}

// Create makes a table, and its namespace if need be, or fails with ErrTableExists.
// It renumbers the fields: take their ids from the result. The property
// format-version chooses the format, which is 2 by default.
func (c *Catalog) Create(ctx context.Context, name string, schema *iceberg.Schema, spec iceberg.PartitionSpec, props iceberg.Properties) (*Table, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	created, err := c.backend.create(ctx, name, "", schema, spec, maps.Clone(props))
	if err != nil {
		return nil, fmt.Errorf("create %s: %w", name, err)
	}
	return newTable(c.backend, name, created), nil
}

// Draft returns the table that Create would make, with the same field ids, in
// memory only. It has no files and no location, and cannot be committed to.
func (c *Catalog) Draft(name string, schema *iceberg.Schema, spec iceberg.PartitionSpec, props iceberg.Properties) (*Table, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	metadata, err := table.NewMetadata(schema, &spec, table.UnsortedSortOrder, "draft://"+name, maps.Clone(props))
	if err != nil {
		return nil, fmt.Errorf("create %s: %w", name, err)
	}
	return newTable(nil, name, &version{metadata: metadata, store: c.store}), nil
}

// List returns the names of all tables but companions, sorted.
func (c *Catalog) List(ctx context.Context) ([]string, error) {
	names, err := c.backend.list(ctx)
	if err != nil {
		return nil, fmt.Errorf("list tables: %w", err)
	}
	slices.Sort(names)
	return slices.DeleteFunc(names, IsCompanion), nil
}

// Storage reaches a location outside any table, with the catalog's storage properties.
func (c *Catalog) Storage(ctx context.Context, location string) (storage.Storage, error) {
	if err := c.store.Connect(ctx, location); err != nil {
		return nil, fmt.Errorf("open %s: %w", location, err)
	}
	return c.store, nil
}

// Close releases the catalog's connections.
func (c *Catalog) Close() error { return c.backend.close() }
