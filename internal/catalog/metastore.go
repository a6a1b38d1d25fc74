package catalog

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/storage"
)

// Metastore is Glue or Hive: databases of tables, whose parameters hold the pointer. Its calls have their own
// deadlines, and are repeated for it. It marks an error with Refused where it knows that nothing changed.
type Metastore interface {
	// Parameters fails with ErrNoTable.
	Parameters(ctx context.Context, name string) (map[string]string, error)
	// Database returns a database's folder, which may be empty.
	Database(ctx context.Context, database string) (folder string, exists bool, err error)
	// AddDatabase succeeds if the database exists.
	AddDatabase(ctx context.Context, database string) error
	Databases(ctx context.Context) ([]string, error)
	// Tables returns the short names of a database's Iceberg tables.
	Tables(ctx context.Context, database string) ([]string, error)
	// Insert fails with ErrTableExists.
	Insert(ctx context.Context, name string, version *Version) error
	// Swap fails with ErrStale unless the table is at base.
	Swap(ctx context.Context, name string, base, next *Version) error
	// Rename fails with ErrNoTable or ErrTableExists.
	Rename(ctx context.Context, from, to string) error
	// Drop fails with ErrNoTable.
	Drop(ctx context.Context, name string) error
}

// Metastores open the types glue and hive, and connect to nothing. Their
// clients are large, so only the program imports the packages that fill this.
var Metastores = map[string]func(Config) (Metastore, error){}

type metastoreCatalog struct {
	pointerCatalog
	service Metastore
	kind    string
}

func openMetastore(config Config, store *storage.Router) (Catalog, error) {
	open := Metastores[config.Type]
	if open == nil {
		return nil, fmt.Errorf("this program was built without %s", config.Type)
	}
	service, err := open(config)
	c := &metastoreCatalog{service: service, kind: config.Type}
	c.pointerCatalog = pointerCatalog{caller{intercept: config.Intercept, remote: true}, c, store, config.Warehouse}
	return c, err
}

// checkName refuses what the service would take for another name, since two names for one table defeat its locks.
func (c *metastoreCatalog) checkName(name string) error {
	if plain := strings.ToLower(name); plain != name {
		return Refused(fault.Errorf(fault.Usage, "%s keeps names in lower case; write %s", c.kind, plain))
	}
	if strings.Count(name, ".") > 1 {
		return Refused(fault.Errorf(fault.Usage, "%s has no nested namespaces; write the name as database.table", c.kind))
	}
	return nil
}

func (c *metastoreCatalog) pointer(ctx context.Context, name string) (string, error) {
	if err := c.checkName(name); err != nil {
		return "", err
	}
	parameters, err := c.service.Parameters(ctx, name)
	if err == nil && !IsIceberg(parameters) {
		err = fmt.Errorf("%w: %s has a table of that name that is not an Iceberg table", ErrUnsupported, c.kind)
	}
	return parameters[PointerParameter], err
}

func (*metastoreCatalog) vet(context.Context, string, bool) error { return nil }

func (c *metastoreCatalog) newLocation(ctx context.Context, name string) (string, error) {
	database, short := SplitName(name)
	var folder string
	err := c.read(ctx, "catalog-load", name, func(ctx context.Context) (err error) {
		folder, _, err = c.service.Database(ctx, database)
		return err
	})
	if err == nil && folder == "" {
		folder, err = c.inWarehouse(database + ".db")
	}
	if err != nil {
		return "", err
	}
	location := pathname.Join(folder, short)
	used, err := metadataNames(ctx, c.store, location)
	if len(used) > 0 {
		location = besideUsed(location)
	}
	return location, err
}

// prepare makes a name's database. It asks first, so that only a new database needs the right to create one.
func (c *metastoreCatalog) prepare(ctx context.Context, name string) error {
	if err := c.checkName(name); err != nil {
		return err
	}
	database, _ := SplitName(name)
	_, exists, err := c.service.Database(ctx, database)
	if err == nil && !exists {
		err = c.service.AddDatabase(ctx, database)
	}
	return Refused(err)
}

func (c *metastoreCatalog) insert(ctx context.Context, name string, first *Version) error {
	if err := c.prepare(ctx, name); err != nil {
		return err
	}
	return c.service.Insert(ctx, name, first)
}

func (c *metastoreCatalog) swap(ctx context.Context, name string, base, next *Version) error {
	err := c.service.Swap(ctx, name, base, next)
	if errors.Is(err, ErrNoTable) {
		return ErrStale
	}
	return err
}

func (c *metastoreCatalog) Register(ctx context.Context, name, metadataLocation string) error {
	version, err := ReadVersion(ctx, c.store, metadataLocation)
	if err != nil {
		return err
	}
	return c.change(ctx, "catalog-register", name, func(ctx context.Context) error { return c.insert(ctx, name, version) })
}

func (c *metastoreCatalog) Rename(ctx context.Context, from, to string) error {
	if _, err := c.current(ctx, from); err != nil {
		return err
	}
	return c.change(ctx, "catalog-rename", from, func(ctx context.Context) error {
		if err := c.prepare(ctx, to); err != nil {
			return err
		}
		return c.service.Rename(ctx, from, to)
	})
}

func (c *metastoreCatalog) Drop(ctx context.Context, name string) error {
	if _, err := c.current(ctx, name); err != nil {
		return err
	}
	return c.change(ctx, "catalog-drop", name, func(ctx context.Context) error { return c.service.Drop(ctx, name) })
}

func (c *metastoreCatalog) List(ctx context.Context) (found Listing, err error) {
	var databases []string
	err = c.read(ctx, "catalog-list", "", func(ctx context.Context) (err error) {
		databases, err = c.service.Databases(ctx)
		return err
	})
	for i := 0; err == nil && i < len(databases); i++ {
		var tables []string
		err = c.read(ctx, "catalog-list", databases[i], func(ctx context.Context) (err error) {
			tables, err = c.service.Tables(ctx, databases[i])
			return err
		})
		err = found.add(databases[i], tables, err)
	}
	return found, err
}

func (*metastoreCatalog) Close() error { return nil }
