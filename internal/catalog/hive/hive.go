// Package hive keeps the pointers of tables in a Hive metastore. Importing it adds the catalog type hive.
// It uses only calls that Hive 2.3, 3 and 4 all have.
package hive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"

	hms "github.com/beltran/gohive/hive_metastore"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/transport"
)

func init() { catalog.Metastores["hive"] = open }

type metastore struct {
	client *hms.ThriftHiveMetastoreClient
	config catalog.Config
	user   string
	// left holds, by table, a lock that an outage kept from being released. The table's next commit releases it.
	left sync.Map
}

func open(config catalog.Config) (catalog.Metastore, error) {
	addresses, addressErr := parseAddresses(config.URI)
	timeout, err := transport.Duration(config.Properties, transport.TimeoutProperty, transport.DefaultTimeout)
	user := cmp.Or(os.Getenv("HADOOP_USER_NAME"), os.Getenv("USER"), "geoberg")
	return &metastore{client: hms.NewThriftHiveMetastoreClient(dialer{addresses, timeout}), config: config, user: user}, cmp.Or(addressErr, err)
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// exception is what the metastore threw. The generated types print as Go structs.
type exception struct{ error }

func (e exception) Unwrap() error { return e.error }

func (e exception) Error() string {
	return fmt.Sprintf("the metastore replied %.500q", e.error.(interface{ GetMessage() string }).GetMessage())
}

// meaning goes by the type of an exception.
func meaning(err error) error {
	switch {
	case is[*hms.NoSuchObjectException](err), is[*hms.UnknownDBException](err):
		return catalog.ErrNoTable
	case is[*hms.AlreadyExistsException](err):
		return catalog.ErrTableExists
	case is[*hms.InvalidObjectException](err), is[*hms.InvalidOperationException](err):
		return catalog.Refused(exception{err})
	case is[*hms.MetaException](err):
		return exception{err}
	}
	return err
}

func (m *metastore) Database(ctx context.Context, database string) (folder string, exists bool, err error) {
	found, err := m.client.GetDatabase(ctx, database)
	if is[*hms.NoSuchObjectException](err) {
		return "", false, nil
	} else if err != nil {
		return "", false, meaning(err)
	}
	return found.LocationUri, true, nil
}

func (m *metastore) AddDatabase(ctx context.Context, database string) error {
	made := &hms.Database{Name: database, Parameters: map[string]string{}}
	if m.config.Warehouse != "" {
		made.LocationUri = pathname.Join(m.config.Warehouse, database+".db")
	}
	if err := m.client.CreateDatabase(ctx, made); !is[*hms.AlreadyExistsException](err) {
		return meaning(err)
	}
	return nil
}

func (m *metastore) Databases(ctx context.Context) ([]string, error) {
	names, err := m.client.GetAllDatabases(ctx)
	return names, meaning(err)
}

// anyTable keeps the metastore from refusing to show Hive's own transactional tables.
var anyTable = &hms.ClientCapabilities{Values: []hms.ClientCapability{hms.ClientCapability_INSERT_ONLY_TABLES}}

func (m *metastore) Tables(ctx context.Context, database string) (names []string, err error) {
	all, err := m.client.GetAllTables(ctx, database)
	// A denial has no exception of its own.
	if is[*hms.MetaException](err) {
		return nil, fmt.Errorf("%w: %w", fs.ErrPermission, meaning(err))
	} else if err != nil {
		return nil, meaning(err)
	}
	for some := range slices.Chunk(all, 100) {
		reply, err := m.client.GetTableObjectsByNameReq(ctx, &hms.GetTablesRequest{DbName: database, TblNames: some, Capabilities: anyTable})
		if err != nil {
			return nil, meaning(err)
		}
		for _, entry := range reply.Tables {
			if catalog.IsIceberg(entry.Parameters) {
				names = append(names, entry.TableName)
			}
		}
	}
	return names, nil
}
