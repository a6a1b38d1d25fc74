// Package catalog finds the current metadata file of a table and replaces it atomically, in a SQL
// database or through a REST, Glue or Hive server. It reads and writes those files, and no others.
package catalog

import (
	"context"
	"errors"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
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

// Catalog maps names to the current versions of tables. It is safe for concurrent use.
type Catalog interface {
	// Load fails with ErrNoTable. It may return known, which may be nil, if that is still the current version.
	Load(ctx context.Context, name string, known *Version) (*Version, error)
	// Create fails with ErrTableExists. It makes the namespace if need be, and chooses a location if given none.
	Create(ctx context.Context, name, location string, schema *iceberg.Schema, spec iceberg.PartitionSpec, props iceberg.Properties) (*Version, error)
	// Commit fails with ErrStale if base is outdated, and with ErrUnknownOutcome if it cannot tell.
	Commit(ctx context.Context, name string, base *Version, requirements []tablemeta.Requirement, updates []tablemeta.Update) (*Version, error)
	// Register names a table that exists as files. It fails with ErrTableExists, and makes the namespace if need be.
	Register(ctx context.Context, name, metadataLocation string) error
	// Rename fails with ErrNoTable or ErrTableExists, and makes the namespace if need be. No file moves.
	Rename(ctx context.Context, from, to string) error
	// Drop fails with ErrNoTable. It deletes no file.
	Drop(ctx context.Context, name string) error
	List(ctx context.Context) (Listing, error)
	Traits() Traits
	Close() error
}

// Listing is what a catalog shows of its tables, in no order.
type Listing struct {
	Tables []string
	// Hidden are the namespaces whose content may not be listed.
	Hidden []string
}

// add takes the outcome of listing one namespace, and returns the errors that leave the whole listing in doubt.
func (l *Listing) add(namespace string, tables []string, err error) error {
	for _, short := range tables {
		l.Tables = append(l.Tables, namespace+"."+short)
	}
	switch {
	case statusOf(err) == http.StatusNotFound, errors.Is(err, ErrNoTable): // It was dropped meanwhile.
	case !IsDenied(err):
		return err
	case !slices.Contains(l.Hidden, namespace):
		l.Hidden = append(l.Hidden, namespace)
	}
	return nil
}

// Traits are the differences between catalogs that a commit must allow for.
type Traits struct {
	// Warehouse is Config.Warehouse as locations spell it.
	Warehouse string
	// SwapsVersions means that a commit lands only on its very base, so it overlooks no new branch or tag.
	SwapsVersions bool
	// OneSnapshotAnUpdate means that an update may remove only one snapshot.
	OneSnapshotAnUpdate bool
}

// registration gives a type of catalog its name in Config.Type.
type registration struct {
	name string
	// open creates nothing and connects to nothing.
	open func(Config, *storage.Router) (Catalog, error)
}

// The first is the default.
var registry = []registration{
	{"sqlite", openSQLite},
	{"postgres", openPostgres},
	{"rest", openREST},
	{"glue", openMetastore},
	{"hive", openMetastore},
}

func indexOfType(name string) int {
	return slices.IndexFunc(registry, func(r registration) bool { return r.name == name || name == "" })
}

// IsType reports whether Config.Type may have a value.
func IsType(name string) bool { return indexOfType(name) >= 0 }

// TypeChoices lists the types for a message.
func TypeChoices() string {
	names := make([]string, len(registry))
	for i, r := range registry {
		names[i] = r.name
	}
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + " or " + names[last]
}

// Open prepares a catalog whose files are in store. It creates nothing and connects to nothing until first use.
func Open(config Config, store *storage.Router) (Catalog, error) {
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
	if !IsType(config.Type) {
		return nil, fault.Errorf(fault.Usage, "catalog: unknown type %q; use %s", config.Type, TypeChoices())
	}
	opened, err := registry[indexOfType(config.Type)].open(config, store)
	if err != nil {
		return nil, fault.Errorf(fault.Usage, "catalog: %w", err)
	}
	return opened, nil
}
